"""`lesionkit calibrate`"""

from pathlib import Path
from typing import Literal

import click

from lesionkit.cli.batches import say
from lesionkit.cli.options import PATH, classifier_option
from lesionkit.cli.progress import with_progress
from lesionkit.cli.tables import table_options
from lesionkit.datasets.hints import Hints


@click.command
@click.argument("data", type=PATH, help="Photos with a table of their diagnoses.")
@click.option("-o", "--output", type=PATH, required=True, metavar="MODEL", help="The .onnx file to write.")
@click.option(
    "--split", type=click.Choice(["train", "validation", "test"]), help="By default, all but the test split."
)
@click.option("--sensitivity", type=float, default=0.95, metavar="S", help="The share of melanomas to flag.")
@click.option(
    "--prevalence",
    type=float,
    metavar="P",
    help="The share of melanomas among all the lesions that you will analyse, if DATA's differs.",
)
@click.option("--kind", type=click.Choice(["dermoscopic", "camera"]), help="What the photos are.")
@classifier_option
@table_options
def calibrate(
    data: Path,
    output: Path,
    split: Literal["train", "validation", "test"] | None,
    sensitivity: float,
    prevalence: float | None,
    kind: Literal["dermoscopic", "camera"] | None,
    classifier: Path | None,
    hints: Hints,
) -> None:
    """Refit the probabilities, the last layer and the threshold for `suspicious` on your own cases."""
    from lesionkit.analysis.analyzer import Analyzer
    from lesionkit.evaluate import calibrate as library
    from lesionkit.evaluate.plots import flagged_against_cleared, png
    from lesionkit.evaluate.text import calibration_lines
    from lesionkit.files.atomic import write_atomically

    done = library.calibrate(
        data,
        output,
        Analyzer(classifier=classifier),
        split=split,
        sensitivity=sensitivity,
        prevalence=prevalence,
        kind=kind,
        hints=hints,
        progress=with_progress,
    )
    picture = output.with_name(f"{output.name}.png")
    write_atomically(
        picture, png(flagged_against_cleared({k: one.tradeoff for k, one in done.kinds.items()}))
    )
    say(
        [
            *calibration_lines(done),
            f"Wrote {output}, and its curve in {picture}. Use it with --classifier {output}.",
        ]
    )
