"""Histogram equalisation, the second step of Banerjee et al. 2020."""

import cv2
import numpy as np

from lesionkit.photo.geometry import Pixels


def equalise(pixels: Pixels) -> np.ndarray:
    """The image in grey, with its levels spread so that each is about as common as any other."""
    return cv2.equalizeHist(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))
