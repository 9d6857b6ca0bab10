"""A hand-drawn ring of points as an outline: inside the photo, and never crossing itself."""

from collections.abc import Sequence

import numpy as np

from lesionkit.errors import InputError
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import Photo

_GRID = 512
_AREA_TOLERANCE = 0.005
_LEAST_AREA_PX = 16


def drawn_outline(points: Sequence[Sequence[float]], photo: Photo) -> Outline:
    """The ring itself where it is sound; else the largest region that it encloses."""
    drawn = Outline(np.clip(points, photo.field[:2], photo.field[2:]), photo.size)
    box = drawn.box
    if box.area > 0:
        on_grid = Outline((drawn.points - box[:2]) * _GRID / (box.width, box.height), (_GRID, _GRID))
        enclosed = Outline.from_mask(on_grid.mask(), photo.size, box)
        if enclosed and enclosed.area_px >= _LEAST_AREA_PX:
            # A loop in the ring counts negatively or twice in the polygon's area, but once in the region's.
            return drawn if abs(drawn.area_px / enclosed.area_px - 1) < _AREA_TOLERANCE else enclosed
    raise InputError("The outline encloses next to nothing of the photo.")
