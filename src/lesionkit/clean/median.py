"""The median filter that starts the method of Rajesh Kumar and Vignesh Babu."""

import cv2
import numpy as np

from lesionkit.photo.geometry import Pixels


def median_filter(pixels: Pixels, window_px: int = 5) -> Pixels:
    """Each channel's median over a square window of odd size: specks go and edges stay."""
    return np.asarray(cv2.medianBlur(pixels, window_px), np.uint8)
