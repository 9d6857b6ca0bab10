"""`lesionkit similar`"""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import click

from lesionkit.cli.batches import finish, prepare_process, say
from lesionkit.cli.options import PATH, inputs_argument, json_option
from lesionkit.cli.progress import with_progress
from lesionkit.cli.tables import table_options
from lesionkit.datasets.hints import Hints
from lesionkit.errors import InputError


@click.command
@inputs_argument
@click.option(
    "--archive",
    type=PATH,
    required=True,
    metavar="DIR",
    help="From `analyze --table -o`, with a table of diagnoses and patients.",
)
@click.option("--patient", metavar="ID", help="Whose photos these are.")
@click.option("--table", type=PATH, metavar="FILE", help="Each photo's patient_id.")
@click.option("--count", type=click.IntRange(1, 50), default=5, metavar="N", help="Cases for each photo.")
@click.option("-o", "--output", type=PATH, metavar="PAGE", help="An .html file that shows them.")
@table_options
@json_option
def similar(
    inputs: Sequence[Path],
    archive: Path,
    patient: str | None,
    table: Path | None,
    count: int,
    output: Path | None,
    hints: Hints,
    as_json: bool,
) -> None:
    """Find the cases of your own archive that look most like each lesion, never of the same patient."""
    prepare_process(diagnosis=True, outline=True)
    from lesionkit.batch.archive import Archive
    from lesionkit.batch.options import Options
    from lesionkit.batch.plan import Plan
    from lesionkit.batch.similar import similar_cases, write_page
    from lesionkit.files.outputs import claim_outputs
    from lesionkit.report.words import describe

    if output and output.suffix != ".html":
        raise InputError(f"The output is one page, such as similar.html, not {output}.")
    hints = replace(hints, shared=True)
    known, plan = Archive(archive, hints), Plan(inputs, Options(table=table, hints=hints if table else None))
    if output:
        claim_outputs(output.parent, [output.name])
    say([*known.notes, *plan.summary.notices], aside=True)
    found = list(with_progress(similar_cases(plan, known, patient, count), plan.summary.total))
    remarks = known.agreement(count)
    for one in found:
        if as_json:
            cases = [asdict(case) for case in one.similar]
            print(json.dumps({"image": one.image, **one.result.to_dict(), "similar": cases}))
            continue
        lines = [f"  {'Similar':<12}{c.diagnosis}: {c.image} ({c.similarity:.2f})" for c in one.similar]
        own = f"  {'Left out':<12}{one.own:,} of the archive's photos, as patient {one.patient_id}'s own"
        say([*describe(one.image, one.result), *(lines or [f"  {'Similar':<12}none"]), own, ""])
    if output:
        write_page(output, found, known, remarks)
    say([*remarks, *[f"Wrote {output}."] * bool(output)], aside=as_json)
    finish(plan.summary)
