"""`lesionkit evaluate`"""

import json
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Literal

import click

from lesionkit.cli.batches import say
from lesionkit.cli.options import PATH, crf_option, hair_removal_option, json_option, tta_option
from lesionkit.cli.progress import with_progress
from lesionkit.cli.tables import table_options
from lesionkit.datasets.hints import Hints
from lesionkit.errors import InputError


@click.command
@click.argument(
    "data",
    nargs=-1,
    required=True,
    type=PATH,
    help="Data sets with true masks or diagnoses: folders, or tables.",
)
@click.option(
    "--split",
    type=click.Choice(["train", "validation", "test", "all"]),
    help="By default the test split, else the validation split, else everything.",
)
@click.option("--method", multiple=True, metavar="NAME", help="One of `lesionkit methods`.")
@hair_removal_option
@tta_option
@crf_option
@click.option(
    "--predictions",
    multiple=True,
    type=PATH,
    metavar="PATH",
    help="Score a folder of masks, a table of probabilities or a results folder.",
)
@click.option(
    "--corrections", is_flag=True, help="Score a results folder as reviewed, not the method's own work."
)
@click.option("-o", "--output", type=PATH, metavar="DIR", help="For a row an image, and the plots.")
@click.option("--by", multiple=True, metavar="COLUMN", help="Give all figures for each value of a column.")
@click.option("--only", type=click.Choice(["outlines", "diagnoses"]), help="Score only these.")
@click.option("--skip-trained", is_flag=True, help="Leave out the images that a model was trained on.")
@click.option("--segmenter", multiple=True, metavar="FILE", help="An outline model, or `default`.")
@click.option("--classifier", multiple=True, metavar="FILE", help="A diagnosis model, or `default`.")
@table_options
@json_option
def evaluate(
    data: Sequence[Path],
    split: Literal["train", "validation", "test", "all"] | None,
    method: Sequence[str],
    hair_removal: bool | None,
    tta: bool | None,
    crf: bool | None,
    predictions: Sequence[Path],
    corrections: bool,
    output: Path | None,
    by: Sequence[str],
    only: Literal["outlines", "diagnoses"] | None,
    skip_trained: bool,
    segmenter: Sequence[str],
    classifier: Sequence[str],
    hints: Hints,
    as_json: bool,
) -> None:
    """Score a method, or anyone's predictions, against a data set's truth.

    Repeat --method, --segmenter, --classifier or --predictions for paired differences from the first.
    """
    from lesionkit.analysis.analyzer import Analyzer
    from lesionkit.evaluate.evaluation import evaluate_each, to_json
    from lesionkit.evaluate.text import evaluation_lines

    runs = method or segmenter or classifier or not predictions
    if not runs and {hair_removal, tta, crf} != {None}:
        raise InputError("Stored --predictions have no stages to switch. Name a --method too.")
    if corrections and not predictions:
        raise InputError("--corrections is about a reviewed results folder. Name one with --predictions.")
    files = (
        [None if one == "default" else one for one in given or ["default"]]
        for given in (segmenter, classifier)
    )
    analyzers = [
        Analyzer(
            name, segmenter=outlining, classifier=diagnosing, hair_removal=hair_removal, tta=tta, crf=crf
        )
        for name, (outlining, diagnosing) in product(method or ["default"], product(*files))
        if runs
    ]
    subjects: list[Analyzer | Path] = [*analyzers, *predictions]
    if output:
        from lesionkit.evaluate.write import claim_folder, write_evaluations  # It loads matplotlib.

        claim_folder(output, len(subjects))
    found = evaluate_each(
        data,
        subjects,
        split=split,
        only=only,
        by=by,
        skip_trained=skip_trained,
        corrections=corrections,
        hints=hints,
        progress=with_progress,
    )
    if as_json:
        print(json.dumps(to_json(found)))
    else:
        say(evaluation_lines(found))
    if output:
        write_evaluations(found, output)
        say([] if as_json else [f"A row an image and the plots are in {output}."])
    raise SystemExit(1 if any(one.summary.misses["errors"] for one in found) else 0)
