"""`lesionkit evaluate`"""

import json
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from lesionkit.cli.batches import say
from lesionkit.cli.options import (
    ClassifierOption,
    CrfOption,
    HairRemovalOption,
    JsonOption,
    MethodOption,
    SegmenterOption,
    TtaOption,
)
from lesionkit.cli.progress import with_progress
from lesionkit.errors import InputError


def evaluate(
    data: Annotated[Path, Argument(help="A data set with true masks or diagnoses: a folder, or a table.")],
    split: Annotated[
        Literal["train", "validation", "test", "all"] | None,
        Option(help="By default the test split, else the validation split, else everything."),
    ] = None,
    method: MethodOption = "default",
    hair_removal: HairRemovalOption = None,
    tta: TtaOption = None,
    crf: CrfOption = None,
    predictions: Annotated[
        Path | None,
        Option(metavar="PATH", help="Score a folder of masks, a table of probabilities or a results folder."),
    ] = None,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="DIR", help="For a row an image, and the plots.")
    ] = None,
    by: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Also give figures for each value of a column, or by lesion_size."),
    ] = None,
    only: Annotated[Literal["outlines", "diagnoses"] | None, Option(help="Score only these.")] = None,
    skip_trained: Annotated[
        bool, Option("--skip-trained", help="Leave out the images that a model was trained on.")
    ] = False,
    segmenter: SegmenterOption = None,
    classifier: ClassifierOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score a method, or anyone's predictions, against a data set's truth."""
    from lesionkit.analysis.analyzer import Analyzer
    from lesionkit.evaluate import evaluation
    from lesionkit.evaluate.text import evaluation_lines

    if predictions and (method != "default" or segmenter or classifier or {hair_removal, tta, crf} != {None}):
        raise InputError("Score either --predictions or a method with its models and switches, not both.")
    subject = predictions or Analyzer(
        method, segmenter=segmenter, classifier=classifier, hair_removal=hair_removal, tta=tta, crf=crf
    )
    if output:
        from lesionkit.evaluate.write import claim_folder, write_evaluation  # It loads matplotlib.

        claim_folder(output)
    found = evaluation.evaluate(
        data, subject, split=split, only=only, by=by or (), skip_trained=skip_trained, progress=with_progress
    )
    if as_json:
        print(json.dumps(found.to_dict()))
    else:
        say(evaluation_lines(found))
    if output:
        write_evaluation(found, output)
        say([] if as_json else [f"A row an image and the plots are in {output}."])
    raise Exit(1 if found.summary.misses["errors"] else 0)
