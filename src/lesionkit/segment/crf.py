"""A conditional random field over lesion and skin, by mean-field inference (Krähenbühl and Koltun 2011).

The kernels are cut off at twice their width, so that each is an exact sum over a few dozen neighbours.
"""

import cv2
import numpy as np

from lesionkit.photo.geometry import Pixels
from lesionkit.segment.network import LesionMap

ITERATIONS = 5
SPATIAL_SIGMA_PX = 1.0
COLOUR_SIGMA = 10.0  # RGB levels
REACH = 5  # of the bilateral kernel, in gaps; its spatial sigma is half of that
GAPS = 128  # along the picture's long side, so that the reach is the same share of it at any size

_SURE = 1e-4  # keeps a probability of 0 or 1 from being an infinite cost
_HALF_DISC = [
    (dy, dx)
    for dy in range(REACH + 1)
    for dx in range(-REACH, REACH + 1)
    if (dy, dx) > (0, 0) and dy**2 + dx**2 <= REACH**2
]


class Crf:
    """The kernels of one picture. Each is normalised at every pixel, which is not its own neighbour."""

    def __init__(self, pixels: Pixels) -> None:
        height, width = pixels.shape[:2]
        gap = max(1, round(max(height, width) / GAPS))
        squares = (np.arange(256, dtype=np.float32) / np.float32(COLOUR_SIGMA)) ** 2
        self._pairs = []
        for dy, dx in _HALF_DISC:
            down, left, right = dy * gap, max(-dx, 0) * gap, max(dx, 0) * gap
            if down < height and left + right < width:
                here, there = np.s_[: height - down, left : width - right], np.s_[down:, right : width - left]
                apart = cv2.LUT(cv2.absdiff(pixels[here], pixels[there]), squares)
                exponent = cv2.transform(
                    apart, np.array([[1, 1, 1, (dy**2 + dx**2) / (REACH / 2) ** 2]]) / -2
                )
                # The floor keeps out subnormal numbers, which are a hundred times slower to multiply.
                self._pairs.append((here, there, cv2.exp(np.maximum(exponent, -30))))
        squared = np.square(np.mgrid[-2:3, -2:3], dtype=np.float32).sum(axis=0)
        self._near = np.exp(-squared / (2 * SPATIAL_SIGMA_PX**2)) * (squared > 0)
        ones = np.ones((height, width), np.float32)
        self._totals = self._spatial(ones) + 1e-6, self._bilateral(ones) + 1e-6

    def refine(self, values: LesionMap, spatial: float, bilateral: float) -> LesionMap:
        """Each pixel's probability of lesion, where a neighbour of the other label costs these weights."""
        sure = values.clip(_SURE, 1 - _SURE)
        unary = np.log(sure / (1 - sure))
        by_place, by_colour = spatial / self._totals[0], bilateral / self._totals[1]
        lead = 2 * sure - 1  # of lesion over skin, from −1 to 1
        for _ in range(ITERATIONS):
            lead = np.tanh((unary + by_place * self._spatial(lead) + by_colour * self._bilateral(lead)) / 2)
        return (lead + 1) / 2

    def _spatial(self, values: np.ndarray) -> np.ndarray:
        return cv2.filter2D(values, -1, self._near, borderType=cv2.BORDER_CONSTANT)

    def _bilateral(self, values: np.ndarray) -> np.ndarray:
        total = np.zeros_like(values)
        for here, there, weight in self._pairs:
            cv2.accumulateProduct(weight, values[there], total[here])
            cv2.accumulateProduct(weight, values[here], total[there])
        return total
