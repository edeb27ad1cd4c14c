"""The analysis's diagnosis, with a sign of how the population is doing."""

from typing import Any

from rich.text import Text
from textual.app import App

from tui.keys import key_for
from tui.theme import palette
from xcs_core.analysis import Analysis, Health


def diagnosis(app: App[Any], analysis: Analysis, in_full: bool) -> Text:
    colours = palette(app)
    sign, style = {
        Health.HEALTHY: ("✓", colours.good),
        Health.ALIASED: ("!", colours.warning),
        Health.MERGED: ("!", colours.warning),
        Health.COLLAPSED: ("✗", colours.bad),
    }.get(analysis.health, ("○", colours.muted))
    return Text.assemble((f"{sign} ", style), analysis.diagnosis if in_full else analysis.headline)


def offers(app: App[Any], *keys: tuple[str, str]) -> Text:
    """Keys, by their bindings' ids, each with what it would do now."""
    colours = palette(app)
    return Text("  ").join(
        Text.assemble((key_for(app, name), colours.key), (f" {what}", colours.muted)) for name, what in keys
    )
