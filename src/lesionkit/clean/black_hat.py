"""Hair removal by black-hat, threshold and inpainting (Ashraf et al. 2022)."""

import cv2
import numpy as np

from lesionkit.photo.geometry import Mask, Pixels
from lesionkit.photo.steps import show

# The paper gives neither. Checked by eye on the hairiest of 100 ISIC 2017 training images.
KERNEL_SHARE = 0.02  # of the picture's long side
DARKER_BY = 25  # grey levels


def hair_mask(pixels: Pixels) -> Mask:
    """The pixels that a grey closing brightens: whatever is dark and narrower than the kernel."""
    side = max(3, round(KERNEL_SHARE * max(pixels.shape[:2])) | 1)
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    return cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, np.ones((side, side), np.uint8)) > DARKER_BY


def inpaint_hair(pixels: Pixels) -> Pixels:
    """The picture with dark hair filled in from its surroundings, by Telea's fast marching."""
    # One pixel more on each side takes in the hair's blurred edge, which would be smeared inwards.
    hair = cv2.dilate(hair_mask(pixels).view(np.uint8), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))
    show("hair-mask", hair.view(bool))
    return np.asarray(cv2.inpaint(pixels, hair, 2, cv2.INPAINT_TELEA))
