"""A lesion's border as a polygon, so that its cost follows the lesion and not the sensor."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from lesionkit.errors import InputError
from lesionkit.photo.geometry import Box, Mask, Points, Size
from lesionkit.photo.photo import View

# A pixel's neighbours in the order that OpenCV walks round a region, and each step's index by (dy, dx).
_NEIGHBOURS = np.array([(1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1)])
_DIRECTION = np.array([[3, 2, 1], [4, 0, 0], [5, 6, 7]])
_TOUCHING_SHARE = 0.004  # of the box's long side: one pixel of a view of 256


@dataclass(frozen=True, eq=False)
class Outline:
    """One simple polygon in a photo of `size`. A pixel belongs to it if the pixel's centre does."""

    points: Points
    size: Size

    def __post_init__(self) -> None:
        points = np.asarray(self.points, np.float64)
        if points.ndim != 2 or points.shape[1] != 2 or len(points) < 3 or not np.isfinite(points).all():
            raise InputError("An outline needs at least three points, each a finite x and y.")
        object.__setattr__(self, "points", points)
        object.__setattr__(self, "size", (int(self.size[0]), int(self.size[1])))

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Outline)
            and self.size == other.size
            and np.array_equal(self.points, other.points)
        )

    @classmethod
    def from_mask(cls, mask: ArrayLike, size: Size | None = None, box: Box | None = None) -> Outline | None:
        """The largest region, holes filled, of a mask that covers `box` of a photo of `size`."""
        region = np.asarray(mask, bool)
        return cls._traced(region, region, 0.5, size or (region.shape[1], region.shape[0]), box)

    @classmethod
    def from_field(cls, values: NDArray, level: float, size: Size, box: Box | None = None) -> Outline | None:
        """The same for the region above `level`, with the border interpolated between pixels."""
        outline = cls._traced(values > level, values, level, size, box)
        return outline and outline.in_one_piece()

    @classmethod
    def _traced(
        cls, region: Mask, values: NDArray, level: float, size: Size, box: Box | None
    ) -> Outline | None:
        contours, _ = cv2.findContours(
            np.ascontiguousarray(region).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE
        )
        if not contours:
            return None
        # Pick's theorem gives the count of pixels from the polygon through the border's centres.
        largest = max(contours, key=lambda contour: cv2.contourArea(contour) + len(contour) / 2)
        points = _without_collinear(_crossings(largest.reshape(-1, 2), values, level))
        box = box or Box(0, 0, *size)
        step = (box.width / region.shape[1], box.height / region.shape[0])
        return cls(points * step + (box.x0, box.y0), size)

    @property
    def box(self) -> Box:
        return Box(*self.points.min(axis=0).tolist(), *self.points.max(axis=0).tolist())

    @property
    def area_px(self) -> float:
        x, y = (self.points - self.points[0]).T
        return float(abs(x[:-1] @ y[1:] - y[:-1] @ x[1:]) / 2)

    def touches(self, box: Box) -> bool:
        """Whether the outline reaches an edge of `box`."""
        own = self.box
        gap = min(own.x0 - box.x0, own.y0 - box.y0, box.x1 - own.x1, box.y1 - own.y1)
        return gap <= _TOUCHING_SHARE * max(box.width, box.height)

    def in_one_piece(self) -> Outline | None:
        """Itself, or its largest part where a thin neck or a crossing breaks its mask up."""
        rows, columns = _row_crossings(self.points, self.size)
        stride = self.size[0] + 2
        places, counts = np.unique(rows * stride + columns, return_counts=True)
        starts, ends = places[counts % 2 == 1].reshape(-1, 2).T
        below = np.searchsorted(ends, starts + stride), np.searchsorted(starts, ends + stride, "right")
        # Where the border crosses itself, the lobes' areas cancel.
        uncrossed = abs((ends - starts).sum() - self.area_px) <= len(starts) / 2 + 0.02 * self.area_px
        return self if uncrossed and _is_tree(*below) else Outline.from_mask(self.mask())

    def mask(self) -> Mask:
        """At the photo's own size."""
        return np.unpackbits(self.bits(), axis=1, count=self.size[0]).view(bool)

    def mask_in(self, view: View) -> Mask:
        return Outline(view.to_view(self.points), view.size).mask()

    def bits(self) -> NDArray[np.uint8]:
        """The mask with eight pixels a byte, as `np.packbits` gives it, made without the mask."""
        width, height = self.size
        rows, columns = _row_crossings(self.points, self.size)
        bits = np.zeros((height, width // 8 + 2), np.uint8)
        if len(rows):
            # Each crossing flips all that lies to its right: first whole bytes, then the rest of its own.
            np.bitwise_xor.at(bits, (rows, columns // 8 + 1), np.uint8(255))
            part = bits[rows.min() : rows.max() + 1, columns.min() // 8 : columns.max() // 8 + 2]
            np.bitwise_xor.accumulate(part, axis=1, out=part)
            np.bitwise_xor.at(bits, (rows, columns // 8), (255 >> columns % 8).astype(np.uint8))
        return bits[:, : (width + 7) // 8]


def _crossings(chain: NDArray, values: NDArray, level: float) -> Points:
    """Where `values` falls to `level` between each pixel of a border and its outer neighbours, in order."""
    before, after = (
        _DIRECTION[step[:, 1] + 1, step[:, 0] + 1]
        for step in (np.roll(chain, 1, axis=0) - chain, np.roll(chain, -1, axis=0) - chain)
    )
    outer = (after - before - 1) % 8 + (len(chain) == 1)
    turns = np.arange(8)
    directions = (before[:, None] + 1 + turns) % 8
    index, turn = np.nonzero((turns < outer[:, None]) & (directions % 2 == 0))
    inside, step = chain[index], _NEIGHBOURS[directions[index, turn]]
    beyond = np.clip(inside + step, 0, (values.shape[1] - 1, values.shape[0] - 1))
    high, low = (values[at[:, 1], at[:, 0]].astype(np.float64) for at in (inside, beyond))
    # At the frame there is no pixel beyond, and the border is the frame itself.
    share = np.divide(high - level, high - low, out=np.full(len(high), 0.5), where=high > low)
    return inside + 0.5 + step * share.clip(0.01, 0.99)[:, None]


def _is_tree(first: NDArray[np.intp], stop: NDArray[np.intp]) -> bool:
    """Whether runs of pixels make one region without holes. Run i touches runs first[i]:stop[i] below it."""
    if (stop - first).sum() != len(first) - 1:
        return False
    root = np.where(stop > first, first, np.arange(len(first)))
    for _ in range(len(first).bit_length()):
        root = root[root]
    for fork in np.flatnonzero(stop - first > 1):
        root[np.isin(root, root[first[fork] : stop[fork]])] = root[fork]
    return bool((root == root[0]).all())


def _without_collinear(points: Points) -> Points:
    before, after = points - np.roll(points, 1, axis=0), np.roll(points, -1, axis=0) - points
    return points[before[:, 0] * after[:, 1] != before[:, 1] * after[:, 0]]


def _row_crossings(points: Points, size: Size) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For each edge and each row of pixel centres that it crosses: the row, and the first column past it."""
    start = points - 0.5
    end = np.roll(start, -1, axis=0)
    first, last = np.ceil(np.sort([start[:, 1], end[:, 1]], axis=0)).clip(0, size[1]).astype(np.intp)
    counts = last - first
    edge = np.repeat(np.arange(len(points)), counts)
    rows = np.arange(len(edge)) + (first - (counts.cumsum() - counts))[edge]
    (x0, y0), (x1, y1) = start[edge].T, end[edge].T
    return rows, np.ceil(x0 + (rows - y0) * (x1 - x0) / (y1 - y0)).clip(0, size[0]).astype(np.intp)
