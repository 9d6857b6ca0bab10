"""Histogram equalisation, the second step of Banerjee et al. 2020."""

import cv2
import numpy as np

CONTRAST_LIMIT = 1.5  # fitted on the ISIC 2017 validation split and held-out training images


def equalise(grey: np.ndarray, limit: float = CONTRAST_LIMIT) -> np.ndarray:
    """One channel of bytes, with its levels spread towards a flat histogram.

    No level counts for more than `limit` times the mean one; 0 lifts the limit. Without it levels become
    ranks, and a threshold halfway between two ranks keeps the same share of any image.
    """
    return cv2.createCLAHE(limit, (1, 1)).apply(np.ascontiguousarray(grey))
