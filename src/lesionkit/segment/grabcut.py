"""GrabCut (Rother et al. 2004), started from a detector's box as by Ünver and Ayan 2019."""

import cv2
import numpy as np

from lesionkit.photo.geometry import Box, Mask, Pixels
from lesionkit.photo.steps import show
from lesionkit.segment.ellipse import ellipse_radius

# Radii of the ellipse in the box. Fitted on the ISIC 2017 validation split and held-out training images.
SURE_LESION = 0.7
SURE_SKIN = 1.2
ITERATIONS = 2


def grabcut(pixels: Pixels, box: Box, iterations: int = ITERATIONS) -> Mask:
    """The lesion in `box`, given in pixels. The same input always gives the same mask, on any thread.

    The middle of the box is taken to be lesion, and what lies well outside it to be skin.
    The graph cut decides everything between.
    """
    radius = ellipse_radius(pixels.shape, box)
    labels = np.array([cv2.GC_FGD, cv2.GC_PR_FGD, cv2.GC_PR_BGD, cv2.GC_BGD], np.uint8)
    rings = np.digitize(radius, (SURE_LESION, 1, SURE_SKIN))
    seeds = labels[rings]
    show("grabcut-seeds", -rings)
    # Each side needs a pixel to fit its colours to.
    if 0 < np.count_nonzero(radius < 1) < radius.size:
        # OpenCV starts its mixtures with k-means, which draws from the calling thread's own generator.
        cv2.setRNGSeed(0)
        mixtures = np.zeros((1, 65)), np.zeros((1, 65))
        cv2.grabCut(pixels, seeds, (0, 0, 0, 0), *mixtures, iterations, cv2.GC_INIT_WITH_MASK)
    return (seeds == cv2.GC_FGD) | (seeds == cv2.GC_PR_FGD)
