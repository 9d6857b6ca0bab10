"""All the ABCD measurements of one lesion. docs/columns.md gives each one's unit and range."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from lesionkit.measure.asymmetry import about_best_pair, mirror_mismatch
from lesionkit.measure.border import abrupt_eighths, border_in_view, compactness, radial_irregularity
from lesionkit.measure.colour import COLOURS, colour_shares, present_colours
from lesionkit.measure.crop import balanced_crop
from lesionkit.measure.size import centroid, diameter_ends, perimeter, smooth_border
from lesionkit.measure.stolz import check_structures, stolz_abc, stolz_score
from lesionkit.photo.geometry import Box, Points
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import Photo, View

# The crop is this many pixels wide and this many diameters, so a diameter is always 128 of its pixels.
WORKING_SIZE, WORKING_DIAMETERS = 192, 1.5
CLINICAL_DIAMETER_MM = 6.0

Point = tuple[float, float]
Line = tuple[Point, ...]


@dataclass(frozen=True)
class Measurements:
    """None is unknown. With `cut_off`, sizes are lower bounds and the scores cover the visible part only."""

    area_px: float
    diameter_px: float
    perimeter_px: float
    area_mm2: float | None
    diameter_mm: float | None
    perimeter_mm: float | None
    wider_than_6mm: bool | None
    cut_off: bool
    asymmetry: int
    shape_asymmetry: float
    color_asymmetry: float
    radial_asymmetry: float
    border: int
    compactness: float
    radial_irregularity: float
    colors: tuple[str, ...] | None
    color_shares: dict[str, float] | None
    stolz_abc: float | None
    structures: int | None
    stolz_score: float | None
    # For drawing, in the photo's coordinates.
    centre: Point
    diameter_ends: Line
    axes: tuple[Line, ...]  # two lines through the centre
    asymmetric_axes: tuple[bool, ...]
    eighths: tuple[Line, ...]  # eight stretches of the border
    abrupt_eighths: tuple[bool | None, ...]  # None where the stretch is out of view

    COLUMNS: ClassVar[tuple[str, ...]] = (
        *("area_px", "diameter_px", "perimeter_px", "area_mm2", "diameter_mm", "perimeter_mm"),
        *("wider_than_6mm", "cut_off"),
        *("asymmetry", "shape_asymmetry", "color_asymmetry", "radial_asymmetry"),
        *("border", "compactness", "radial_irregularity"),
        *("colors", *(f"share_{name}" for name in COLOURS)),
        *("stolz_abc", "structures", "stolz_score"),
    )

    def to_dict(self) -> dict[str, Any]:
        return {name: _nested(value, list) for name, value in vars(self).items()}

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Measurements:
        return cls(**{name: _nested(value, tuple) for name, value in values.items()})

    def to_row(self) -> dict[str, Any]:
        """One number, yes-or-no, text or None for each of COLUMNS."""
        values = vars(self) | {f"share_{name}": share for name, share in (self.color_shares or {}).items()}
        values["colors"] = None if self.colors is None else ";".join(self.colors)
        return {name: values.get(name) for name in self.COLUMNS}


def working_view(photo: Photo, outline: Outline) -> View:
    """The lesion and some skin around it, at one scale whatever the photo's resolution and framing."""
    side = WORKING_DIAMETERS * float(np.hypot(*np.subtract(*diameter_ends(outline.points))))
    x, y = outline.box.centre
    box = Box(x - side / 2, y - side / 2, x + side / 2, y + side / 2).clipped(photo.field)
    return photo.view(max(round(WORKING_SIZE * max(box.width, box.height) / side), 1), box)


def measure(
    view: View,
    outline: Outline,
    field: Box,
    mm_per_pixel: float | None,
    *,
    greyscale: bool,
    structures: int | None = None,
) -> Measurements:
    """Measure the outlined lesion on its `working_view`. `structures` is the D of Stolz's score, 1 to 5."""
    check_structures(structures)
    crop = balanced_crop(view, outline)
    ends, centre = diameter_ends(outline.points), centroid(outline.points)
    diameter_px = float(np.hypot(*np.subtract(*ends)))
    border = smooth_border(outline.points, diameter_px)
    perimeter_px = perimeter(border)
    cut_off = bool(outline.touches(field) or border_in_view(crop, border, diameter_px).mean() < 0.95)
    mismatch = mirror_mismatch(crop, centre, outline.points)
    directions, asymmetric = mismatch.best_axes()
    abrupt = abrupt_eighths(crop, border, diameter_px)
    shares = None if greyscale else colour_shares(crop.inner_lab)
    colours = None if shares is None else present_colours(shares)
    abc = None if colours is None else stolz_abc(sum(asymmetric), abrupt.count(True), len(colours))
    diameter_mm = _scaled(diameter_px, mm_per_pixel)
    wider = None if diameter_mm is None else diameter_mm > CLINICAL_DIAMETER_MM
    corners = _line(np.vstack([border[:: len(border) // 64], border[:1]]))
    return Measurements(
        area_px=round(outline.area_px, 2),
        diameter_px=round(diameter_px, 2),
        perimeter_px=round(perimeter_px, 2),
        area_mm2=_scaled(outline.area_px, mm_per_pixel, power=2),
        diameter_mm=diameter_mm,
        perimeter_mm=_scaled(perimeter_px, mm_per_pixel),
        wider_than_6mm=None if cut_off and not wider else wider,
        cut_off=cut_off,
        asymmetry=sum(asymmetric),
        shape_asymmetry=round(about_best_pair(mismatch.shape), 4),
        color_asymmetry=round(about_best_pair(mismatch.colour), 4),
        radial_asymmetry=round(mismatch.radial, 4),
        border=abrupt.count(True),
        compactness=round(compactness(border), 4),
        radial_irregularity=round(radial_irregularity(border, centre), 4),
        colors=colours,
        color_shares=None if shares is None else dict(zip(COLOURS, shares.round(4).tolist(), strict=True)),
        stolz_abc=abc,
        structures=structures,
        stolz_score=None if abc is None or structures is None else stolz_score(abc, structures),
        centre=_line(centre[None])[0],
        diameter_ends=_line(ends),
        axes=tuple(_axis(border, centre, direction) for direction in directions),
        asymmetric_axes=asymmetric,
        eighths=tuple(corners[start : start + 9] for start in range(0, 64, 8)),
        abrupt_eighths=tuple(abrupt),
    )


def _scaled(pixels: float, mm_per_pixel: float | None, power: int = 1) -> float | None:
    return None if mm_per_pixel is None else float(f"{pixels * mm_per_pixel**power:.6g}")


def _axis(border: Points, centre: Points, direction: Points) -> Line:
    along = (border - centre) @ direction
    return _line(centre + np.outer([along.min(), along.max()], direction))


def _line(points: Points) -> Line:
    return tuple((x, y) for x, y in points.astype(float).round(1).tolist())


def _nested(value: Any, kind: type) -> Any:
    return kind(_nested(item, kind) for item in value) if isinstance(value, list | tuple) else value
