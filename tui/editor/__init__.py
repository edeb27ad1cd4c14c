"""The world, drawn and edited."""

from tui.editor.pane import EditorPane

__all__ = ["EditorPane"]
