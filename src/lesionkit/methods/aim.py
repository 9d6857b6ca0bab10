"""Outlining the lesion that the user points at or draws a box round, with any method."""

from collections.abc import Sequence

import cv2
import numpy as np

from lesionkit.analysis.method import Found, Method, Point, Target
from lesionkit.errors import InputError
from lesionkit.photo.geometry import Box
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import Photo
from lesionkit.photo.window import window

_POINT_VIEWS = (1.0, 0.6, 0.35, 0.2)  # shares of the field, closing in on the point
_BOX_MARGINS = (0.5, 1.2, 3.0)
_NEAR = 0.02  # of the field's long side: how far a click may miss


def checked_aim(
    photo: Photo, xy: Sequence[float] | None, corners: Sequence[float] | None
) -> tuple[Point | None, Box | None]:
    point = None if xy is None else (float(xy[0]), float(xy[1]))
    box = None if corners is None else Box(*map(float, corners))
    size = f"the photo of {photo.size[0]} × {photo.size[1]} pixels"
    if point and box:
        raise InputError("Give a point or a box, not both.")
    if point and not photo.field.contains(point):
        raise InputError(f"The point {point[0]:g},{point[1]:g} lies outside {size}.")
    if box and not (box.width > 0 and box.height > 0 and box.clipped(photo.field).area > 0):
        raise InputError(f"The box must run from a top left to a bottom right corner within {size}.")
    return point, box


def outline_aimed(method: Method, photo: Photo, point: Point | None, box: Box | None) -> Found:
    """Try one framing after another until the method outlines a whole lesion at the aim.

    An outline somewhere else is never returned, nor one that the framing itself cut.
    """
    field = photo.field
    if box:
        box = box.clipped(field)
        point, reach = box.centre, min(box.width, box.height) / 2
        regions = [box.grown(margin).clipped(field) for margin in _BOX_MARGINS] + [field]
    elif point:
        reach = _NEAR * max(field.width, field.height)
        regions = [window(point, share * field.width, share * field.height, field) for share in _POINT_VIEWS]
    else:
        return method.outline(photo, Target(field))
    for region in dict.fromkeys(regions):
        found = method.outline(photo, Target(region, point))
        if (
            found.outline
            and _distance(found.outline, point) <= reach
            and not cut_by(region, found.outline, field)
        ):
            return found
    return Found(None)


def cut_by(region: Box, outline: Outline, field: Box) -> bool:
    """Whether the outline reaches an edge of `region` that is not also an edge of the field."""
    gaps = np.abs(np.subtract(outline.box, region)) <= 0.005 * max(region.width, region.height)
    return bool((gaps & ~np.isclose(region, field)).any())


def _distance(outline: Outline, point: Point) -> float:
    return -cv2.pointPolygonTest(outline.points.astype(np.float32), point, measureDist=True)
