"""Which side of a person's mask is the lesion, and how the mask lies on its photo."""

import cv2
import numpy as np
from PIL import Image

from lesionkit.photo.decode import PhotoError
from lesionkit.photo.geometry import Box, Mask
from lesionkit.photo.mask_pixels import glance
from lesionkit.photo.photo import Photo

_MOST_CONTACT = 0.45  # of a lesion's hull lies along the frame; half a disc has 0.39, and a corner 0.56
_GLANCE_PX = 96
_ALIKE = 0.9  # Jaccard of a mask with its turned self, above which the choice hardly matters
_CLEARLY = 1.3


def lesion_side(mask: Mask) -> Mask:
    """The mask, or its inverse if it is a dark lesion on a light ground. Refuses one of specks alone."""
    count = np.count_nonzero(mask)
    if count in (0, mask.size):
        return mask
    mask = ~mask if _is_ground(glance(mask)) else mask
    solid = cv2.morphologyEx(
        np.ascontiguousarray(mask).view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)
    )
    if 2 * np.count_nonzero(solid) < np.count_nonzero(mask):
        raise PhotoError("The mask holds only specks or thin lines, and no filled region.")
    return mask


def _is_ground(light: Mask) -> bool:
    dark = (~light).view(np.uint8)
    contours, _ = cv2.findContours(dark, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    if not contours:
        return False
    (height, width), largest = light.shape, max(contours, key=cv2.contourArea)
    if light[[0, 0, -1, -1], [0, -1, 0, -1]].sum() >= 3 and dark[height // 2, width // 2]:
        return True
    x, y = largest[:, 0].T
    contact = np.sum((x == 0) | (y == 0) | (x == width - 1) | (y == height - 1))
    frame = np.concatenate([light[0], light[-1], light[:, 0], light[:, -1]])
    is_blob = cv2.contourArea(largest) > 16 and contact < _MOST_CONTACT * cv2.arcLength(
        cv2.convexHull(largest), True
    )
    return bool(frame.mean() > 0.5 and is_blob)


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
    """Judged where the two differ: the right one covers what is less like the skin around both."""
    view = photo.view(_GLANCE_PX)
    one, other = (_within(mask, view.box, view.size) for mask in (turned, upright))
    both = one | other
    if (
        np.sum(one & other) >= _ALIKE * both.sum()
        or both.all()
        or not (one > other).any()
        or not (other > one).any()
    ):
        return False
    around = cv2.dilate(both.view(np.uint8), np.ones((9, 9), np.uint8)).view(bool) > both
    unlike = np.linalg.norm(view.pixels - np.median(view.pixels[around], axis=0), axis=2)
    if_turned, if_upright = np.median(unlike[one > other]), np.median(unlike[other > one])
    if if_upright < if_turned <= _CLEARLY * if_upright:
        raise PhotoError(
            "The photo is turned by its EXIF tag, and the mask seems to be drawn without that turn. "
            "Save both upright."
        )
    return bool(if_turned > if_upright)


def _within(mask: Mask, box: Box, size: tuple[int, int]) -> Mask:
    return np.asarray(Image.fromarray(mask).convert("L").resize(size, Image.Resampling.NEAREST, box)) > 0
