"""Faults of a photo that leave it readable but make its figures less reliable."""

import cv2
import numpy as np

from lesionkit.photo.geometry import Mask, Pixels

FAULTS = {
    "blurred": "The photo is out of focus: let the camera focus on the lesion, and take it again.",
    "shaken": "The camera moved: rest it on the skin or hold it with both hands, and take the photo again.",
    "tinted": "The photo has a colour cast: take it again in white light, without a filter.",
    "washed_out": "The photo is washed out: clean the lens, and take it again with less light.",
    "dark": "The photo is too dark: take it again with more light.",
    "compressed": "The file is compressed too much: use the camera's own file.",
}
"""What the gate's network grades from 0 to 1, each with its remedy."""

FEWEST_PIXELS_ACROSS = 48  # a lesion's diameter
SHARPNESS_SIDE_PX = 256
_BLURRED_BELOW = 0.26  # on training photos, what a Gaussian blur of 0.6% of the width leaves
_GLARE_SHARE = 0.03


def sharpness(pixels: Pixels) -> float:
    """The strength of the finest detail over that of detail four times as coarse, so contrast cancels.

    `pixels` is the whole field, `SHARPNESS_SIDE_PX` wide.
    """
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    scales = [cv2.GaussianBlur(grey, (0, 0), sigma) for sigma in (0.6, 1.2, 2.4, 4.8)]
    # The edge of a vignette is out of focus in the sharpest photo.
    lit = cv2.erode((scales[2] > 40).view(np.uint8), np.ones((21, 21), np.uint8))
    fine, coarse = (cv2.norm(scales[i], scales[i + 1], cv2.NORM_L1, lit) for i in (0, 2))
    return fine / coarse if coarse else 1.0


def is_blurred(pixels: Pixels) -> bool:
    return sharpness(pixels) < _BLURRED_BELOW


def has_glare(pixels: Pixels, lesion: Mask) -> bool:
    """Whether 3% of the lesion is nearly white, and whiter than most of what surrounds it."""
    whiteness = cv2.min(cv2.min(pixels[..., 0], pixels[..., 1]), pixels[..., 2])
    around = whiteness[~lesion]
    level = min(max(225, np.percentile(around, 75) + 20), 250) if around.size else 225
    return bool(lesion.any() and np.mean(whiteness[lesion] > level) > _GLARE_SHARE)
