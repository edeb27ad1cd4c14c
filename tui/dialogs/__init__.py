"""Small modal screens. Each returns its answer, or None if the user pressed Esc."""

from tui.dialogs.basic import Choice, Choose, Confirm, Dialog, Prompt

__all__ = ["Choice", "Choose", "Confirm", "Dialog", "Prompt"]
