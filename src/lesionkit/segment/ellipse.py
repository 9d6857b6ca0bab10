"""What a box alone says about a lesion: it is about the ellipse drawn in it."""

import numpy as np

from lesionkit.photo.geometry import Box

# Fitted on the ISIC 2017 validation split and held-out training images.
BEYOND_FRAME = 0.1
NEAR_FRAME = 0.03


def ellipse_radius(shape: tuple[int, ...], box: Box, squareness: float = 2) -> np.ndarray:
    """For each pixel of an image: 0 at the box's centre, and 1 on the ellipse drawn in the box.

    A `squareness` above 2 makes it a superellipse, which reaches further into the corners.
    Where the box reaches the image's edge the lesion probably goes on, and so does the ellipse.
    """
    height, width = shape[:2]
    x, y = _offsets(box.x0, box.x1, width), _offsets(box.y0, box.y1, height)[:, None]
    return (np.abs(x) ** squareness + np.abs(y) ** squareness) ** (1 / squareness)


def _offsets(start: float, end: float, length: int) -> np.ndarray:
    span = end - start
    start -= span * BEYOND_FRAME * (start <= NEAR_FRAME * span)
    end += span * BEYOND_FRAME * (end >= length - NEAR_FRAME * span)
    # At least a pixel's radius, so that the narrowest box still holds one.
    return (np.arange(length) + 0.5 - (start + end) / 2) / max((end - start) / 2, 1)
