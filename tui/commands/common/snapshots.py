"""What the commands that read snapshots share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from tui.commands.printing.output import note
from worlds.io.examples import locate
from worlds.support.errors import InputError, suggestion
from worlds.support.storage import is_file
from xcs_core.parameters import BASELINES
from xcs_core.support.numbers import counted

if TYPE_CHECKING:
    from xcs_core.run import Run
    from xcs_core.runtime.views import PopulationView

Snapshot = Annotated[
    Path, Parameter(help="A file saved by the workbench or by `xcsw run --save`, or example:collapsed.")
]
PopulationName = Annotated[
    str | None,
    Parameter(metavar="NAME", help="One population of a hierarchy, by its name or its number from 0."),
]


def announce_compiling() -> None:
    from xcs_core.engine import is_compiled

    if not is_compiled():
        note("Compiling the engine. This happens once, and takes 10 to 15 s.")


def load_run(snapshot: str | Path) -> "Run":
    from xcs_core import Run

    if is_file(locate(snapshot)):
        announce_compiling()
    run = Run.load(snapshot)
    if run.segment_source == "suggested":
        note(f"The segments of {Path(snapshot).name} came from the exact answer.")
    return run


def learner_words(run: "Run") -> list[str]:
    """The preset, unless the agent is a baseline; the agent, unless it is flat XCS; and any operators."""
    sources = {"discovered": " with discovered segments", "suggested": " with segments from the exact answer"}
    agent = run.agent + sources.get(run.segment_source or "", "")
    own = [f"own {operator}" for operator in run.parameters.operators]
    return [run.preset] * (run.agent not in BASELINES) + [agent] * (run.agent != "flat") + own


def describe(run: "Run") -> str:
    return " · ".join([run.world.name, *learner_words(run), f"seed {run.seed}", counted(run.trials, "trial")])


def views_of(run: "Run", name: str | None) -> "dict[int, PopulationView]":
    """The named population, or all of them, by number."""
    numbers = list(range(len(run.populations)))
    if name is not None:
        names = {population.name: at for at, population in enumerate(run.populations)}
        known = {str(at): at for at in numbers} | names
        if name not in known:
            raise InputError(
                f"There is no population {name[:80]!r}; the numbers end at {numbers[-1]}. "
                f"{suggestion(name, names)}"
            )
        numbers = [known[name]]
    return {at: run.populations[at].view() for at in numbers}


def warn_of_blocked_chances(run: "Run") -> None:
    from worlds.segments.checks import blocked_chances

    for flaw in blocked_chances(run.world) if run.segment_source and not run.hierarchy.territory else ():
        note(f"Warning: {flaw.text}")
