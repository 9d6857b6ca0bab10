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
_GLARE_SHARE = 0.03


def has_glare(pixels: Pixels, lesion: Mask) -> bool:
    """Whether 3% of the lesion is nearly white, and whiter than most of what surrounds it."""
    whiteness = cv2.min(cv2.min(pixels[..., 0], pixels[..., 1]), pixels[..., 2])
    around = whiteness[~lesion]
    level = min(max(225, np.percentile(around, 75) + 20), 250) if around.size else 225
    return bool(lesion.any() and np.mean(whiteness[lesion] > level) > _GLARE_SHARE)
