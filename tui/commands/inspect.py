"""`xcsw inspect`: a snapshot's diagnosis, and the tables behind it."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from tui.commands.common.options import Force, Json, require_output
from tui.commands.common.snapshots import PopulationName, Snapshot, describe, load_run, views_of
from tui.commands.printing.listing import Limit, show_heading
from tui.commands.printing.output import note, show, show_json
from worlds.support.errors import InputError
from worlds.support.storage import write_atomically
from xcs_core.support.numbers import counted

TableName = Literal["rules", "coverage", "wrong-moves", "histories"]


def inspect(
    snapshot: Snapshot,
    /,
    *,
    table: Annotated[TableName, Parameter(help="The table to print or write.")] = "rules",
    filter: Annotated[
        str,
        Parameter(
            metavar="TERMS",
            show_default=False,
            help="Rows to keep, as in 'over-general action=1 state=0-7 numerosity>10 00*#**'.",
        ),
    ] = "",
    sort: Annotated[
        str,
        Parameter(
            metavar="COLUMNS",
            show_default=False,
            allow_leading_hyphen=True,
            help="Columns to sort by, as in action,-fitness. A - puts the largest first.",
        ),
    ] = "",
    population: PopulationName = None,
    limit: Limit = 20,
    csv: Annotated[Path | None, Parameter(metavar="FILE", help="Write the whole table to this file.")] = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Hold a snapshot against the exact answer: a diagnosis, the dominant classifiers, and tables."""
    from tui.commands.printing import findings
    from tui.commands.printing.inspect_tables import chosen_rows, document, show_table
    from xcs_core.analysis import analyse, diagnose_run, worst_population
    from xcs_core.analysis.tables import to_csv

    if csv:
        require_output(csv, force)
    run = load_run(snapshot)
    assessment = run.assessment()
    analyses = {at: analyse(view, assessment) for at, view in views_of(run, population).items()}
    if csv and len(analyses) > 1:
        raise InputError(
            f"A file holds one population. Add --population with a number from 0 to {len(analyses) - 1}."
        )
    worst = list(analyses.values())[worst_population(each.summary for each in analyses.values())]
    whole = (
        diagnose_run(assessment, [each.summary for each in analyses.values()]) if len(analyses) > 1 else None
    )
    chosen, rows = chosen_rows(worst, table, filter, sort)
    if csv:
        write_atomically(csv, to_csv(chosen, run.segment_source).encode())
        note(f"Wrote {counted(len(rows), 'row')} to {csv}.")
    if json:
        each = [document(at, analysis, table, filter, sort) for at, analysis in analyses.items()]
        show_json(
            {
                "world": run.world.name,
                "trials": run.trials,
                **run.provenance(),
                "diagnosis": whole.text(lambda number: analyses[number].diagnosis)
                if whole
                else worst.diagnosis,
                "health": str((whole or worst).health),
                "dominated": any(analysis.dominated for analysis in analyses.values()),
                "dominant": [dominant for one in each for dominant in one["dominant"]],
                "populations": each,
            }
        )
        return
    show_heading(snapshot.name, describe(run))
    if whole:
        findings.show_diagnosis(whole.preface.strip(), whole.health)
        show("")
        findings.show_overview(analyses, limit)
    if len(run.populations) > 1:
        show_heading(worst.view.name, "--population chooses another", gap=True)
    findings.show_diagnosis(worst.diagnosis, worst.health)
    if table == "rules" and not filter and not sort:
        findings.show_measures(worst)
        findings.show_dominant(worst, limit)
    show_table(worst, table, chosen, rows, limit)
