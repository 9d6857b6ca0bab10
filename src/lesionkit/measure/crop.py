"""The lesion's crop in colours that do not depend on the exposure, the white balance or the skin's tone."""

from dataclasses import dataclass

import cv2
import numpy as np

from lesionkit.photo.geometry import Mask, Pixels, Points
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import View

# Every photo is balanced so that its skin takes this sRGB colour, and the six colours are defined against it.
REFERENCE_SKIN = (215, 175, 150)
# Skin is sampled between these distances from the border, in square roots of the lesion's area.
SKIN_RING = (0.03, 0.2)
# A vignette is darker than both an sRGB level and a share of the crop's bright parts. The darkest skin passes
# the second test however it is exposed.
VIGNETTE_LEVEL, VIGNETTE_SHARE = 60, 0.35
# Light scattered in the optics, as a share of white. Left in, it turns black on dark skin to blue-grey.
FLARE = 0.005

_LEVELS = np.arange(256) / 255
_LIGHT = np.where(_LEVELS > 0.04045, ((_LEVELS + 0.055) / 1.055) ** 2.4, _LEVELS / 12.92)
LINEAR = np.maximum(_LIGHT - FLARE, 0).astype(np.float32)
_RGB_TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
_RGB_TO_WHITE_SHARES = _RGB_TO_XYZ / _RGB_TO_XYZ.sum(1, keepdims=True)
_ROOTS_TO_LAB = np.array([[0, 116, 0, -16], [500, -500, 0, 0], [0, 200, -200, 0]], np.float32)


@dataclass(frozen=True)
class Crop:
    view: View
    lab: np.ndarray  # HxWx3 CIELAB, with the surrounding skin at REFERENCE_SKIN and fine hair removed
    lesion: Mask
    visible: Mask  # neither transparent nor vignette

    @property
    def inner_lab(self) -> np.ndarray:
        """The lesion's pixels, Nx3, less the rim where the lens has mixed them with skin."""
        inner = (
            cv2.erode(self.lesion.view(np.uint8), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))) > 0
        )
        return self.lab.reshape(-1, 3).compress((inner if inner.any() else self.lesion).ravel(), axis=0)

    def sample(self, values: np.ndarray, points: Points) -> np.ndarray:
        """A map of the crop, read at an MxNx2 grid of the photo's coordinates. Zero beyond the crop."""
        grid = self.view.to_view(points) - 0.5
        return cv2.remap(
            values.astype(np.float32, copy=False), grid.astype(np.float32), None, cv2.INTER_LINEAR
        )


def balanced_crop(view: View, outline: Outline) -> Crop:
    pixels = np.asarray(cv2.medianBlur(view.pixels, 5), np.uint8)
    lesion = outline.mask_in(view)
    brightness = np.maximum(np.maximum(pixels[..., 0], pixels[..., 1]), pixels[..., 2])
    visible = ~_vignette(brightness, lesion)
    if view.opaque is not None:
        visible &= view.opaque
    gains = LINEAR[list(REFERENCE_SKIN)] / _skin_colour(pixels, lesion, visible)
    return Crop(view, to_lab(pixels, gains), lesion, visible)


def to_lab(pixels: Pixels, gains: np.ndarray | float = 1.0) -> np.ndarray:
    """sRGB to CIELAB, after a gain on each linear channel. OpenCV's own takes 60 ms to build its tables."""
    xyz = cv2.transform(cv2.LUT(pixels, LINEAR), _RGB_TO_WHITE_SHARES * gains)
    roots = np.where(xyz > 0.008856, cv2.pow(xyz, 1 / 3), 7.787 * xyz + 16 / 116)  # np.cbrt is slow
    return cv2.transform(roots, _ROOTS_TO_LAB)


SKIN_LAB = to_lab(np.array([[REFERENCE_SKIN]], np.uint8))[0, 0]


def _vignette(brightness: np.ndarray, lesion: Mask) -> Mask:
    """Wide, very dark regions outside the lesion that reach the crop's edge."""
    levels = np.sort(brightness[::4, ::4], axis=None, kind="stable")
    dark = (brightness < min(VIGNETTE_LEVEL, VIGNETTE_SHARE * levels[len(levels) * 9 // 10])) & ~lesion
    if not dark.any():
        return dark
    wide = cv2.morphologyEx(dark.view(np.uint8), cv2.MORPH_OPEN, np.ones((7, 7), np.uint8))
    _, regions = cv2.connectedComponents(cv2.copyMakeBorder(wide, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=1))
    return regions[1:-1, 1:-1] == regions[0, 0]


def _skin_colour(pixels: Pixels, lesion: Mask, visible: Mask) -> np.ndarray:
    """Linear RGB of the brighter skin near the lesion: the darker half holds hair, ink and shadow."""
    side_px = np.sqrt(np.count_nonzero(lesion))
    distance = cv2.distanceTransform((~lesion).view(np.uint8), cv2.DIST_L2, 3)
    skin = visible & (distance > SKIN_RING[0] * side_px) & (distance < SKIN_RING[1] * side_px)
    if np.count_nonzero(skin) < 0.02 * side_px**2 + 4:
        # With no skin in sight there is nothing to balance against, and the colours are read as they are.
        return LINEAR[list(REFERENCE_SKIN)]
    samples = LINEAR[pixels.reshape(-1, 3)[np.flatnonzero(skin)[::5]]]
    order = samples[:, 1].argsort()
    brighter = samples[order[len(order) // 2 : len(order) * 9 // 10 + 1]]
    colour = np.maximum(brighter.mean(0), FLARE)
    # Red is the first channel to overexpose. As far as it has, skin's usual ratio to green stands in for it.
    usual_red = colour[1] * LINEAR[REFERENCE_SKIN[0]] / LINEAR[REFERENCE_SKIN[1]]
    colour[0] += np.mean(brighter[:, 0] > LINEAR[250]) * max(float(usual_red - colour[0]), 0)
    return colour
