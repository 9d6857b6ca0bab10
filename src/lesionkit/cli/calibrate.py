"""`lesionkit calibrate`"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from lesionkit.cli.batches import say
from lesionkit.cli.options import ClassifierOption
from lesionkit.cli.progress import with_progress


def calibrate(
    data: Annotated[Path, Argument(help="Photos with a table of their diagnoses.")],
    output: Annotated[Path, Option("-o", "--output", metavar="MODEL", help="The .onnx file to write.")],
    split: Annotated[
        Literal["train", "validation", "test"] | None, Option(help="By default, all but the test split.")
    ] = None,
    classifier: ClassifierOption = None,
) -> None:
    """Refit the probabilities and the threshold for `suspicious` on your own cases."""
    from lesionkit.analysis.analyzer import Analyzer
    from lesionkit.evaluate import calibrate as library
    from lesionkit.evaluate.text import side_by_side

    done = library.calibrate(
        data, output, Analyzer(classifier=classifier), split=split, progress=with_progress
    )
    table = side_by_side([("before", done.before), ("after, cross-validated", done.after)])
    say([*table, "", *done.notes, f"Wrote {output}. Use it with --classifier {output}."])
