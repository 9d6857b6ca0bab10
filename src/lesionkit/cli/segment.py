"""`lesionkit segment`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from lesionkit.cli import batches
from lesionkit.cli.batches import finish, numbers, prepare_process, say
from lesionkit.cli.options import CrfOption, HairRemovalOption, MethodOption, SegmenterOption, TtaOption
from lesionkit.cli.progress import with_progress


def segment(
    inputs: batches.InputsArgument,
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="The folder for the masks.")],
    method: MethodOption = "default",
    hair_removal: HairRemovalOption = None,
    tta: TtaOption = None,
    crf: CrfOption = None,
    point: batches.PointOption = None,
    box: batches.BoxOption = None,
    segmenter: SegmenterOption = None,
    workers: batches.WorkersOption = None,
    scheduler: batches.SchedulerOption = None,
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
