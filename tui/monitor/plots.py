"""The monitor's plots, and what can be switched on each."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from tui.charts import Chart
from tui.charts.view import ChartView
from tui.monitor.curves import Curves
from tui.monitor.states import States


class Plot(ChartView):
    def __init__(
        self, label: str, chart_of: Callable[..., Chart], over_trials: bool, **switches: bool
    ) -> None:
        super().__init__()
        self.label, self.over_trials, self.switches = label, over_trials, switches
        self._chart_of = chart_of

    def show_of(self, subject: Curves | States | None, marked: bool, **changes: Any) -> None:
        """`changes` are made to the chart."""
        switches = dict(self.switches)
        log = switches.pop("log", False)
        if isinstance(subject, Curves):
            subject = subject.over(switches.pop("raw"), switches.pop("recent"))
        chart = self._chart_of(subject, **switches) if subject else Chart(self.label, [])
        self.show(replace(chart, log=log, **changes), marked)


def every_plot() -> list[Plot]:
    over_trials = {"over_trials": True, "log": False, "raw": False, "recent": False}
    return [
        Plot("Steps", Curves.steps, reward=False, **over_trials),
        Plot("Payoffs", States.payoffs, False, log=True, worst=False),
        Plot("Error", Curves.error, **over_trials),
        Plot("Wrong", States.wrong_moves, False, recent=True),
        Plot("Size", Curves.size, **over_trials),
        Plot("Sets", States.numerosity, False),
        Plot("[O]", States.dominance, False, history=False),
    ]
