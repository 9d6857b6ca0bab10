"""Points and boxes: (x, y) in the upright photo, where pixel i spans i to i + 1."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

type Pixels = NDArray[np.uint8]  # height × width × 3, sRGB
type Mask = NDArray[np.bool_]  # height × width
type Points = NDArray[np.float64]  # n × 2
Size = tuple[int, int]  # width, height


class Box(NamedTuple):
    x0: float
    y0: float
    x1: float
    y1: float

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def centre(self) -> tuple[float, float]:
        return (self.x0 + self.x1) / 2, (self.y0 + self.y1) / 2

    def grown(self, fraction: float) -> Box:
        """Each side moved out by that share of the width or height."""
        dx, dy = fraction * self.width, fraction * self.height
        return Box(self.x0 - dx, self.y0 - dy, self.x1 + dx, self.y1 + dy)

    def clipped(self, other: Box) -> Box:
        """The part inside `other`; it has no area if the two do not meet."""
        x0, x1 = (min(max(x, other.x0), other.x1) for x in (self.x0, self.x1))
        y0, y1 = (min(max(y, other.y0), other.y1) for y in (self.y0, self.y1))
        return Box(x0, y0, x1, y1)

    def contains(self, point: Sequence[float]) -> bool:
        return bool(self.x0 <= point[0] <= self.x1 and self.y0 <= point[1] <= self.y1)

    def iou(self, other: Box) -> float:
        shared = self.clipped(other).area
        return shared / (self.area + other.area - shared) if shared else 0.0
