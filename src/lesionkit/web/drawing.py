"""A hand-drawn ring of points as an outline: inside the photo, in one piece, and large enough to measure."""

from collections.abc import Sequence

import numpy as np

from lesionkit.errors import InputError
from lesionkit.measure.size import perimeter
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import Photo

_LEAST_AREA_PX = 16
_MOST_LENGTH = 100  # in long sides of the photo; filling an outline takes memory in step with its length


def drawn_outline(points: Sequence[Sequence[float]], photo: Photo) -> Outline:
    ring = np.clip(points, photo.field[:2], photo.field[2:])
    if perimeter(ring) > _MOST_LENGTH * max(photo.size):
        raise InputError(f"The outline is more than {_MOST_LENGTH} times as long as the photo.")
    outline = Outline(ring, photo.size).in_one_piece()
    if outline is None or outline.area_px < _LEAST_AREA_PX:
        raise InputError("The outline encloses next to nothing of the photo.")
    return outline
