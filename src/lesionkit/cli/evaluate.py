"""`lesionkit evaluate`"""

import json
from itertools import product
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from lesionkit.cli.batches import say
from lesionkit.cli.options import CrfOption, HairRemovalOption, JsonOption, TtaOption
from lesionkit.cli.progress import with_progress
from lesionkit.cli.tables import ColumnOption, DatesOption, WordOption, hints_from
from lesionkit.errors import InputError


def evaluate(
    data: Annotated[list[Path], Argument(help="Data sets with true masks or diagnoses: folders, or tables.")],
    split: Annotated[
        Literal["train", "validation", "test", "all"] | None,
        Option(help="By default the test split, else the validation split, else everything."),
    ] = None,
    method: Annotated[list[str] | None, Option(metavar="NAME", help="One of `lesionkit methods`.")] = None,
    hair_removal: HairRemovalOption = None,
    tta: TtaOption = None,
    crf: CrfOption = None,
    predictions: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="Score a folder of masks, a table of probabilities or a results folder."),
    ] = None,
    corrections: Annotated[
        bool,
        Option("--corrections", help="Score a results folder as reviewed, not the method's own work."),
    ] = False,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="DIR", help="For a row an image, and the plots.")
    ] = None,
    by: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Give all figures for each value of a column."),
    ] = None,
    only: Annotated[Literal["outlines", "diagnoses"] | None, Option(help="Score only these.")] = None,
    skip_trained: Annotated[
        bool, Option("--skip-trained", help="Leave out the images that a model was trained on.")
    ] = False,
    segmenter: Annotated[
        list[str] | None, Option(metavar="FILE", help="An outline model, or `default`.")
    ] = None,
    classifier: Annotated[
        list[str] | None, Option(metavar="FILE", help="A diagnosis model, or `default`.")
    ] = None,
    column: ColumnOption = None,
    word: WordOption = None,
    dates: DatesOption = None,
    as_json: JsonOption = False,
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
    subjects: list[Analyzer | Path] = [*analyzers, *(predictions or ())]
    if output:
        from lesionkit.evaluate.write import claim_folder, write_evaluations  # It loads matplotlib.

        claim_folder(output, len(subjects))
    found = evaluate_each(
        data,
        subjects,
        split=split,
        only=only,
        by=by or (),
        skip_trained=skip_trained,
        corrections=corrections,
        hints=hints_from(column, word, dates),
        progress=with_progress,
    )
    if as_json:
        print(json.dumps(to_json(found)))
    else:
        say(evaluation_lines(found))
    if output:
        write_evaluations(found, output)
        say([] if as_json else [f"A row an image and the plots are in {output}."])
    raise Exit(1 if any(one.summary.misses["errors"] for one in found) else 0)
