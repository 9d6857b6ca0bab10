"""`lesionkit classifiers`"""

import json
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from lesionkit.cli.batches import say
from lesionkit.cli.options import JsonOption
from lesionkit.cli.progress import with_progress
from lesionkit.cli.tables import ColumnOption, DatesOption, WordOption, hints_from


def classifiers(
    data: Annotated[Path, Argument(help="A data set with diagnoses.")],
    train: Annotated[
        Path | None, Option(metavar="DATA", help="Fit on this data set, not on DATA's training split.")
    ] = None,
    split: Annotated[
        Literal["validation", "test", "all"] | None,
        Option(help="The split to score; by default the test split."),
    ] = None,
    column: ColumnOption = None,
    word: WordOption = None,
    dates: DatesOption = None,
    as_json: JsonOption = False,
) -> None:
    """Compare trees, SVMs and kNNs on the ABCD and texture features with the two networks."""
    from lesionkit.evaluate.classifiers import compare_classifiers

    comparison = compare_classifiers(
        data, train=train, split=split, hints=hints_from(column, word, dates), progress=with_progress
    )
    if as_json:
        print(json.dumps(comparison.to_dict()))
    else:
        say(comparison.lines())
