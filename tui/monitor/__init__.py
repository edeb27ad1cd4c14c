"""The papers' plots, live."""

from tui.monitor.pane import MonitorPane

__all__ = ["MonitorPane"]
