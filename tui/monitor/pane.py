"""The monitor: as many plots as there is room for, and the diagnosis."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar
from weakref import WeakSet

from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Grid

from tui.charts import Chart
from tui.charts.view import ChartView
from tui.keys import command, hinted, key_for
from tui.monitor.curves import Curves
from tui.monitor.states import States
from tui.pane import Pane
from tui.session import Session
from tui.views import Change, RunView
from tui.widgets.diagnosis import diagnosis, offers
from tui.widgets.page import Block, Page
from tui.widgets.tabs import Tabs
from worlds.text import plain
from xcs_core.analysis import Analysis, Health
from xcs_core.numbers import compact

PLOTS = STEPS, PAYOFFS, ERROR, WRONG, SIZE, SETS, OPTIMAL = (
    "Steps",
    "Payoffs",
    "Error",
    "Wrong",
    "Size",
    "Sets",
    "[O]",
)
OVER_TRIALS = (STEPS, ERROR, SIZE)
PLOT_WIDTH, PLOT_HEIGHT = 56, 9  # the least that a plot gets when it shares the pane


@dataclass
class Options:
    log: bool = False
    recent: bool = False
    worst: bool = False


class MonitorPane(Pane, can_focus=True):
    TITLE = "Monitor"
    HELP = (
        "Steps, Error and Size follow the exploit trials. Payoffs sets each state's prediction beside its "
        "true payoff. Wrong shows where exploit trials go astray, Sets how many microclassifiers each action "
        "set holds, and [O] the share of them that are optimal. Zoom to see all the plots at once."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        hinted("monitor.next", "right,v", "turn(1)", "Plot", "Show the next plot"),
        command("monitor.previous", "left,V", "turn(-1)", "Previous plot"),
        hinted(
            "monitor.enlarge",
            "enter",
            "enlarge",
            "Enlarge",
            "Give one plot the whole pane, or share it again",
        ),
        command("monitor.back", "escape", "enlarge(False)", "All plots"),
        hinted("monitor.log", "l", "switch('log')", "Log", "A logarithmic or a linear axis"),
        hinted("monitor.raw", "a", "raw", "Raw", "Single trials or moving averages"),
        hinted("monitor.recent", "r", "switch('recent')", "Recent", "The latest trials or the whole run"),
        hinted(
            "monitor.action",
            "a",
            "switch('worst')",
            "Action",
            "Payoffs of each state's best action or of its worst",
        ),
        hinted("monitor.keep", "c", "keep", "Keep", "Keep this run's curves, to compare the next run with"),
        hinted("monitor.drop", "x", "drop", "Drop kept", "Forget the kept curves"),
        hinted(
            "monitor.next_population",
            "right_square_bracket",
            "population(1)",
            "Population",
            "The next population of a hierarchy",
        ),
        command(
            "monitor.previous_population", "left_square_bracket", "population(-1)", "Previous population"
        ),
    ]
    DEFAULT_CSS = """
    MonitorPane {
        & > Grid { height: 1fr; grid-gutter: 0 2; padding-right: 1; }
        & > Page { height: 2; }
        & > Grid > Page { height: 1fr; padding-top: 1; }
    }
    """

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plot = STEPS
        self.shown: tuple[str, ...] = (STEPS,)
        self.views = {plot: ChartView() for plot in PLOTS}
        self._options = {plot: Options(log=plot == PAYOFFS, recent=plot == WRONG) for plot in PLOTS}
        self._raw = self._enlarged = False
        self._whole = True  # in a hierarchy, curves are the whole run's and not the selected population's
        self._population = session.population
        self._with_optimal: WeakSet[Analysis] = WeakSet()
        self._tabs, self._populations = Tabs(id="plots"), Tabs(id="populations")
        self._headline, self._report = Page(lambda: self._words(False)), Page(lambda: self._words(True))
        self._grid = Grid(*self.views.values(), self._report)

    def compose(self) -> ComposeResult:
        self._populations.display = False
        yield from (self._populations, self._tabs, self._grid, self._headline)

    def on_resize(self) -> None:
        self._arrange()

    def _arrange(self) -> None:
        width, height = self.size
        columns, rows = min(2, width // PLOT_WIDTH), min(4, (height - 4) // PLOT_HEIGHT)
        if self._enlarged or not (columns and rows):
            columns = rows = 1
        first = PLOTS.index(self.plot) // (columns * rows) * columns * rows
        self.shown = PLOTS[first : first + columns * rows]
        self._grid.styles.grid_size_columns = min(columns, len(self.shown))
        for plot, view in self.views.items():
            view.display = plot in self.shown
        self._report.display = len(self.shown) == len(PLOTS)
        self._headline.display = not self._report.display
        if OPTIMAL in self.shown and self.session.analysis not in self._with_optimal:
            self.session.reanalyse()
        self.refresh_bindings()
        self.update_view(Change.ALL)

    def prepare(self, analysis: Analysis) -> object:
        if OPTIMAL in self.shown:
            _ = analysis.mean_dominance, analysis.optimal_share
            self._with_optimal.add(analysis)
        return analysis.coverage, analysis.diagnosis if self._report.display else analysis.headline

    def update_view(self, changes: Change) -> None:
        session, run = self.session, self.session.run
        if self._population != session.population:
            self._population, self._whole = session.population, False
        subtitle = str(run.setup if run else session.setup)
        if session.running and session.rate:
            subtitle += f" · {compact(session.rate)} steps/s"
        if subtitle != self.border_subtitle:
            self.border_subtitle = subtitle
        self._tabs.show(PLOTS, PLOTS.index(self.plot))
        names = run.population_names if run else ()
        if self._populations.display != (len(names) > 1):
            self._populations.display, self._whole = len(names) > 1, True
            self.refresh_bindings()
        self._populations.show(["whole run", *names], 0 if self._whole else 1 + session.population)
        if changes & Change.CURVES:
            self.refresh_bindings()

        plots = [plot for plot in self.shown if plot in OVER_TRIALS]
        if changes & (Change.RUN | Change.CURVES | Change.THEME):
            self._show_curves(run, plots)
        if changes & (Change.ANALYSIS | Change.THEME):
            self._show_states([plot for plot in self.shown if plot not in plots])
            self._headline.redraw()
            self._report.redraw()

    def _show_curves(self, run: RunView | None, plots: list[str]) -> None:
        made: dict[bool, Curves] = {}
        for plot in plots:
            if run is None:
                self._show(plot, Chart(plot, []))
                continue
            recent, kept = self._options[plot].recent, self.session.kept
            if recent not in made:
                own = run.view.curve, run.view.solution.optimal_steps, ()
                subject = (run.curve, run.optimal_steps, kept) if self._whole else own
                made[recent] = Curves(*subject, self.palette, self._raw, recent)
            draw = {STEPS: Curves.steps, ERROR: Curves.error, SIZE: Curves.size}[plot]
            self._show(plot, draw(made[recent]))

    def _show_states(self, plots: list[str]) -> None:
        analysis = self.session.analysis
        states = States(analysis, self.palette) if analysis and plots else None
        for plot in plots:
            options = self._options[plot]
            if states is None:
                chart = Chart(plot, [])
            elif plot == PAYOFFS:
                chart = states.payoffs(options.worst)
            elif plot == WRONG:
                chart = states.wrong_moves(options.recent)
            elif plot == SETS:
                chart = states.numerosity()
            else:
                chart = states.dominance(analysis in self._with_optimal)
            if analysis and self._populations.display:
                chart = replace(chart, x_label=f"states of {plain(analysis.view.name)}")
            self._show(plot, chart)

    def _show(self, plot: str, chart: Chart) -> None:
        chart = replace(chart, log=self._options[plot].log, empty=self._waiting_for())
        self.views[plot].show(chart, marked=plot == self.plot and len(self.shown) > 1)

    def _waiting_for(self) -> str:
        if self.session.run is None:
            return "No run yet."
        return (
            "Nothing to draw yet."
            if self.session.running
            else f"Press {key_for(self.app, 'run.toggle')} to run."
        )

    def _words(self, in_full: bool) -> Iterator[Block]:

        if not (analysis := self.session.analysis):
            return
        words = diagnosis(self.app, analysis, in_full)
        if self._populations.display:
            words = Text.assemble((f"{plain(analysis.view.name)}: ", self.palette.muted), words)
        keys = [("view.dominant", "show them")] if analysis.dominant else []
        if analysis.health in (Health.MERGED, Health.COLLAPSED) and self.session.setup.preset != "long-chain":
            keys.append(("setup.long_chain", "try long-chain"))
        yield Text.assemble(words, "  ", offers(self.app, *keys))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        over_trials = self.plot in OVER_TRIALS
        applies: dict[tuple[object, ...], bool] = {
            ("raw",): over_trials,
            ("keep",): over_trials,
            ("drop",): bool(self.session.kept),
            ("switch", "recent"): over_trials or self.plot == WRONG,
            ("switch", "worst"): self.plot == PAYOFFS,
            ("switch", "log"): self.plot in (*OVER_TRIALS, PAYOFFS),
            ("enlarge",): self._enlarged or len(self.shown) > 1,
            ("enlarge", False): self._enlarged,
        }
        return applies.get((action, *parameters), action != "population" or self._populations.display)

    def show_plot(self, plot: str) -> None:
        self.plot = plot
        self._arrange()

    def action_turn(self, by: int) -> None:
        self.show_plot(PLOTS[(PLOTS.index(self.plot) + by) % len(PLOTS)])

    def action_enlarge(self, enlarged: bool | None = None) -> None:
        self._enlarged = not self._enlarged if enlarged is None else enlarged
        self._arrange()

    def action_switch(self, option: str) -> None:
        options = self._options[self.plot]
        setattr(options, option, not getattr(options, option))
        self.update_view(Change.ALL)

    def action_raw(self) -> None:
        self._raw = not self._raw
        self.update_view(Change.RUN)

    def action_keep(self) -> None:
        if self.session.run and self.session.run.trials:
            self.session.keep_curve()
            self.notify("Kept. These curves will lie under those of the next run.")
        else:
            self.notify("There is no curve to keep yet.", severity="warning")

    def action_drop(self) -> None:
        self.session.drop_curves()

    def action_population(self, by: int) -> None:
        if run := self.session.run:
            current = 0 if self._whole else 1 + self.session.population
            self._pick_population((current + by) % (1 + len(run.population_names)))

    def _pick_population(self, tab: int) -> None:
        self._whole, self._population = tab == 0, max(0, tab - 1)
        self.session.select_population(self._population)

    @on(Tabs.Picked, "#populations")
    def _population_picked(self, event: Tabs.Picked) -> None:
        self._pick_population(event.index)

    @on(Tabs.Picked, "#plots")
    def _plot_picked(self, event: Tabs.Picked) -> None:
        self.show_plot(PLOTS[event.index])

    def on_click(self, event: events.Click) -> None:
        for plot, view in self.views.items():
            if event.widget is view:
                self._enlarged ^= event.chain == 2
                self.show_plot(plot)
