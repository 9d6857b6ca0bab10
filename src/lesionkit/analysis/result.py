"""Everything that lesionkit concludes about one photo."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from typing import Annotated, Any, Literal

import numpy as np

from lesionkit.diagnose.diagnosis import Diagnosis
from lesionkit.diagnose.network import crop_box
from lesionkit.errors import InputError
from lesionkit.files.fields import About, columns_of, from_json, to_json, to_row
from lesionkit.measure.measurements import Measurements
from lesionkit.models.card import PhotoKind
from lesionkit.photo.geometry import Box, Mask, Pixels, Size
from lesionkit.photo.grid import Grid
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import Photo
from lesionkit.photo.scale import Ruler, Scale

FORMAT = 1

Status = Literal["ok", "no_lesion", "unsuitable", "error"]

NONE_FOUND = "No lesion: none found; this does not exclude one."
NONE_THERE = "No lesion where you pointed: none found; this does not exclude one."

WARNINGS = {
    "not_dermoscopic": "This is not a dermoscopic photo, the only kind that this classifier serves, "
    "so the probabilities are withheld.",
    "unfamiliar": "This is unlike what the model has learned from, so the probabilities are withheld.",
    "doubtful_outline": "The outline may well not be the lesion's, so the probabilities are withheld.",
    "no_clear_lesion": "The photo looks like plain skin, so the probabilities are withheld.",
    "poor_quality": "The photo is too poor for a safe answer, so the probabilities are withheld.",
    "greyscale": "The photo has no colour, so colours and probabilities are withheld.",
    "cut_off": "The lesion reaches the edge of the photo. Its size is a lower bound.",
    "several_lesions": "There seems to be more than one lesion. Only the outlined one was assessed; "
    "point at another to assess it.",
    "not_detected": "The detector found no lesion. The method `default` misses fewer: try it.",
    "blur": "The photo is blurred, which makes every figure less reliable.",
    "ink": "There seems to be pen ink on or beside the lesion, which can raise a false alarm.",
    "glare": "Glare hides part of the lesion, which makes every figure less reliable.",
    "low_resolution": "The lesion is under 48 pixels across, which hides its fine structure: a melanoma is "
    "more easily missed. Use the camera's own file, or a closer photo.",
    "implausible_scale": "At this scale the lesion is under 0.3 mm or over 200 mm across. "
    "Check that the scale is in millimetres per pixel, such as 0.02.",
    "ruler_disagrees": "The scale that was given, and is used, differs by more than 10% from the ruler in "
    "the photo. Check it.",
    "foreign_classifier": "This model is from elsewhere, and its probabilities are not calibrated.",
    "rough_classifier": "Do not rely on these probabilities: they were calibrated on too few melanomas, "
    "from under 20 patients.",
}

LARGEST_CROP_PX = 1024

_AS_POINTS = list[tuple[float, float]], lambda outline: outline.points.tolist()


@dataclass(frozen=True)
class Result:
    """All that lesionkit concludes about one photo. Whatever is unknown or withheld is None."""

    format_version: Annotated[int, About("Rises when a field changes its meaning.", column=None)] = field(
        default=FORMAT, kw_only=True, repr=False
    )
    status: Annotated[
        Status, About("`no_lesion` does not exclude one. `unsuitable`: not skin, or too poor to read.")
    ]
    message: Annotated[str, About("Why the status is not `ok`.")] = ""
    warnings: Annotated[tuple[str, ...], About("What makes the figures less reliable.", "codes")] = ()
    advice: Annotated[str | None, About("What would make a withheld photo answerable.")] = None
    photo_kind: Annotated[PhotoKind | None, About("`camera` is a close-up without a dermatoscope.")] = None
    diagnosis: Annotated[Diagnosis | None, About("Null whenever the probabilities are withheld.")] = None
    outline_confidence: Annotated[
        float | None, About("The Jaccard to expect of the outline. Unknown for your own.", "", 0, 1)
    ] = None
    measurements: Annotated[Measurements | None, About("Null without an outline, or from `segment`.")] = None
    scale: Annotated[Scale | None, About("Without it, all that is in millimetres is null.")] = None
    ruler: Annotated[Ruler | None, About("The ruler that the photo shows, if any.", column=None)] = None
    method: Annotated[str, About("The method's name.")] = "default"
    size: Annotated[
        Size | None,
        About("The upright photo's size.", "px", column="{}_px", parts={"width": "", "height": ""}),
    ] = None
    outline: Annotated[
        Outline | None, About("One polygon, as [x, y] points.", "px", column=None, json=_AS_POINTS)
    ] = None
    box: Annotated[Box | None, About("A detector's x0, y0, x1, y1, if any.", "px", column=None)] = None
    texture: Annotated[dict[str, float] | None, About("The texture features, if asked for.", column=None)] = (
        None
    )
    outline_map: Annotated[Grid | None, About("The outline network's, from 0 to 255.", only_stored=True)] = (
        field(default=None, compare=False, repr=False)
    )
    reread: Callable[[], Photo | None] | None = field(default=None, compare=False, repr=False)
    """Gives the photo again, for the pictures."""

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"reread": None}

    @property
    def probability_map(self) -> np.ndarray | None:
        """Each pixel's probability of being lesion, at the photo's size, if a network drew the outline."""
        if not (self.outline_map and self.size):
            return None
        return self.outline_map.over(Box(0, 0, *self.size), self.size) / np.float32(255)

    @property
    def evidence_map(self) -> np.ndarray | None:
        """At the photo's size: above zero where a part raised the malignant probability."""
        grid = self.diagnosis.evidence if self.diagnosis else None
        return grid.over(Box(0, 0, *self.size), self.size) if grid and self.size else None

    @property
    def crop(self) -> Pixels | None:
        """The square round the lesion that the diagnosis looks at, in RGB."""
        if not self.outline:
            return None
        if not (photo := self.photo()):
            raise InputError("This result no longer has its photo. Analyse the photo again for its crop.")
        return lesion_crop(photo, self.outline)

    @property
    def embedding(self) -> np.ndarray | None:
        """The diagnosis network's description of the lesion, wherever it gave probabilities."""
        return self.diagnosis.embedding if self.diagnosis else None

    def photo(self) -> Photo | None:
        """Read again from what was analysed. None once that is gone, as after `from_dict`."""
        photo = self.reread() if self.reread else None
        return photo if photo and photo.size == self.size else None

    def _repr_html_(self) -> str:
        # A notebook asks the result itself, though the report lies downstream.
        return import_module("lesionkit.report.notebook").notebook_html(self)

    @cached_property
    def mask(self) -> Mask | None:
        """True on the lesion, at the photo's own size. All false without an outline; None after an error."""
        if self.outline:
            return self.outline.mask()
        return np.zeros(self.size[::-1], bool) if self.size else None

    def to_dict(self, *, arrays: bool = False) -> dict[str, Any]:
        """The JSON of the command and of the API. `arrays` adds the fields that are only stored."""
        return to_json(self, arrays=arrays)

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Result:
        if values["format_version"] > FORMAT:
            raise InputError("This result was written by a newer lesionkit.")
        outline = values["outline"] and Outline(values["outline"], values["size"])
        return from_json(cls, values | {"format_version": FORMAT, "outline": outline})

    def to_row(self) -> dict[str, Any]:
        """A value or None for each of `COLUMNS`, then the texture features if there are any."""
        return to_row(self) | (self.texture or {})


COLUMNS = columns_of(Result)


def lesion_crop(photo: Photo, outline: Outline) -> Pixels:
    """At the photo's own resolution, up to `LARGEST_CROP_PX`."""
    box = crop_box(outline.box, photo.field)
    return photo.view(min(round(max(box.width, box.height)), LARGEST_CROP_PX), box).pixels
