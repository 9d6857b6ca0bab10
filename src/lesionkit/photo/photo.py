"""An upright sRGB photo, and views of it at the size that a stage works at."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from lesionkit.errors import InputError
from lesionkit.photo.geometry import Box, Mask, Pixels, Points, Size
from lesionkit.photo.letterbox import find_field
from lesionkit.photo.raster import Raster
from lesionkit.photo.scale import Scale

_GLANCE_PX = 64
_KEPT_VIEWS = 4
_GREY_SPREAD = 4  # levels between a pixel's channels that compression alone explains


@dataclass(frozen=True, eq=False)
class View:
    """`box` of a photo, resampled. Transparent pixels have the skin's colour, and are False in `opaque`."""

    pixels: Pixels
    box: Box
    opaque: Mask | None = None

    @property
    def size(self) -> Size:
        return self.pixels.shape[1], self.pixels.shape[0]

    def to_photo(self, points: ArrayLike) -> Points:
        return np.asarray(points, np.float64) * self._step + self.box[:2]

    def to_view(self, points: ArrayLike) -> Points:
        return (np.asarray(points, np.float64) - self.box[:2]) / self._step

    @property
    def _step(self) -> Points:
        return np.divide((self.box.width, self.box.height), self.size)


class Photo:
    """Made by `read_photo`. Safe to share between threads.

    `field` is the photo less its letterbox bars and transparent margins; `scale` is the file's own, if any.
    `turn` is what made the file's pixels upright, and `oblong_size` their number where they were not square.
    """

    def __init__(self, raster: Raster, scale: Scale | None = None, stored_size: Size | None = None) -> None:
        self._raster = raster
        self.size = raster.size
        self.scale = scale
        self.turn = raster.turn
        self.oblong_size = None if stored_size == self.size else stored_size
        self._recent: dict[tuple[Box, Size], View] = {}
        self.field = raster.upright(
            Box(*(edge * raster.first_reduction for edge in find_field(raster.first)))
        )

    @cached_property
    def greyscale(self) -> bool:
        """Judged by content, since a grey picture is often saved as RGB."""
        red, green, blue = cv2.split(self.view(_GLANCE_PX).pixels)
        spread = np.maximum(cv2.absdiff(red, green), cv2.absdiff(blue, green))
        return bool(np.mean(spread > _GREY_SPREAD) < 0.01)

    def view(self, size: int | Size, box: Box | None = None) -> View:
        """`box`, clipped to the field, at that long side or at exactly that size."""
        box = self.field if box is None else Box(*box).clipped(self.field)
        if not (box.width > 0 and box.height > 0):
            raise InputError(f"The region lies outside the photo of {self.size[0]} × {self.size[1]} pixels.")
        if not isinstance(size, tuple | list):
            zoom = size / max(box.width, box.height)
            size = max(1, round(box.width * zoom)), max(1, round(box.height * zoom))
        # Stages that follow each other often want the same view.
        wanted, recent = (box, (size[0], size[1])), self._recent
        if wanted not in recent:
            self._recent = recent = dict([*recent.items(), (wanted, self._resampled(*wanted))][-_KEPT_VIEWS:])
        return replace(recent[wanted], pixels=recent[wanted].pixels.copy())

    def _resampled(self, box: Box, size: Size) -> View:
        pixels = np.asarray(self._raster.resample(box, size, self.field))
        if pixels.shape[2] == 3:
            return View(pixels, box)
        alpha = pixels[..., 3:] / np.float32(255)
        filled = pixels[..., :3] * alpha + self._rim_colour * (1 - alpha)
        return View(filled.round().astype(np.uint8), box, alpha[..., 0] >= 0.5)

    @cached_property
    def _rim_colour(self) -> NDArray[np.float32]:
        """The colour along the edge of what is opaque, which is skin unless the lesion fills the field."""
        pixels = np.asarray(self._raster.resample(self.field, (_GLANCE_PX, _GLANCE_PX), self.field))
        opaque = (pixels[..., 3] >= pixels[..., 3].max() / 2).astype(np.uint8)
        core = cv2.erode(opaque, np.ones((7, 7), np.uint8), borderType=cv2.BORDER_CONSTANT, borderValue=(0,))
        return np.median(pixels[opaque > core][:, :3], axis=0).astype(np.float32)
