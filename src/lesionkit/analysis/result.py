"""Everything that lesionkit concludes about one photo."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from lesionkit.diagnose.diagnosis import DIAGNOSES, Diagnosis
from lesionkit.errors import InputError
from lesionkit.measure.measurements import Measurements
from lesionkit.photo.geometry import Box, Mask, Size
from lesionkit.photo.outline import Outline
from lesionkit.photo.scale import Scale

FORMAT = 1

Status = Literal["ok", "no_lesion", "unsuitable", "error"]

NONE_FOUND = "No lesion: none found; this does not exclude one."
NONE_THERE = "No lesion where you pointed: none found; this does not exclude one."

WARNINGS = {
    "not_dermoscopic": "This does not look like a dermoscopic photo, the only kind that the probabilities "
    "were validated for, so they are withheld.",
    "no_clear_lesion": "The photo looks like plain skin, so the probabilities are withheld. "
    "A closer photo of the lesion may help.",
    "poor_quality": "The photo is too blurred or too small to read, so the probabilities are withheld.",
    "greyscale": "The photo has no colour, so colours and probabilities are withheld.",
    "cut_off": "The lesion reaches the edge of the photo. Its size is a lower bound.",
    "several_lesions": "There seems to be more than one lesion. Only the outlined one was assessed; "
    "point at another to assess it.",
    "not_detected": "The detector found no lesion. The method `default` misses fewer: try it.",
    "blur": "The photo is blurred, which makes every figure less reliable.",
    "glare": "Glare hides part of the lesion, which makes every figure less reliable.",
    "low_resolution": "The lesion spans few pixels, which hides its fine structure: a melanoma is more "
    "easily missed. Use the camera's own file, or a closer photo.",
    "implausible_scale": "At this scale the lesion is smaller or larger than a lesion can be. "
    "Check that the scale is in millimetres per pixel, such as 0.02.",
    "rough_classifier": "Do not rely on these probabilities: they were calibrated on too few melanomas.",
}
WITHHOLDING = frozenset({"not_dermoscopic", "no_clear_lesion", "poor_quality", "greyscale"})
"""With any of these warnings, the probabilities and `suspicious` are all withheld."""

COLUMNS = (
    *("status", "message", "warnings", "melanoma_probability", "suspicious"),
    *(f"p_{name}" for name in DIAGNOSES),
    *("outline_confidence", *Measurements.COLUMNS),
    *("mm_per_pixel", "scale_source", "width_px", "height_px", "method"),
)


@dataclass(frozen=True)
class Result:
    """Whatever is unknown or withheld is None. Coordinates are pixels of the upright photo of `size`.

    `box` is the detector's box, for the methods that have one.
    """

    status: Status
    message: str = ""
    warnings: tuple[str, ...] = ()
    method: str = "default"
    size: Size | None = None
    scale: Scale | None = None
    outline: Outline | None = None
    outline_confidence: float | None = None
    box: Box | None = None
    measurements: Measurements | None = None
    texture: dict[str, float] | None = None
    diagnosis: Diagnosis | None = None

    @cached_property
    def mask(self) -> Mask | None:
        """True on the lesion, at the photo's own size. All false without an outline; None after an error."""
        if self.outline:
            return self.outline.mask()
        return np.zeros(self.size[::-1], bool) if self.size else None

    def to_dict(self) -> dict[str, Any]:
        """The JSON of the command and of the API."""
        return {
            "format_version": FORMAT,
            "status": self.status,
            "message": self.message,
            "warnings": list(self.warnings),
            "method": self.method,
            "size": self.size and list(self.size),
            "scale": self.scale and asdict(self.scale),
            "outline": self.outline and self.outline.points.tolist(),
            "outline_confidence": self.outline_confidence,
            "box": self.box and list(self.box),
            "measurements": self.measurements and self.measurements.to_dict(),
            "texture": self.texture,
            "diagnosis": self.diagnosis and asdict(self.diagnosis),
        }

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Result:
        if values["format_version"] > FORMAT:
            raise InputError("This result was written by a newer lesionkit.")
        size = values["size"] and tuple(values["size"])
        return cls(
            status=values["status"],
            message=values["message"],
            warnings=tuple(values["warnings"]),
            method=values["method"],
            size=size,
            scale=values["scale"] and Scale(**values["scale"]),
            outline=values["outline"] and Outline(values["outline"], size),
            outline_confidence=values["outline_confidence"],
            box=values["box"] and Box(*values["box"]),
            measurements=values["measurements"] and Measurements.from_dict(values["measurements"]),
            texture=values["texture"],
            diagnosis=values["diagnosis"] and Diagnosis(**values["diagnosis"]),
        )

    def to_row(self) -> dict[str, Any]:
        """A value or None for each of `COLUMNS`, then the texture features if there are any."""
        row: dict[str, Any] = dict.fromkeys(COLUMNS)
        row.update(status=self.status, message=self.message, warnings=";".join(self.warnings))
        row.update(method=self.method, outline_confidence=self.outline_confidence)
        if self.size:
            row.update(width_px=self.size[0], height_px=self.size[1])
        if self.scale:
            row.update(mm_per_pixel=self.scale.mm_per_pixel, scale_source=self.scale.source)
        if self.measurements:
            row.update(self.measurements.to_row())
        if diagnosis := self.diagnosis:
            row.update(melanoma_probability=diagnosis.melanoma_probability, suspicious=diagnosis.suspicious)
            row.update({f"p_{name}": value for name, value in (diagnosis.probabilities or {}).items()})
        return row | (self.texture or {})
