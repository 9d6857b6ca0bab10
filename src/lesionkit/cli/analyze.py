"""`lesionkit analyze`."""

import json
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from lesionkit.cli.batches import finish, numbers, prepare_process, say
from lesionkit.cli.options import (
    PATH,
    box_option,
    classifier_option,
    crf_option,
    hair_removal_option,
    inputs_argument,
    json_option,
    method_option,
    point_option,
    read_ruler_option,
    scheduler_option,
    segmenter_option,
    tta_option,
    workers_option,
)
from lesionkit.cli.progress import with_progress
from lesionkit.cli.tables import table_options
from lesionkit.datasets.hints import NO_HINTS, Hints
from lesionkit.errors import InputError
from lesionkit.files.progress import silent

if TYPE_CHECKING:
    from lesionkit.analysis.result import Result
    from lesionkit.photo.scale import Scale

_RULER, _CAMERA = "X1,Y1,X2,Y2,MM", "FOCAL,DISTANCE,SENSOR"


@click.command
@inputs_argument
@click.option(
    "-o", "--output", type=PATH, metavar="DIR", help="Write results.csv, report.html and masks here."
)
@method_option
@hair_removal_option
@tta_option
@crf_option
@click.option("--mm-per-pixel", type=float, metavar="X", help="The photos' scale, such as 0.02.")
@click.option("--ruler", metavar=_RULER, help="The scale, from two points and the mm between them.")
@click.option(
    "--camera",
    metavar=_CAMERA,
    help="The scale, from focal length, lens to skin and sensor's long side in mm.",
)
@read_ruler_option
@click.option(
    "--kind", type=click.Choice(["dermoscopic", "camera"]), help="What the photos are. Else each is judged."
)
@click.option("--table", type=PATH, metavar="FILE", help="A CSV or workbook to join, a row a photo.")
@table_options
@click.option("--masks", type=PATH, metavar="DIR", help="Measure your own outlines.")
@point_option
@box_option
@click.option(
    "--structures", type=int, metavar="N", help="Dermoscopic structures, 1 to 5, to complete Stolz's score."
)
@click.option("--texture", is_flag=True, help="Add the texture features.")
@click.option(
    "--export",
    multiple=True,
    metavar="FORMAT",
    help="coco, yolo, isic, dicom-seg, probability-maps, crops, embeddings or steps.",
)
@json_option
@segmenter_option
@classifier_option
@workers_option
@scheduler_option
def analyze(
    inputs: Sequence[Path],
    output: Path | None,
    method: str,
    hair_removal: bool | None,
    tta: bool | None,
    crf: bool | None,
    mm_per_pixel: float | None,
    ruler: str | None,
    camera: str | None,
    read_ruler: bool,
    kind: Literal["dermoscopic", "camera"] | None,
    table: Path | None,
    hints: Hints,
    masks: Path | None,
    point: str | None,
    box: str | None,
    structures: int | None,
    texture: bool,
    export: Sequence[str],
    as_json: bool,
    segmenter: Path | None,
    classifier: Path | None,
    workers: int | None,
    scheduler: str | None,
) -> None:
    """Outline, measure and diagnose each photo's lesion."""
    default = method == "default"
    prepare_process(diagnosis=default and not classifier, outline=default and not segmenter)
    from lesionkit.analysis.analyzer import Analyzer
    from lesionkit.batch.analyze import analyze_batch, analyze_each
    from lesionkit.batch.options import Options
    from lesionkit.batch.plan import Plan
    from lesionkit.batch.workers import Workers
    from lesionkit.report.render import DISCLAIMER
    from lesionkit.study.folder import ResultsFolder

    if export and not output:
        raise InputError("--export needs a folder to write to: add -o DIR.")
    options = Options(
        scale=_scale(mm_per_pixel, ruler),
        camera=numbers("--camera", camera, _CAMERA),
        table=table,
        hints=None if hints == NO_HINTS else hints,
        masks=masks,
        point=numbers("--point", point, "X,Y"),
        box=numbers("--box", box, "X0,Y0,X1,Y1"),
        structures=structures,
        read_ruler=read_ruler,
        kind=kind,
    )
    analyzer = Analyzer(
        method,
        segmenter=segmenter,
        classifier=classifier,
        texture=texture,
        hair_removal=hair_removal,
        tta=tta,
        crf=crf,
    )
    where = Workers(workers, processes=True, scheduler=scheduler)
    if output:
        summary = analyze_batch(
            inputs,
            output,
            analyzer,
            options=options,
            exports=export,
            workers=where,
            progress=with_progress,
            tell=partial(say, aside=True),
        )
        if as_json or summary.total == 1:
            for stored in ResultsFolder(output):
                _show(stored.image, stored.result, stored.columns, as_json, stored.review)
        say(
            [*summary.lines(), f"Wrote {output / 'results.csv'} and {output / 'report.html'}."], aside=as_json
        )
    else:
        plan = Plan(inputs, options)
        summary = plan.summary
        say(summary.notices, aside=True)
        progress = silent if sys.stdout.isatty() else with_progress
        for image, result in progress(analyze_each(plan, analyzer, where), summary.total):
            _show(image, result, plan.visit(image).columns, as_json)
        if summary.total > 1 or summary.passed_over or summary.unreadable_folders:
            say(summary.lines(), aside=as_json)
    if not as_json:
        say([DISCLAIMER])
    finish(summary)


def _scale(mm_per_pixel: float | None, ruler: str | None) -> Scale | None:
    from lesionkit.photo.scale import given_scale

    return given_scale(mm_per_pixel, None if ruler is None else numbers("--ruler", ruler, _RULER))


def _show(image: str, result: Result, columns: dict[str, str], as_json: bool, review: str = "") -> None:
    from lesionkit.report.words import describe

    if as_json:
        extras = {name: value for name, value in (("review", review), ("table", columns)) if value}
        print(json.dumps({"image": image, **result.to_dict(), **extras}), flush=True)
    else:
        say([*describe(f"{image} ({review})" if review else image, result), ""])
