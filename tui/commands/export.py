"""`xcsw export`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from tui.commands.common.options import Force, complete_world, require_output
from tui.commands.common.snapshots import load_run
from tui.commands.printing.output import note, show_file
from worlds.support.errors import InputError
from worlds.support.storage import write_atomically

Kind = Literal["world", "dot", "rules", "curve"]
BY_SUFFIX: dict[str, Kind] = {".json": "world", ".dot": "dot", ".gv": "dot", ".csv": "rules"}


def export(
    source: Annotated[
        str, Parameter(help="A world, by name or file, or a snapshot.", completer=complete_world)
    ],
    file: Annotated[Path | None, Parameter(help="Where to write. The default is standard output.")] = None,
    /,
    *,
    kind: Annotated[
        Kind | None, Parameter(name="--as", help="What to write, if FILE's ending does not say.")
    ] = None,
    force: Force = False,
) -> None:
    """Write a world as JSON (.json) or for Graphviz (.dot), or a snapshot's rules as CSV (.csv).

    With --as curve, the CSV holds the snapshot's exploit trials.
    """
    kind = kind or (BY_SUFFIX.get(file.suffix.lower()) if file else "world")
    if kind is None:
        raise InputError(f"End {file} in .json, .dot or .csv, or say what to write with --as.")
    if file:
        require_output(file, force)
    text = _text(source, kind)
    if file:
        write_atomically(file, text.encode())
        note(f"Wrote {file}.")
    else:
        show_file(text.encode())


def _text(source: str, kind: Kind) -> str:
    from worlds import load_world
    from worlds.io.dot import to_dot
    from worlds.io.files import is_snapshot, world_json

    if kind in ("world", "dot"):
        world = load_run(source).world if is_snapshot(source) else load_world(source)
        return world_json(world) if kind == "world" else to_dot(world)
    if not is_snapshot(source):
        raise InputError(
            f"{source} is not a snapshot, so it has no rules or curve. Make one with run --save."
        )
    from xcs_core.analysis.tables import to_csv
    from xcs_core.rule_files import rules_csv

    run = load_run(source)
    if kind == "rules":
        return rules_csv(*(population.rules() for population in run.populations), segments=run.segment_source)
    curve = run.curve()
    columns: dict[str, Any] = curve.columns() | {
        "trial": curve.trial.astype(int),
        "trials": curve.trials.astype(int),
    }
    return to_csv({name: column.tolist() for name, column in columns.items()}, run.segment_source)
