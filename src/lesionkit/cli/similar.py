"""`lesionkit similar`"""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

from typer import Option

from lesionkit.cli.batches import InputsArgument, finish, prepare_process, say
from lesionkit.cli.options import JsonOption
from lesionkit.cli.progress import with_progress
from lesionkit.cli.tables import ColumnOption, DatesOption, WordOption, hints_from
from lesionkit.errors import InputError


def similar(
    inputs: InputsArgument,
    archive: Annotated[
        Path, Option(metavar="DIR", help="From `analyze --table -o`, with a table of diagnoses and patients.")
    ],
    patient: Annotated[str | None, Option(metavar="ID", help="Whose photos these are.")] = None,
    table: Annotated[Path | None, Option(metavar="FILE", help="Each photo's patient_id.")] = None,
    count: Annotated[int, Option(metavar="N", min=1, max=50, help="Cases for each photo.")] = 5,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="PAGE", help="An .html file that shows them.")
    ] = None,
    column: ColumnOption = None,
    word: WordOption = None,
    dates: DatesOption = None,
    as_json: JsonOption = False,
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
    hints = replace(hints_from(column, word, dates), shared=True)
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
