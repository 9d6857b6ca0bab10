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
HairRemovalOption = Annotated[
    bool | None, Option("--hair-removal/--no-hair-removal", help="Paint out hair before outlining.")
]
TtaOption = Annotated[
    bool | None, Option("--tta/--no-tta", help="Average an outline network over four flips.")
]
CrfOption = Annotated[
    bool | None, Option("--crf/--no-crf", help="Refine an outline network's map with a CRF.")
]
ReadRulerOption = Annotated[
    bool, Option("--read-ruler/--no-read-ruler", help="Take the scale from a ruler in the photo.")
]
JsonOption = Annotated[bool, Option("--json", help="Print JSON in place of the summary.")]
