"""Tidying a mask: opening and closing (Ünver and Ayan 2019), and a margin."""

import cv2
import numpy as np

from lesionkit.photo.geometry import Mask


def open_and_close(mask: Mask, opening_px: int = 5, closing_px: int = 5) -> Mask:
    """Drop what is narrower than one disc, then fill the gaps narrower than another. Diameters are odd."""
    opened = cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, _disc(opening_px))
    # Without the padding, the frame would act as a shore, and the gap between it and the lesion would close.
    closed = cv2.morphologyEx(np.pad(opened, closing_px), cv2.MORPH_CLOSE, _disc(closing_px))
    return closed[closing_px:-closing_px, closing_px:-closing_px] > 0


def widened(mask: Mask, share: float) -> Mask:
    """The mask with a margin of that share of its radius, since experts draw outside the pigment's edge."""
    distance = cv2.distanceTransform((~mask).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    return distance <= share * np.sqrt(mask.sum() / np.pi)


def _disc(diameter_px: int) -> np.ndarray:
    offsets = np.arange(diameter_px) - diameter_px // 2
    return (np.hypot(offsets, offsets[:, None]) <= diameter_px / 2).astype(np.uint8)
