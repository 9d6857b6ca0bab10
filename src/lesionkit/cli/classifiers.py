"""`lesionkit classifiers`"""

import json
from pathlib import Path
from typing import Literal

import click

from lesionkit.cli.batches import say
from lesionkit.cli.options import PATH, json_option
from lesionkit.cli.progress import with_progress
from lesionkit.cli.tables import table_options
from lesionkit.datasets.hints import Hints


@click.command
@click.argument("data", type=PATH, help="A data set with diagnoses.")
@click.option(
    "--train", type=PATH, metavar="DATA", help="Fit on this data set, not on DATA's training split."
)
@click.option(
    "--split",
    type=click.Choice(["validation", "test", "all"]),
    help="The split to score; by default the test split.",
)
@table_options
@json_option
def classifiers(
    data: Path,
    train: Path | None,
    split: Literal["validation", "test", "all"] | None,
    hints: Hints,
    as_json: bool,
) -> None:
    """Compare trees, SVMs and kNNs on the ABCD and texture features with the two networks."""
    from lesionkit.evaluate.classifiers import compare_classifiers

    comparison = compare_classifiers(data, train=train, split=split, hints=hints, progress=with_progress)
    if as_json:
        print(json.dumps(comparison.to_dict()))
    else:
        say(comparison.lines())
