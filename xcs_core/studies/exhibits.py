"""Tables and plots as plain data, which a report draws and a terminal prints."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

LEVELS = "▁▂▃▄▅▆▇█"


@dataclass(frozen=True)
class Table:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Series:
    """`points` are joined and marked; a `guide` is a thin dashed line, such as the exact answer."""

    label: str
    x: Sequence[Any] | NDArray[Any]  # numbers, or names of categories
    y: NDArray[Any]
    band: tuple[NDArray[Any], NDArray[Any]] | None = None
    style: Literal["line", "points", "bars", "guide"] = "line"


@dataclass(frozen=True)
class Panel:
    x_label: str
    y_label: str
    series: Sequence[Series]
    title: str = ""
    log_x: bool = False
    log_y: bool = False


@dataclass(frozen=True)
class Plot:
    name: str  # of its file
    caption: str
    panels: Sequence[Panel]
    columns: int = 3

    def sketch(self) -> Table:
        """The plot in text. The series of a panel share one scale."""
        rows = []
        for panel in self.panels:
            shown = [series for series in panel.series if series.style != "guide" and len(series.y)]
            heights = [_heights(series, panel.log_y) for series in shown]
            for series, line in zip(shown, sparklines(heights), strict=True):
                name = ", ".join(filter(None, (panel.title, panel.y_label, series.label)))
                rows.append([name, number(series.y[0]), line, number(series.y[-1])])
        return Table(self.caption, ["", "First", "Shape", "Last"], rows)


Exhibit = Table | Plot


def number(value: float) -> str:
    """Four figures, without an exponent for everyday sizes; a dash for nan."""
    if np.isnan(value):
        return "–"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"


def sparklines(rows: Sequence[NDArray[Any]]) -> list[str]:
    """A block character for each value, on one scale, and a space where there is none."""
    finite = np.concatenate([[], *(row[np.isfinite(row)] for row in rows)])
    low, span = (finite.min(), np.ptp(finite) or 1) if len(finite) else (0, 1)
    return [
        "".join(LEVELS[round((value - low) / span * 7)] if np.isfinite(value) else " " for value in row)
        for row in rows
    ]


def evenly(x: Sequence[Any] | NDArray[Any], y: NDArray[Any], count: int) -> NDArray[np.float64]:
    """At most `count` values, evenly spaced along x."""
    if len(y) <= count:
        return np.asarray(y, float)
    place = np.arange(len(x)) if isinstance(x[0], str) else np.asarray(x)
    return np.asarray(np.interp(np.linspace(place[0], place[-1], count), place, y))


def _heights(series: Series, log: bool) -> NDArray[np.float64]:
    y = evenly(series.x, series.y, 24)
    return np.log(np.where(y > 0, y, np.nan)) if log else y
