"""A network's map of where the lesion is."""

import math
from collections.abc import Callable, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from lesionkit.models.model import Run
from lesionkit.photo.geometry import Box, Pixels, Size

LesionMap = NDArray[np.float32]  # height × width, each pixel's probability of being lesion

_STRIDE = 32
_WIDEST = 3.0
_AGREEING = 0.88  # the soft Jaccard between two passes from which more passes change little
_FLIPS = ((), (0, 1), (0,), (1,))


def working_size(box: Box, input_size: Size) -> Size:
    """The size with about the shape of `box` and the area that the network was trained at."""
    aspect = min(max(box.width / box.height, 1 / _WIDEST), _WIDEST)
    area = input_size[0] * input_size[1]
    width, height = (math.sqrt(area * ratio) for ratio in (aspect, 1 / aspect))
    return max(round(width / _STRIDE), 1) * _STRIDE, max(round(height / _STRIDE), 1) * _STRIDE


def lesion_map(pixels: Pixels, run: Run, flips: int = 1) -> LesionMap:
    """The mean of the network's maps over 1, 2 or 4 flips of the picture."""
    laid, restore = laid_out(pixels)
    return restore(np.mean(_maps(laid, run, _FLIPS[:flips]), axis=0))


def steady_map(pixels: Pixels, run: Run) -> LesionMap:
    """The mean over the picture and its half turn, and over both mirror images too where those disagree."""
    laid, restore = laid_out(pixels)
    maps = _maps(laid, run, _FLIPS[:2])
    if np.minimum(*maps).sum() < _AGREEING * np.maximum(*maps).sum():
        maps += _maps(laid, run, _FLIPS[2:])
    return restore(np.mean(maps, axis=0))


def _maps(pixels: Pixels, run: Run, flips: Sequence[tuple[int, ...]]) -> list[LesionMap]:
    logits = (np.flip(run(flipped(pixels, axes)[None])[0, 0], axes) for axes in flips)
    return [0.5 + 0.5 * np.tanh(each / 2) for each in logits]


def flipped(pixels: Pixels, axes: tuple[int, ...]) -> Pixels:
    """`np.flip`, which is many times slower on three-byte pixels."""
    return np.asarray(cv2.flip(pixels, axes[0] if len(axes) == 1 else -1)) if axes else pixels


def laid_out(pixels: Pixels) -> tuple[Pixels, Callable[[LesionMap], LesionMap]]:
    """The picture in landscape with its pigment leaning one way, and the function that undoes this.

    Every turned or mirrored copy of a photo then reaches the network as one picture or as its half turn.
    """
    green = cv2.extractChannel(pixels, 1)
    moments = cv2.moments(cv2.subtract(cv2.mean(green), green))
    height, width = green.shape
    upright = height > width if height != width else moments["mu02"] > moments["mu20"]
    mirror = (1,) if moments["mu11"] < 0 else ()

    def restore(values: LesionMap) -> LesionMap:
        values = np.flip(values, mirror)
        return np.ascontiguousarray(values.T if upright else values)

    return flipped(np.asarray(cv2.transpose(pixels)) if upright else pixels, mirror), restore
