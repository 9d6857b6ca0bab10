"""A file's pixels as they are stored, decoded no more finely than needed and resampled upright."""

import math
import threading
from collections.abc import Callable

from PIL import Image

from lesionkit.photo.geometry import Box, Size

# For each EXIF orientation, what makes the stored picture upright:
# Pillow's operation, and the same as (swap the axes, then mirror x, mirror y).
_UPRIGHT: dict[int, tuple[Image.Transpose | None, tuple[bool, bool, bool]]] = {
    1: (None, (False, False, False)),
    2: (Image.Transpose.FLIP_LEFT_RIGHT, (False, True, False)),
    3: (Image.Transpose.ROTATE_180, (False, True, True)),
    4: (Image.Transpose.FLIP_TOP_BOTTOM, (False, False, True)),
    5: (Image.Transpose.TRANSPOSE, (True, False, False)),
    6: (Image.Transpose.ROTATE_270, (True, True, False)),
    7: (Image.Transpose.TRANSVERSE, (True, True, True)),
    8: (Image.Transpose.ROTATE_90, (True, False, True)),
}
FIRST_SIDE_PX = 320  # the first decoding serves any view of the whole photo up to this long side
_JPEG_REDUCTIONS = (8, 4, 2, 1)
_FILTERED_RATIO = (
    1.4  # block averages shrink the picture cheaply until this much is left for the cubic filter
)


class Raster:
    """Orientation and colour are applied to what is asked for, so a large picture is never copied.

    `decode(reduction)` gives the stored picture at 1/reduction; it is asked for more than 1 only if
    `reducible`. `to_srgb` turns a resampled piece of it into RGB, or RGBA if it has transparency.
    """

    def __init__(
        self,
        stored_size: Size,
        decode: Callable[[int], Image.Image],
        to_srgb: Callable[[Image.Image], Image.Image],
        *,
        orientation: int = 1,
        reducible: bool = False,
    ) -> None:
        self.turn, (self._swap, self._mirror_x, self._mirror_y) = _UPRIGHT.get(orientation, _UPRIGHT[1])
        self.size: Size = stored_size[::-1] if self._swap else stored_size
        self._decode, self._to_srgb = decode, to_srgb
        self._reductions: tuple[int, ...] = _JPEG_REDUCTIONS if reducible else (1,)
        self._decoded: dict[int, Image.Image] = {}
        self._lock = threading.Lock()
        self.first_reduction, self.first = self._level(max(self.size) / FIRST_SIDE_PX)
        self._reductions = self._reductions[self._reductions.index(self.first_reduction) :]

    def resample(self, box: Box, size: Size, within: Box) -> Image.Image:
        """`box` at `size`, upright and in sRGB. No pixel outside `within` bleeds into it."""
        reduction, image = self._level(min(box.width / size[0], box.height / size[1]))
        box, within = (Box(*(edge / reduction for edge in self._stored(b))) for b in (box, within))
        width, height = size[::-1] if self._swap else size
        fx = max(1, int(box.width / width / _FILTERED_RATIO))
        fy = max(1, int(box.height / height / _FILTERED_RATIO))
        dx, dy = 2 * max(1, box.width / width), 2 * max(1, box.height / height)  # the filter's reach
        reach = Box(box.x0 - dx, box.y0 - dy, box.x1 + dx, box.y1 + dy).clipped(within)
        x0, y0, x1, y1 = int(reach.x0), int(reach.y0), math.ceil(reach.x1), math.ceil(reach.y1)
        piece = image.reduce((fx, fy), (x0, y0, x1, y1)).resize(
            (width, height),
            Image.Resampling.BICUBIC,
            ((box.x0 - x0) / fx, (box.y0 - y0) / fy, (box.x1 - x0) / fx, (box.y1 - y0) / fy),
        )
        return self._to_srgb(piece if self.turn is None else piece.transpose(self.turn))

    def _level(self, photo_px_per_px: float) -> tuple[int, Image.Image]:
        reduction = next((r for r in self._reductions if r <= photo_px_per_px + 1e-6), 1)
        with self._lock:
            # A finer decoding that is at hand is not used instead: a view must not depend on earlier ones.
            if reduction not in self._decoded:
                self._decoded[reduction] = self._decode(reduction)
            return reduction, self._decoded[reduction]

    def upright(self, box: Box) -> Box:
        """A box of the stored picture in the upright one."""
        return self._mirrored(self._swapped(box)).clipped(Box(0, 0, *self.size))

    def _stored(self, box: Box) -> Box:
        return self._swapped(self._mirrored(box))

    def _swapped(self, box: Box) -> Box:
        return Box(box.y0, box.x0, box.y1, box.x1) if self._swap else box

    def _mirrored(self, box: Box) -> Box:
        x0, y0, x1, y1 = box
        if self._mirror_x:
            x0, x1 = self.size[0] - x1, self.size[0] - x0
        if self._mirror_y:
            y0, y1 = self.size[1] - y1, self.size[1] - y0
        return Box(x0, y0, x1, y1)
