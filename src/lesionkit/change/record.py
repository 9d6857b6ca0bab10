"""The JSON of a comparison."""

from typing import Annotated, Literal

import numpy as np

from lesionkit.analysis.result import Result
from lesionkit.change.differences import Change
from lesionkit.change.pigment import Patch
from lesionkit.change.step import COMPARE_WARNINGS
from lesionkit.files.fields import About

_CHANGES = ("grew", "shrank", "shape", "pigment")
_AS_ROWS = list[list[float]], np.ndarray.tolist


class ComparisonRecord:
    """The change in one lesion between two visits."""

    format_version: Annotated[int, About("Rises when a field changes its meaning.")]
    grew: Annotated[bool | None, About("Whether it widened beyond `margin`. Null where that is not known.")]
    changed: Annotated[bool | None, About("True with any of `changes`, and otherwise as `grew` is.")]
    changes: Annotated[dict[str, str], About("What was found.", choices=_CHANGES, json=(list[str], list))]
    suspicious: Annotated[bool | None, About("True if either photo is, and otherwise as the later one is.")]
    message: Annotated[str, About("The verdict, in words.")]
    warnings: Annotated[tuple[str, ...], About("What weakens the verdict.", choices=COMPARE_WARNINGS)]
    margin: Annotated[float, About("The share by which it must widen to count as grown.", "", 0)]
    same_lesion: Annotated[bool | None, About("Whether the photos seem to show one lesion.")]
    relative_scale: Annotated[float | None, About("The later photo's magnification over the earlier's.")]
    scale_source: Annotated[Literal["scales", "skin"] | None, About("Where `relative_scale` comes from.")]
    change: Annotated[Change | None, About("Null unless both photos have an outline.")]
    patches: Annotated[tuple[Patch, ...], About("Where there is new or darker pigment.")]
    transform: Annotated[
        np.ndarray | None, About("2 × 3: from the earlier photo's coordinates to the later's.", json=_AS_ROWS)
    ]
    before: Annotated[Result, About("The earlier photo.")]
    after: Annotated[Result, About("The later photo.")]
