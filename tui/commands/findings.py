"""An analysis, printed."""

import numpy as np
from rich.padding import Padding
from rich.table import Table as Grid
from rich.text import Text

from tui.commands.listing import Column, show_heading, show_listing
from tui.commands.output import show
from worlds.text import plain
from xcs_core.analysis import Analysis, Dominant, Health, Verdict
from xcs_core.analysis.tables import Table
from xcs_core.analysis.wording import state_list
from xcs_core.numbers import counted, number, percent

EXPLAINED = 2  # dominant classifiers; the rest get a line each
STYLES: dict[str, str] = {
    str(Verdict.OPTIMAL): "green",
    str(Verdict.OVER_GENERAL): "red",
    str(Verdict.ALIASED): "yellow",
    str(Verdict.INEXPERIENCED): "dim",
    str(Verdict.MATCHES_NOTHING): "dim",
    Health.HEALTHY: "green",
    Health.MERGED: "yellow",
    Health.COLLAPSED: "red",
}


def show_overview(analyses: dict[int, Analysis], limit: int) -> None:
    every = list(analyses.values())
    styles = [STYLES.get(analysis.health, "") for analysis in every]
    columns = [
        Column(">#", list(analyses)),
        Column("Population", [analysis.view.name for analysis in every]),
        Column("Health", [analysis.health for analysis in every], styles=styles),
        Column(">Rules", [len(analysis.view.rules) for analysis in every]),
        Column(
            ">Steps right", [each.coverage for each in every], lambda c: f"{c.right_steps} of {c.total_steps}"
        ),
        Column(">Wrong moves", [int(analysis.coverage.wrong.sum()) for analysis in every]),
        Column(">Dominant", [len(analysis.dominant) for analysis in every]),
    ]
    show_listing(columns, limit)


def show_diagnosis(analysis: Analysis) -> None:
    text = Text(analysis.diagnosis)
    text.highlight_regex(r"^\w+( learning)?\.", f"bold {STYLES.get(analysis.health, '')}")
    text.highlight_regex(r"[01#]+→\d+", "bold")
    show("", text)


def _grid(rows: list[tuple[Text, str]]) -> Grid:
    grid = Grid.grid(padding=(0, 2))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for label, text in rows:
        grid.add_row(label, Text(plain(text)))
    return grid


def show_measures(analysis: Analysis) -> None:
    optimal, counts = analysis.optimal, np.bincount(analysis.verdicts, minlength=len(Verdict))
    size = counted(len(optimal), "rule") + ("" if optimal.proven else ", the best cover found")
    measures = {
        "Population": f"{counted(len(analysis.view.rules), 'rule')}, "
        f"{counted(int(analysis.column('numerosity').sum()), 'microclassifier')}",
        "Verdicts": ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in Verdict if counts[verdict])
        or "none",
        "[O] present": f"{percent(analysis.optimal_share)} of {size}",
        "[O] dominance": f"{percent(analysis.mean_dominance)} of the average action set",
    }
    show("", _grid([(Text(label, "dim"), text) for label, text in measures.items()]))


def show_dominant(analysis: Analysis, limit: int) -> None:
    for dominant in analysis.dominant[:EXPLAINED]:
        _explain(analysis, dominant)
    if rest := analysis.dominant[EXPLAINED:]:
        show("")
        show_heading("Other dominant classifiers")
        columns = [
            Column("Rule", [dominant.rule for dominant in rest]),
            Column(">Vote", [dominant.vote_share for dominant in rest], percent),
            Column(">Population", [dominant.population_share for dominant in rest], percent),
            Column(">Born", [dominant.birth_trial for dominant in rest]),
            Column(">Wrong", [len(dominant.wrong_states) for dominant in rest]),
            Column(
                "Controls",
                rest,
                lambda dominant: state_list(analysis.view.problem, dominant.states, 3),
                spare=1,
            ),
        ]
        show_listing(columns, limit)


def _explain(analysis: Analysis, dominant: Dominant) -> None:
    traits = ["fully general"] * dominant.fully_general + [f"born in trial {dominant.birth_trial:,}"]
    if (world := analysis.view.problem).action_names:
        traits.insert(0, f"action {world.action_name(dominant.rule.action)}")
    if len(dominant.rows) > 1:
        traits.append(f"with {counted(len(dominant.rows) - 1, 'equivalent')}")
    show("")
    show_heading(f"Dominant: {dominant.rule}", " · ".join(traits))
    hold = (
        f"It is {percent(dominant.population_share)} of the population. It holds "
        f"{percent(dominant.set_share)} of the numerosity and {percent(dominant.vote_share)} "
        f"of the vote in {state_list(world, dominant.states)}. {dominant.effect}"
    )
    evidence = [
        (Text(f"{'✓' if holds else '✗'} {condition}", "yellow" if holds else "dim"), text)
        for condition, holds, text in dominant.evidence
    ]
    show(
        Padding(Text(hold), (0, 0, 0, 2), expand=False), Padding(_grid(evidence), (0, 0, 0, 2), expand=False)
    )


