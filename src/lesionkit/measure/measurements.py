"""All the ABCD measurements of one lesion."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from lesionkit.files.fields import About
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
_EACH_COLOUR = dict.fromkeys(COLOURS, "")

Point = tuple[float, float]
Line = tuple[Point, ...]


@dataclass(frozen=True)
class Measurements:
    """None is unknown. With `cut_off`, sizes are lower bounds and the scores cover the visible part only."""

    area_px: Annotated[float, About("The area within the outline.", "px²", 0)]
    diameter_px: Annotated[float, About("The largest distance between two points of the border.", "px", 0)]
    perimeter_px: Annotated[float, About("The border's length, smoothed over 3% of the diameter.", "px", 0)]
    area_mm2: Annotated[float | None, About("The area, given a scale.", "mm²", 0)]
    diameter_mm: Annotated[float | None, About("The diameter, given a scale.", "mm", 0)]
    perimeter_mm: Annotated[float | None, About("The perimeter, given a scale.", "mm", 0)]
    wider_than_6mm: Annotated[
        bool | None, About("The clinical rule's D. Unknown if a cut-off lesion shows 6 mm or less.")
    ]
    cut_off: Annotated[
        bool, About("The field's edge cuts the lesion: sizes are lower bounds, and scores are partial.")
    ]
    asymmetry: Annotated[
        int, About("How many of the best two perpendicular axes are asymmetric in shape or colour.", "", 0, 2)
    ]
    shape_asymmetry: Annotated[
        float, About("One minus the shape's overlap with its mirror image, over its best two axes.", "", 0, 1)
    ]
    color_asymmetry: Annotated[float, About("The same as `shape_asymmetry`, for the pigment.", "", 0, 1)]
    radial_asymmetry: Annotated[float, About("The differences of opposite radii, over their sums.", "", 0, 1)]
    border: Annotated[int, About("The border's visible eighths with an abrupt pigment edge.", "", 0, 8)]
    compactness: Annotated[float, About("4π × area / perimeter². A circle has 1.", "", 0, 1)]
    radial_irregularity: Annotated[float, About("The radius's standard deviation over its mean.", "", 0)]
    colors: Annotated[
        tuple[str, ...] | None, About("Those present. Unknown in greyscale.", choices=tuple(COLOURS))
    ]
    color_shares: Annotated[
        dict[str, float] | None,
        About("Each colour's share of the lesion.", "", 0, 1, column="share_{}", parts=_EACH_COLOUR),
    ]
    stolz_abc: Annotated[
        float | None,
        About("1.3 × `asymmetry` + 0.1 × `border` + 0.5 × the count of `colors`. No total.", "", 0.5, 6.4),
    ]
    structures: Annotated[int | None, About("The count of dermoscopic structures that you gave.", "", 1, 5)]
    stolz_score: Annotated[float | None, About("`stolz_abc` + 0.5 × `structures`.", "", 1, 8.9)]
    centre: Annotated[Point, About("The centroid's x and y.", "px", column=None)]
    diameter_ends: Annotated[Line, About("The diameter's two ends.", "px", column=None)]
    axes: Annotated[tuple[Line, ...], About("The two axes through the centre.", "px", column=None)]
    asymmetric_axes: Annotated[tuple[bool, ...], About("Which of `axes` are asymmetric.", column=None)]
    eighths: Annotated[tuple[Line, ...], About("Eight stretches of the border.", "px", column=None)]
    abrupt_eighths: Annotated[
        tuple[bool | None, ...], About("Which of `eighths` are abrupt; null if out of view.", column=None)
    ]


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
