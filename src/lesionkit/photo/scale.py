"""How many millimetres of skin one pixel covers, and how that is known."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from lesionkit.errors import InputError
from lesionkit.files.fields import About

SOURCES = ("given", "table", "dicom", "ruler", "camera", "photo")
_AGREEMENT = 0.1
_POSSIBLE_MM = (1e-9, 1e9)  # a pixel's width
_PLAUSIBLE_MM = (0.3, 200.0)  # a lesion's diameter


@dataclass(frozen=True)
class Scale:
    """The millimetres of skin that one pixel covers, and how that is known."""

    mm_per_pixel: Annotated[float, About("The skin that one pixel covers.", "mm", 0)]
    source: Annotated[str, About("Where the scale came from.", choices=SOURCES, column="scale_source")] = (
        "given"
    )

    def __post_init__(self) -> None:
        _require_positive("The scale in mm per pixel", self.mm_per_pixel)
        if not _POSSIBLE_MM[0] <= self.mm_per_pixel <= _POSSIBLE_MM[1]:
            raise InputError(f"No photo has {self.mm_per_pixel:g} mm per pixel. A scale is such as 0.02.")
        if self.source not in SOURCES:
            raise InputError(f"A scale's source is one of {', '.join(SOURCES)}, not {self.source!r}.")

    @classmethod
    def from_ruler(cls, p: Sequence[float], q: Sequence[float], length_mm: float) -> Scale:
        """From two points of the photo that lie `length_mm` apart."""
        length_px = math.dist(p, q)
        _require_positive("The length on the ruler", length_mm)
        _require_positive("The distance between the ruler's two points", length_px)
        return cls(length_mm / length_px, "ruler")

    @classmethod
    def from_camera(
        cls, focal_length_mm: float, distance_mm: float, sensor_width_mm: float, width_px: int
    ) -> Scale:
        """From a thin lens `distance_mm` from the skin, whose sensor's long side spans `width_px`."""
        _require_positive("The focal length", focal_length_mm)
        _require_positive("The sensor's width", sensor_width_mm)
        _require_positive(
            "The distance from lens to skin, less the focal length,", distance_mm - focal_length_mm
        )
        magnification = focal_length_mm / (distance_mm - focal_length_mm)
        return cls(sensor_width_mm / magnification / width_px, "camera")


@dataclass(frozen=True)
class Ruler:
    """A ruler that a photo shows."""

    mm_per_pixel: Annotated[float, About("The scale that it gives.", "mm", 0)]
    spacing_mm: Annotated[float, About("From one of its ticks to the next.", "mm", 0)]
    sure: Annotated[bool, About("False where that spacing is only the likeliest. It then gives no scale.")]
    ticks: Annotated[tuple[tuple[float, ...], ...], About("Each tick that was used: x0, y0, x1, y1.", "px")]

    @property
    def scale(self) -> Scale | None:
        return Scale(self.mm_per_pixel, "photo") if self.sure else None

    def contradicts(self, scale: Scale | None) -> bool:
        return (
            self.sure and scale is not None and abs(scale.mm_per_pixel / self.mm_per_pixel - 1) > _AGREEMENT
        )


def given_scale(mm_per_pixel: float | None, ruler: Sequence[float] | None) -> Scale | None:
    """From a figure, or from a ruler's two points and the millimetres between them."""
    if ruler is None:
        return None if mm_per_pixel is None else Scale(mm_per_pixel)
    if mm_per_pixel is not None:
        raise InputError("Give one source of scale, not both millimetres per pixel and a ruler.")
    return Scale.from_ruler(ruler[:2], ruler[2:4], ruler[4])


def is_implausible(diameter_mm: float | None) -> bool:
    """Whether a scale was likely given in micrometres, or as pixels per millimetre."""
    return diameter_mm is not None and not _PLAUSIBLE_MM[0] <= diameter_mm <= _PLAUSIBLE_MM[1]


def _require_positive(what: str, value: float) -> None:
    if not 0 < value < math.inf:
        raise InputError(f"{what} must be a number above zero, not {value:g}.")
