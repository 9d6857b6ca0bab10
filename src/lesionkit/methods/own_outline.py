"""A person's outline, in any of its forms, checked against the photo."""

import numpy as np
from numpy.typing import ArrayLike

from lesionkit.errors import InputError
from lesionkit.measure.size import perimeter
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import Photo

_LEAST_AREA_PX = 16
_MOST_LENGTH = 100  # in long sides of the photo; filling an outline takes memory in step with its length


type OwnOutline = Outline | ArrayLike


def own_outline(given: OwnOutline, photo: Photo) -> Outline:
    """From an outline, a ring of (x, y) points or a mask."""
    if not isinstance(given, Outline):
        values = np.asarray(given)
        if values.ndim != 2 or values.dtype.kind not in "buif":
            raise InputError("An outline is a result's outline, a list of (x, y) points, or a mask.")
        if values.shape[1] == 2:
            return drawn_outline(values, photo)
        if values.dtype != bool:
            raise InputError("A mask must be boolean, such as `mask > 127`.")
        if (traced := Outline.from_mask(values)) is None:
            raise InputError("The mask is empty.")
        given = traced
    if given.size != photo.size:
        sizes = *given.size, *photo.size
        raise InputError("The outline is for {} × {} pixels, but the photo has {} × {}.".format(*sizes))
    return given


def drawn_outline(points: ArrayLike, photo: Photo) -> Outline:
    """A ring of points made to lie inside the photo and in one piece, if it is large enough to measure."""
    ring = np.clip(Outline(np.asarray(points), photo.size).points, photo.field[:2], photo.field[2:])
    if perimeter(ring) > _MOST_LENGTH * max(photo.size):
        raise InputError(f"The outline is more than {_MOST_LENGTH} times as long as the photo.")
    outline = Outline(ring, photo.size).in_one_piece()
    if outline is None or outline.area_px < _LEAST_AREA_PX:
        raise InputError("The outline encloses next to nothing of the photo.")
    return outline
