"""`lesionkit calibrate`"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from lesionkit.cli.batches import say
from lesionkit.cli.options import ClassifierOption
from lesionkit.cli.progress import with_progress
from lesionkit.cli.tables import ColumnOption, DatesOption, WordOption, hints_from


def calibrate(
    data: Annotated[Path, Argument(help="Photos with a table of their diagnoses.")],
    output: Annotated[Path, Option("-o", "--output", metavar="MODEL", help="The .onnx file to write.")],
    split: Annotated[
        Literal["train", "validation", "test"] | None, Option(help="By default, all but the test split.")
    ] = None,
    sensitivity: Annotated[float, Option(metavar="S", help="The share of melanomas to flag.")] = 0.95,
    prevalence: Annotated[
        float | None,
        Option(
            metavar="P",
            help="The share of melanomas among all the lesions that you will analyse, if DATA's differs.",
        ),
    ] = None,
    kind: Annotated[Literal["dermoscopic", "camera"] | None, Option(help="What the photos are.")] = None,
    classifier: ClassifierOption = None,
    column: ColumnOption = None,
    word: WordOption = None,
    dates: DatesOption = None,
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
        hints=hints_from(column, word, dates),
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
