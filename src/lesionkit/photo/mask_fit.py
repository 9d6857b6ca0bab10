"""Which side of a person's mask is the lesion, and how the mask lies on its photo."""

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lesionkit.photo.decode import PhotoError
from lesionkit.photo.geometry import Mask
from lesionkit.photo.mask_pixels import glance
from lesionkit.photo.photo import Photo

_MOST_CONTACT = 0.45  # of a lesion's hull lies along the frame; half a disc has 0.39, and a corner 0.56
_GLANCE_PX = 96
_ALIKE = 0.9  # Jaccard of a mask with its turned self, above which the choice hardly matters
_LEAST_STEP = 2  # levels out of 255


def lesion_side(mask: Mask, photo: Photo | None = None) -> Mask:
    """The mask, or its inverse if it is a dark lesion on a light ground. Refuses one of specks alone."""
    count = np.count_nonzero(mask)
    if count in (0, mask.size):
        return mask
    mask = ~mask if _is_ground(mask, photo) else mask
    solid = cv2.morphologyEx(
        np.ascontiguousarray(mask).view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)
    )
    if 2 * np.count_nonzero(solid) < np.count_nonzero(mask):
        raise PhotoError("The mask holds only specks or thin lines, and no filled region.")
    return mask


def _is_ground(mask: Mask, photo: Photo | None) -> bool:
    light = glance(mask)
    dark = (~light).view(np.uint8)
    contours, _ = cv2.findContours(dark, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    if not contours:
        return False
    (height, width), blob = light.shape, max(contours, key=cv2.contourArea)
    if light[[0, 0, -1, -1], [0, -1, 0, -1]].sum() >= 3 and dark[height // 2, width // 2]:
        return True
    x, y = blob[:, 0].T
    contact = np.sum((x == 0) | (y == 0) | (x == width - 1) | (y == height - 1))
    frame = np.concatenate([light[0], light[-1], light[:, 0], light[:, -1]])
    if frame.mean() <= 0.5 or cv2.contourArea(blob) <= 16:
        return False
    if contact >= _MOST_CONTACT * cv2.arcLength(cv2.convexHull(blob), True):
        return False
    if not contact or dark[height // 3 : -height // 3, width // 3 : -width // 3].any():
        return True
    # At the frame, it may as well be the only skin beside a huge lesion. Only the photo can tell.
    if photo is None or mask.shape[::-1] != photo.size:
        return False
    blue, seen = _seen(photo, ~mask)
    return bool(0 < seen.sum() < seen.size and _contrast(blue, seen) > 5 * _LEAST_STEP)


def laid_on(mask: Mask, photo: Photo) -> Mask:
    """Upright and with square pixels, also if it was drawn on the photo's pixels as they are stored."""
    if mask.shape[::-1] == photo.oblong_size:
        return (
            np.asarray(Image.fromarray(mask).convert("L").resize(photo.size, Image.Resampling.BILINEAR)) > 127
        )
    if photo.turn is None:
        return mask
    turned = np.asarray(Image.fromarray(mask).convert("L").transpose(photo.turn)) > 0
    if turned.shape[::-1] != photo.size:
        return mask
    return turned if mask.shape != turned.shape or _fits_better(turned, mask, photo) else mask


def _fits_better(turned: Mask, upright: Mask, photo: Photo) -> bool:
    """The right one is the darker where the two differ, and stands out more from what lies around it."""
    blue, one, other = _seen(photo, turned, upright)
    if np.sum(one & other) >= _ALIKE * np.sum(one | other) or not (
        (one > other).any() and (other > one).any()
    ):
        return False
    if np.median(blue[other > one]) - np.median(blue[one > other]) <= _LEAST_STEP:
        return False
    if abs(_contrast(blue, one)) <= abs(_contrast(blue, other)):
        raise PhotoError(
            "The photo is turned by its EXIF tag, and the mask may have been drawn without that turn. "
            "Save both upright."
        )
    return True


def _contrast(levels: NDArray, mask: Mask) -> float:
    around = cv2.dilate(mask.view(np.uint8), np.ones((7, 7), np.uint8)).view(bool) > mask
    return float(levels[around].mean() - levels[mask].mean())


def _seen(photo: Photo, *masks: Mask) -> list[NDArray]:
    """The photo's blue, in which pigment is darkest, and the masks, all small."""
    view = photo.view(_GLANCE_PX)
    pictures = (Image.fromarray(mask).resize(view.size, Image.Resampling.NEAREST, view.box) for mask in masks)
    return [view.pixels[..., 2], *(np.asarray(picture.convert("L")) > 0 for picture in pictures)]
