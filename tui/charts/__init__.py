"""Charts in braille and block characters. Only `view` needs Textual."""

from tui.charts.chart import Chart
from tui.charts.marks import Mark, Series

__all__ = ["Chart", "Mark", "Series"]
