"""A network's map of where the lesion is."""

import math

import numpy as np
from numpy.typing import NDArray

from lesionkit.models.model import Run
from lesionkit.photo.geometry import Box, Pixels, Size

LesionMap = NDArray[np.float32]  # height × width, each pixel's probability of being lesion

_STRIDE = 32
_WIDEST = 3.0
_FLIPS = ((), (0, 1), (0,), (1,))


def working_size(box: Box, input_size: Size) -> Size:
    """The size with about the shape of `box` and the area that the network was trained at."""
    aspect = min(max(box.width / box.height, 1 / _WIDEST), _WIDEST)
    area = input_size[0] * input_size[1]
    width, height = (math.sqrt(area * ratio) for ratio in (aspect, 1 / aspect))
    return max(round(width / _STRIDE), 1) * _STRIDE, max(round(height / _STRIDE), 1) * _STRIDE


def lesion_map(pixels: Pixels, run: Run, flips: int = 1) -> LesionMap:
    """The mean of the network's maps over 1, 2 or 4 flips of the picture.

    A portrait picture is laid on its side first, so with four flips turning a photo changes nothing.
    """
    if pixels.shape[0] > pixels.shape[1]:
        return np.ascontiguousarray(lesion_map(pixels.swapaxes(0, 1), run, flips).T)
    logits = [np.flip(run(np.flip(pixels, axes)[None])[0, 0], axes) for axes in _FLIPS[:flips]]
    return np.mean(0.5 + 0.5 * np.tanh(np.stack(logits) / 2), axis=0)
