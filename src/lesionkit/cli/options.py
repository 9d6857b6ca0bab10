"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

MethodOption = Annotated[str, Option("--method", metavar="NAME", help="One of `lesionkit methods`.")]
SegmenterOption = Annotated[
    Path | None, Option("--segmenter", metavar="FILE", help="Your own outline model, from `lesionkit train`.")
]
ClassifierOption = Annotated[
    Path | None,
    Option("--classifier", metavar="FILE", help="Your own diagnosis model, from `train` or `calibrate`."),
]
JsonOption = Annotated[bool, Option("--json", help="Print JSON in place of the summary.")]
