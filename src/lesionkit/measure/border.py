"""The border: eighths with an abrupt pigment edge (Stolz), compactness and radial irregularity."""

import cv2
import numpy as np

from lesionkit.measure.crop import Crop
from lesionkit.measure.size import perimeter
from lesionkit.photo.geometry import Points

# Lightness is read across the border at these offsets, in diameters; positive is outwards. The band is wide
# because people and models draw an outline at different places on the same edge.
OFFSETS = np.linspace(-0.15, 0.09, 25)
# An edge is abrupt where, within 4% of the diameter, lightness rises by 45% of its rise across the band
# and by a step that the eye sees plainly. A definition, not a fit: no public data set has these labels.
STEP_SAMPLES, STEP_SHARE, STEP_LIGHTNESS = 4, 0.45, 8.0
# Where the view ends this close to the border, in diameters, the lesion may go on beyond it.
MARGIN = 0.025


def abrupt_eighths(crop: Crop, border: Points, diameter_px: float) -> list[bool | None]:
    """For each eighth of the border's length, whether most of it is abrupt; None if most is out of view."""
    border = (border + np.roll(border, -1, axis=0)) / 2  # so that a mirror image has the same eighths
    grid = border[:, None] + diameter_px * OFFSETS[:, None] * _outward(border)[:, None]
    lightness = cv2.blur(crop.sample(crop.lab[..., 0], grid), (1, 3))
    seen = crop.sample(crop.visible, grid) > 0.99
    pairs_seen = seen[:, STEP_SAMPLES:] & seen[:, :-STEP_SAMPLES]
    step = np.where(pairs_seen, lightness[:, STEP_SAMPLES:] - lightness[:, :-STEP_SAMPLES], 0).max(1)
    rise = np.where(seen, lightness, 0).max(1) - np.where(seen, lightness, np.inf).min(1)
    in_view = border_in_view(crop, border, diameter_px)
    abrupt = in_view & (step >= np.maximum(STEP_SHARE * rise, STEP_LIGHTNESS))
    return [
        bool(2 * sharp.sum() > shown.sum()) if shown.mean() >= 0.5 else None
        for sharp, shown in zip(np.split(abrupt, 8), np.split(in_view, 8), strict=True)
    ]


def border_in_view(crop: Crop, border: Points, diameter_px: float) -> np.ndarray:
    """For each border point, whether there is skin beyond it, rather than the frame or a vignette."""
    beyond = border + MARGIN * diameter_px * _outward(border)
    return crop.sample(crop.visible, beyond[None])[0] > 0.5


def compactness(border: Points) -> float:
    """4 pi area / perimeter squared: 1 for a circle, towards 0 for a long or ragged shape."""
    return float(4 * np.pi * cv2.contourArea(border.astype(np.float32)) / perimeter(border) ** 2)


def radial_irregularity(border: Points, centre: Points) -> float:
    """The standard deviation of the border's distance from the centre, over its mean: 0 for a circle."""
    radii = np.hypot(*(border - centre).T)
    return float(radii.std() / radii.mean())


def _outward(border: Points) -> Points:
    dx, dy = (np.roll(border, -4, axis=0) - np.roll(border, 4, axis=0)).T
    return np.column_stack([dy, -dx]) / (np.hypot(dx, dy)[:, None] + 1e-9)
