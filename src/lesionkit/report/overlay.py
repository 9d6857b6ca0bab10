"""The outline and the ABCD marks as SVG in the photo's coordinates, for the report and the page alike."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from lesionkit.analysis.result import Result
from lesionkit.measure.colour import SWATCHES, colour_map
from lesionkit.measure.crop import balanced_crop
from lesionkit.measure.measurements import Measurements
from lesionkit.photo.geometry import Box
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import View
from lesionkit.report.embed import labels_url, tint_url

# Colours that skin does not have. Dashes and widths differ too, for grey print and colour blindness.
STROKES = {
    "outline": ("#2bf0c0", 2, "none"),
    "diameter": ("#ffffff", 2, "none"),
    "symmetric axis": ("#7cc4ff", 1.5, "5 5"),
    "asymmetric axis": ("#ff7af0", 2, "none"),
    "abrupt edge": ("#ffd91a", 5, "none"),
    "tick": ("#3d8bff", 2, "none"),
}
LAYERS = {
    "outline": "Outline",
    "axes": "Axes",
    "border": "Border",
    "colours": "Colours",
    "diameter": "Diameter",
    "ticks": "Ticks",
    "evidence": "Evidence",
}
EVIDENCE_COLOUR = (0, 229, 255)
_EVIDENCE_RANGE = (1.0, 12.0)  # log-odds: from clear to the full tint. It is the same for every lesion.
_EVIDENCE_PX = 32
_TOLERANCE = 0.001  # of the lesion's width: the drawn outline's error, which no screen shows


def overlay_layers(result: Result, working: View | None) -> dict[str, str]:
    """The `LAYERS` that the result has, bottom first. `working` is the view that it was measured on."""
    if result.outline is None:
        return {}
    measurements, layers = result.measurements, {}
    if measurements and measurements.colors is not None and working:
        labels = colour_map(balanced_crop(working, result.outline))
        layers["colours"] = placed(labels_url(labels, list(SWATCHES.values())), working.box)
    if grid := result.diagnosis and result.diagnosis.evidence:
        opacity = np.interp(grid.over(grid.box, (_EVIDENCE_PX, _EVIDENCE_PX)), _EVIDENCE_RANGE, (0, 0.7))
        layers["evidence"] = placed(tint_url(opacity, EVIDENCE_COLOUR), grid.box)
    layers["outline"] = stroke("outline", _outline_path(result.outline))
    if measurements:
        layers |= _marks(measurements)
    if result.ruler:
        layers["ticks"] = stroke("tick", "".join(map(_path, np.reshape(result.ruler.ticks, (-1, 2, 2)))))
    return {name: f'<g class="{name}">{markup}</g>' for name, markup in layers.items()}


def placed(url: str, box: Box) -> str:
    return (
        f'<image x="{box.x0:.1f}" y="{box.y0:.1f}" width="{box.width:.1f}" height="{box.height:.1f}" '
        f'preserveAspectRatio="none" href="{url}"/>'
    )


def stroke(kind: str, path: str) -> str:
    """A line of constant width at any zoom, on a dark edge that keeps it clear on pale skin."""
    colour, width, dashes = STROKES[kind]
    line = (
        f'<path d="{path}" fill="none" vector-effect="non-scaling-stroke" stroke-linejoin="round" '
        f'stroke-dasharray="{dashes}"'
    )
    return (
        f'{line} stroke="#000" stroke-opacity=".45" stroke-width="{width + 1.5}"/>'
        f'{line} stroke="{colour}" stroke-width="{width}"/>'
    )


def _marks(measurements: Measurements) -> dict[str, str]:
    centre, ends = np.array(measurements.centre), np.array(measurements.diameter_ends)
    across = (ends[1] - ends[0])[::-1] * (0.03, -0.03)
    diameter = _path(ends) + "".join(_path([end - across, end + across]) for end in ends)
    axes = zip(measurements.axes, measurements.asymmetric_axes, strict=True)
    # The eighths stand a little outside the border, so that they hide neither the outline nor the edge.
    eighths = [centre + 1.07 * (np.array(eighth) - centre) for eighth in measurements.eighths]
    ticks = "".join(
        _path([centre + (eighth[0] - centre) / 1.07, centre + 1.03 * (eighth[0] - centre)])
        for eighth in eighths
    )
    abrupt = "".join(_path(eighths[i]) for i, flag in enumerate(measurements.abrupt_eighths) if flag)
    return {
        "axes": "".join(
            stroke("asymmetric axis" if odd else "symmetric axis", _path(axis)) for axis, odd in axes
        ),
        "border": stroke("abrupt edge", abrupt) + stroke("outline", ticks),
        "diameter": stroke("diameter", diameter),
    }


def _outline_path(outline: Outline) -> str:
    tolerance = _TOLERANCE * max(outline.box.width, outline.box.height)
    return _path(cv2.approxPolyDP(outline.points.astype(np.float32), tolerance, True).reshape(-1, 2)) + "z"


def _path(points: ArrayLike) -> str:
    return "M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in np.asarray(points).tolist())
