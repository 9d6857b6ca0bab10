"""Asymmetry: radial differences (Banerjee et al. 2020), and mirroring about the best pair of axes (Stolz).

The lesion is sampled on rings about its centroid. Mirroring it about an axis at angle a maps the angle t to
2a - t, so one circular convolution along the rings compares it with its mirror image about every axis.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from lesionkit.measure.crop import Crop
from lesionkit.photo.geometry import Points

RINGS, RAYS = 40, 128
SHAPE_WEIGHT, COLOUR_WEIGHT = 3.0, 3.0

_ANGLES = np.arange(RAYS) * 2 * np.pi / RAYS
_RADII = (np.arange(RINGS) + 0.5) / RINGS
_UNIT_GRID = _RADII[:, None, None] * np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


@dataclass(frozen=True)
class Asymmetry:
    directions: Points  # unit vectors of the two axes, the more symmetric first
    asymmetric: tuple[bool, bool]
    shape: float
    colour: float
    radial: float


def measure_asymmetry(crop: Crop, centre: Points, reach_px: float) -> Asymmetry:
    """`reach_px` is the distance from the centre to the farthest border point."""
    grid = centre + 1.03 * reach_px * _UNIT_GRID
    inside = crop.sample(crop.lesion, grid)
    lab = crop.sample(cv2.GaussianBlur(crop.lab, (0, 0), 2), grid) / 100
    overlap = _times_mirror(inside, inside)
    area = (_RADII[:, None] * inside**2).sum()
    shape = 1 - overlap / (2 * area - overlap + 1e-9)
    squares = _times_mirror(inside * (lab**2).sum(2), inside)
    products = sum(_times_mirror(inside * lab[..., k], inside * lab[..., k]) for k in range(3))
    colour = np.sqrt(np.maximum(2 * (squares - products), 0) / (overlap + 1e-9))
    mismatch = SHAPE_WEIGHT * shape + COLOUR_WEIGHT * colour
    first = int((mismatch + np.roll(mismatch, RAYS // 2)).argmin())
    axes = np.array(sorted([first, (first + RAYS // 2) % RAYS], key=lambda axis: mismatch[axis]))
    radii = inside.sum(0)
    return Asymmetry(
        directions=np.column_stack([np.cos(_ANGLES[axes] / 2), np.sin(_ANGLES[axes] / 2)]),
        asymmetric=(bool(mismatch[axes[0]] > 1), bool(mismatch[axes[1]] > 1)),
        shape=float(shape[axes].mean()),
        colour=float(colour[axes].mean()),
        radial=float(np.abs(radii - np.roll(radii, RAYS // 2)).sum() / (2 * radii.sum() + 1e-9)),
    )


def _times_mirror(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each axis, the integral over the disc of `first` times the mirror image of `second`."""
    return np.fft.irfft(_RADII @ (np.fft.rfft(first) * np.fft.rfft(second)))