def show_table(analysis: Analysis, name: str, rows: Table, limit: int) -> None:
    layouts = {"rules": _rules, "coverage": _coverage, "wrong-moves": _wrong_moves, "histories": _histories}
    columns = layouts[name](analysis, rows)
    show("")
    show_heading(name.replace("-", " ").capitalize(), counted(len(columns[0].values), "row"))
    show_listing(columns, limit)


def _rules(analysis: Analysis, rows: Table) -> list[Column]:
    return [
        Column("Condition", rows["condition"]),
        Column("Act", rows["action"], analysis.view.problem.action_name),
        Column(">Pred.", rows["prediction"]),
        Column(">Error", rows["error"], lambda error: number(error, 2), spare=3),
        Column(">Fitness", rows["fitness"], lambda fitness: number(fitness, 2), spare=1),
        Column(">Num.", rows["numerosity"]),
        Column(">Exp.", rows["experience"], spare=4),
        Column(">Set size", rows["action_set_size"], lambda size: number(size, 3), spare=7),
        Column(">Born", rows["birth_trial"], spare=6),
        Column(">States", rows["states"], spare=5),
        Column(">Vote", rows["vote"], percent, spare=2),
        Column("Verdict", rows["verdict"], styles=[STYLES.get(verdict, "") for verdict in rows["verdict"]]),
    ]


def _coverage(analysis: Analysis, rows: Table) -> list[Column]:
    moves = [
        ("wrong" if not optimal else "right") if greedy else "missed" if optimal and wrong else ""
        for greedy, optimal, wrong in zip(rows["greedy"], rows["optimal"], rows["wrong_move"], strict=True)
    ]
    return [
        Column("State", rows["state"]),
        Column("Act", rows["action"], analysis.view.problem.action_name),
        Column(">Pred.", rows["prediction"]),
        Column(">True", rows["payoff"]),
        Column(">Error", rows["error"], percent, styles=["" if right else "red" for right in rows["right"]]),
        Column("Move", moves, styles=["green" if move == "right" else "red" for move in moves]),
        Column(">Micro", rows["micro"], lambda size: number(size, 3), spare=1),
        Column(">Macro", rows["macro"], lambda size: number(size, 3), spare=2),
        Column(">[O]", rows["dominance"], percent, spare=4),
        Column("Most numerous", rows["most_numerous"], spare=3),
    ]


def _bar(share: float, width: int) -> str:
    return "█" * int(np.ceil(share * width))


def _wrong_moves(_analysis: Analysis, rows: Table) -> list[Column]:
    recent = zip(rows["recent_wrong_moves"], rows["recent_visits"], strict=True)
    rates = [wrong / visits if visits else float("nan") for wrong, visits in recent]
    return [
        Column("State", rows["state"]),
        Column(">Visits", rows["visits"]),
        Column(">Wrong", rows["wrong_moves"]),
        Column(">Recent visits", rows["recent_visits"]),
        Column(">Wrong", rows["recent_wrong_moves"]),
        Column(">Rate", rates, percent),
        Column("", np.nan_to_num(rates).tolist(), lambda rate: _bar(rate, 20), ["red"] * len(rates), spare=1),
    ]


def _sparkline(values: list[int]) -> str:
    peaks = [part.max() for part in np.array_split(np.array(values), min(len(values), 30))]
    return "".join(" ▁▂▃▄▅▆▇█"[int(np.ceil(8 * peak / max(*peaks, 1)))] for peak in peaks)


def _histories(_analysis: Analysis, rows: Table) -> list[Column]:
    """A line for each rule; files get the samples."""
    samples: dict[str, list[tuple[int, int, int]]] = {}
    names = ("condition", "action", "trial", "id", "numerosity")
    for condition, action, trial, life, copies in zip(*(rows[name] for name in names), strict=True):
        samples.setdefault(f"{condition}→{action}", []).append((trial, life, copies))
    lives = [sorted(each) for each in samples.values()]
    copies = [[sample[2] for sample in life] for life in lives]
    return [
        Column("Rule", list(samples)),
        Column(">First seen", [next((trial for trial, alive, _ in life if alive), "–") for life in lives]),
        Column(">Lives", [len({alive for _, alive, _ in life} - {0}) for life in lives]),
        Column(">Peak", [max(each) for each in copies]),
        Column(">Last", [each[-1] for each in copies]),
        Column("Numerosity over time", copies, _sparkline, spare=1),
    ]
