"""A network's map of where the lesion is."""

import math
from collections.abc import Callable, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from lesionkit.models.model import Run
from lesionkit.photo.geometry import Box, Pixels, Size

type LesionMap = NDArray[np.float32]  # height × width, each pixel's probability of being lesion

_STRIDE = 32
_WIDEST = 3.0
# On validation data, further passes change little above these.
_SURE = 0.5  # one pass's `sure_share`
_AGREEING = 0.88  # the soft Jaccard between two passes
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
    """One pass where that is sure; else two, and four where those two disagree."""
    laid, restore = laid_out(pixels)
    maps = _maps(laid, run, _FLIPS[:1])
    if sure_share(maps[0]) < _SURE:
        maps += _maps(laid, run, _FLIPS[1:2])
        if np.minimum(*maps).sum() < _AGREEING * np.maximum(*maps).sum():
            maps += _maps(laid, run, _FLIPS[2:])
    return restore(np.mean(maps, axis=0))


def sure_share(values: LesionMap) -> float:
    """The share of what may be lesion that surely is."""
    return float(np.count_nonzero(values > 0.9) / max(np.count_nonzero(values > 0.1), 1))


def _maps(pixels: Pixels, run: Run, flips: Sequence[tuple[int, ...]]) -> list[LesionMap]:
    logits = (np.flip(run(flipped(pixels, axes)[None])[0, 0], axes) for axes in flips)
    return [0.5 + 0.5 * np.tanh(each / 2) for each in logits]


def flipped(pixels: Pixels, axes: tuple[int, ...]) -> Pixels:
    """`np.flip`, which is many times slower on three-byte pixels."""
    return np.asarray(cv2.flip(pixels, axes[0] if len(axes) == 1 else -1)) if axes else pixels


def laid_out(pixels: Pixels) -> tuple[Pixels, Callable[[LesionMap], LesionMap]]:
    """The picture in landscape with its pigment towards the bottom right, and the function that undoes this.

    Every turned or mirrored copy of a photo then reaches the network as the same picture.
    """
    green = cv2.extractChannel(pixels, 1)
    pigment = np.maximum(np.float32(green.mean()) - green, 0)
    height, width = green.shape
    down, right = (pigment.sum(axis=1 - axis) @ np.linspace(-1, 1, green.shape[axis]) for axis in (0, 1))
    upright = height > width if height != width else abs(down) > abs(right)
    axes = tuple(axis for axis, lean in enumerate((down, right)) if lean < 0)

    def restore(values: LesionMap) -> LesionMap:
        return np.ascontiguousarray(np.flip(values.swapaxes(0, 1) if upright else values, axes))

    laid = flipped(pixels, axes)
    return np.asarray(cv2.transpose(laid)) if upright else laid, restore
