"""Two visits in one frame and one light."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from lesionkit.change.scene import HALO, LOG_LIGHT, Scene
from lesionkit.change.transform import (
    IDENTITY,
    canvas_round,
    distance_to,
    inverse,
    moved,
    warped,
    warped_mask,
)
from lesionkit.photo.geometry import Mask
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import View

SIDE_PX, MARGIN = 192, 0.35
GREY = np.array([0.3, 0.5, 0.2], np.float32)
FAINTEST = 0.03  # darkness that skin has by itself
_HAIR = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
_Y, _X = np.mgrid[-1 : 1 : SIDE_PX * 1j, -1 : 1 : SIDE_PX * 1j].astype(np.float32)
LIGHT_TERMS = np.dstack([np.ones_like(_X), _X, _Y])
"""What uneven light can add to a map of the canvas."""


@dataclass(frozen=True, eq=False)
class Layer:
    """One visit on the canvas, with its own `outline` in the earlier photo's coordinates.

    `pigment` is how much darker than the skin each channel is, in log sRGB, without fine hair.
    """

    pigment: np.ndarray
    seen: Mask
    outline: Outline
    lesion: Mask

    @cached_property
    def darkness(self) -> np.ndarray:
        return self.pigment @ GREY


def laid(before: Scene, after: Scene, transform: np.ndarray, lead: int) -> tuple[View, Layer, Layer]:
    """A canvas of the earlier photo, and each visit on it. It lies round the outline of visit `lead`."""
    outlines = before.outline, Outline(moved(after.outline.points, inverse(transform)), before.outline.size)
    # The other outline may be of another lesion, or have run over the whole photo.
    near = outlines[lead].box.grown(0.5)
    points = np.vstack([outlines[lead].points, outlines[1 - lead].points.clip(near[:2], near[2:])])
    canvas = canvas_round(points, MARGIN, SIDE_PX)
    lesions = [outline.mask_in(canvas) for outline in outlines]
    visits = (before, IDENTITY), (after, transform)
    seen = [warped_mask(scene.visible, scene.view, canvas, to_own) for scene, to_own in visits]
    away = distance_to(lesions[0] | lesions[1]) / np.sqrt(np.count_nonzero(lesions[lead]) + 1)
    skin = seen[0] & seen[1] & (away > HALO / 2) & (away < 0.4)
    layers = []
    for (scene, to_own), own_seen, outline, lesion in zip(visits, seen, outlines, lesions, strict=True):
        pixels = warped(scene.view.pixels, scene.view, canvas, to_own)
        light = cv2.LUT(cv2.medianBlur(cv2.morphologyEx(pixels, cv2.MORPH_CLOSE, _HAIR), 3), LOG_LIGHT)
        layers.append(Layer(_skin_light(light, skin, own_seen) - light, own_seen, outline, lesion))
    return canvas, layers[0], layers[1]


def usual_darkness(first: Layer, second: Layer) -> tuple[float, float]:
    """Each visit's median where both show the lesion. Cameras differ in it by half and more."""
    for region in (first.lesion & second.lesion, first.lesion | second.lesion):
        if (seen := region & first.seen & second.seen).any():
            one, other = (max(float(np.median(layer.darkness[seen])), FAINTEST) for layer in (first, second))
            return one, other
    return FAINTEST, FAINTEST


def _skin_light(light: np.ndarray, skin: Mask, seen: Mask) -> np.ndarray:
    """What each channel would be if all were skin."""
    sampled = np.s_[::3, ::3]
    if np.count_nonzero(skin[sampled]) < 50:  # the lesion fills the photo
        return np.percentile(light[seen] if seen.any() else light[0], 95, axis=0).astype(np.float32)
    terms, values = LIGHT_TERMS[sampled][skin[sampled]], light[sampled][skin[sampled]]
    return cv2.transform(LIGHT_TERMS, robust_fit(terms, values, np.array([0, 0.02, 0.02])).T)


def robust_fit(terms: np.ndarray, values: np.ndarray, ridge: np.ndarray) -> np.ndarray:
    """Weights of `terms` (n x k) for `values` (n x channels) that a minority of outliers cannot pull.

    The ridge, a sample, keeps a fit on few samples from running wild beyond them.
    """
    trust = np.ones((len(terms), 1), np.float32)
    for _ in range(5):
        trusted = (terms * trust).T
        weights = np.linalg.solve(trusted @ terms + np.diag(ridge * trust.sum() + 1e-6), trusted @ values)
        errors = np.abs(values - terms @ weights).mean(1, keepdims=True)
        trust = 1 / (1 + (errors / (2 * np.median(errors) + 1e-3)) ** 2) ** 2
    return weights.astype(np.float32)
