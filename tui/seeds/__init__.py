"""The current world over ten seeds."""

from tui.seeds.screen import SeedsScreen

__all__ = ["SeedsScreen"]
