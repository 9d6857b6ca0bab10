"""`lesionkit segment`."""

from collections.abc import Sequence
from pathlib import Path

import click

from lesionkit.cli.batches import finish, numbers, prepare_process, say
from lesionkit.cli.options import (
    PATH,
    box_option,
    crf_option,
    hair_removal_option,
    inputs_argument,
    method_option,
    point_option,
    scheduler_option,
    segmenter_option,
    tta_option,
    workers_option,
)
from lesionkit.cli.progress import with_progress


@click.command
@inputs_argument
@click.option("-o", "--output", type=PATH, required=True, metavar="DIR", help="The folder for the masks.")
@method_option
@hair_removal_option
@tta_option
@crf_option
@point_option
@box_option
@segmenter_option
@workers_option
@scheduler_option
def segment(
    inputs: Sequence[Path],
    output: Path,
    method: str,
    hair_removal: bool | None,
    tta: bool | None,
    crf: bool | None,
    point: str | None,
    box: str | None,
    segmenter: Path | None,
    workers: int | None,
    scheduler: str | None,
) -> None:
    """Write each photo's mask, and nothing else."""
    prepare_process(outline=method == "default" and not segmenter)
    from lesionkit.analysis.analyzer import Analyzer
    from lesionkit.batch.options import Options
    from lesionkit.batch.segment import segment_batch
    from lesionkit.batch.workers import Workers

    summary = segment_batch(
        inputs,
        output,
        Analyzer(method, segmenter=segmenter, hair_removal=hair_removal, tta=tta, crf=crf),
        options=Options(point=numbers("--point", point, "X,Y"), box=numbers("--box", box, "X0,Y0,X1,Y1")),
        workers=Workers(workers, processes=True, scheduler=scheduler),
        progress=with_progress,
    )
    say([*summary.lines(), f"The masks are in {output}."])
    finish(summary)
