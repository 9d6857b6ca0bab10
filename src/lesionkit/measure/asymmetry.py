"""Asymmetry: radial differences (Banerjee et al. 2020), and mirroring about the best pair of axes (Stolz).

The lesion is sampled on rings about its centroid. Mirroring it about an axis at angle a maps the angle t to
2a - t, so one circular convolution along the rings compares it with its mirror image about every axis.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from lesionkit.measure.crop import SKIN_LAB, Crop
from lesionkit.photo.geometry import Points

RINGS, RAYS = 40, 128
# Dots and the pigment network never mirror exactly, so colour is blurred by this many pixels of the crop.
BLUR_PX = 2.5
# In CIELAB units. Far below the first, a lesion is too faint for colour, and is compared by its shape.
# Far below the second, a pixel is too grey to have a hue.
FAINT_CONTRAST, FAINT_CHROMA = 5.0, 8.0
# An axis is asymmetric if either mismatch passes its limit. Experts overlook mild colour differences about
# one axis alone, so there the limit is multiplied. Chosen by cross-validation on PH2's even-numbered images.
HUE_WEIGHT, SHAPE_LIMIT, LONE_AXIS_FACTOR = 9.0, 0.24, 2.0
COLOUR_LIMIT = 0.16  # fitted on the same by benchmarks/ph2_abcd.py

_ANGLES = np.arange(RAYS) * 2 * np.pi / RAYS
RADII = ((np.arange(RINGS) + 0.5) / RINGS).astype(np.float32)
_UNIT_GRID = RADII[:, None, None] * np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_PAIRS = np.arange(RAYS).reshape(2, -1).T  # each axis with the one at right angles to it


@dataclass(frozen=True)
class Mismatch:
    """How far a lesion is from its mirror image, from 0 to 1, for RAYS axes spread over 180 degrees."""

    shape: np.ndarray
    colour: np.ndarray
    radial: float  # the difference between the two radii of a line through the centre, over their sum

    def best_axes(self, colour_limit: float = COLOUR_LIMIT) -> tuple[Points, tuple[bool, ...]]:
        """The unit vectors of the most symmetric pair of axes, and whether each is asymmetric."""
        shape, colour = self.shape[_PAIRS] / SHAPE_LIMIT, self.colour[_PAIRS] / colour_limit
        excess = np.maximum(shape, colour)
        best = excess.sum(1).argmin()
        asymmetric = (excess[best].min() > 1) | (shape[best] > 1) | (colour[best] > LONE_AXIS_FACTOR)
        angles = _ANGLES[_PAIRS[best]] / 2
        return np.column_stack([np.cos(angles), np.sin(angles)]), tuple(asymmetric.tolist())


def about_best_pair(mismatch: np.ndarray) -> float:
    return float(mismatch[_PAIRS].mean(1).min())


def mirror_mismatch(crop: Crop, centre: Points, polygon: Points) -> Mismatch:
    inside, lab, pigment = on_rings(crop, centre, 1.03 * np.hypot(*(polygon - centre).T).max())
    hue = lab[1:] / (np.hypot(*lab[1:]) + FAINT_CHROMA)
    hue_squares = _times_mirror(inside * (hue**2).sum(0), inside) - _times_mirror(inside * hue)
    hue_distance = 2 * hue_squares / (_times_mirror(inside) + 1e-3)  # mean square, where both overlap
    radii = inside[0].sum(0)
    return Mismatch(
        shape=_jaccard_distance(inside).clip(0, 1),
        colour=(_jaccard_distance(pigment) + HUE_WEIGHT * hue_distance).clip(0, 1),
        radial=float(np.abs(radii - np.roll(radii, RAYS // 2)).sum() / (2 * radii.sum() + 1e-9)),
    )


def on_rings(crop: Crop, centre: Points, radius_px: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mask, the colour, and the lesion's difference from skin, each as channels x RINGS x RAYS."""
    maps = cv2.merge([crop.lesion.astype(np.float32), cv2.GaussianBlur(crop.lab, (13, 13), BLUR_PX)])
    rings = np.ascontiguousarray(crop.sample(maps, centre + radius_px * _UNIT_GRID).transpose(2, 0, 1))
    inside, lab = rings[:1], rings[1:]
    return inside, lab, np.concatenate([inside * (lab - SKIN_LAB[:, None, None]), inside * FAINT_CONTRAST])


def _jaccard_distance(maps: np.ndarray) -> np.ndarray:
    """One minus intersection over union with the mirror image, in Tanimoto's form for maps of any value."""
    shared, whole = _times_mirror(maps), (RADII @ maps**2).sum()
    return 1 - shared / (2 * whole - shared + 1e-9)


def _times_mirror(first: np.ndarray, second: np.ndarray | None = None) -> np.ndarray:
    """For each axis, the integral of `first` times the mirror image of `second` (or its own)."""
    spectrum = np.fft.rfft(first)
    product = spectrum * (spectrum if second is None else np.fft.rfft(second))
    return np.fft.irfft(RADII @ product.sum(0))
