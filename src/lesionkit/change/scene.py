"""A lesion with its surroundings, ready to be matched with another visit's."""

from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from lesionkit.change.transform import distance_to
from lesionkit.measure.crop import balanced_crop
from lesionkit.measure.size import centroid
from lesionkit.photo.geometry import Points
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import Photo, View

SIDE_PX, GLANCE_SIZE = 480, (48, 48)
SURROUNDINGS = 2.0  # lesion widths of skin on each side; farther skin curves and stretches
HALO = 0.08  # pigment fades beyond the outline, and grows with it; in square roots of the lesion's area
LOG_LIGHT = np.log(np.arange(256, dtype=np.float32) + 10)
"""Of an sRGB level. Exposure then adds a constant; the 10 keeps the noise in black from counting."""


class Keypoints(NamedTuple):
    """`points` are in the photo's coordinates, and `norm` is OpenCV's for the descriptors."""

    points: Points
    descriptors: np.ndarray
    on_skin: np.ndarray
    on_lesion: np.ndarray
    norm: int


class Scene:
    """It holds nothing of the photo but views of fixed size, and finds its keypoints only if asked."""

    def __init__(self, photo: Photo, outline: Outline, rings: np.ndarray) -> None:
        self.outline, self.field, self.centre = outline, photo.field, centroid(outline.points)
        self.rings = rings
        self.glance = photo.view(GLANCE_SIZE).pixels
        self.view = photo.view(SIDE_PX, outline.box.grown(SURROUNDINGS))
        self.lesion = outline.mask_in(self.view)
        self.visible = _visible(self.view, outline)
        self.skin = distance_to(self.lesion) > 4 + HALO * np.sqrt(np.count_nonzero(self.lesion))
        self.skin &= self.visible
        self.log_grey = cv2.LUT(cv2.cvtColor(self.view.pixels, cv2.COLOR_RGB2GRAY), LOG_LIGHT)

    @cached_property
    def detail(self) -> np.ndarray:
        return fine_detail(self.log_grey)

    @cached_property
    def corners(self) -> Keypoints:
        """Quick, and enough for most photos."""
        detector = cv2.ORB.create(1000, 1.25, 5, 16, scoreType=cv2.ORB_FAST_SCORE, fastThreshold=25)
        return self._keypoints(detector, 1)

    @cached_property
    def blobs(self) -> Keypoints:
        """Slower, and they outlast another camera or magnification."""
        return self._keypoints(cv2.SIFT.create(800), 0.6)

    def _keypoints(self, detector: cv2.Feature2D, zoom: float) -> Keypoints:
        # Skin has a tenth of a lesion's contrast, so contrast is evened out before looking for keypoints.
        smooth = cv2.GaussianBlur(self.log_grey, (5, 5), 1)
        detail = smooth - cv2.blur(cv2.blur(smooth, (13, 13)), (13, 13))
        even = (
            (128 + 32 * detail / (cv2.blur(np.abs(detail), (31, 31)) + 0.002)).clip(0, 255).astype(np.uint8)
        )
        view = View(cv2.resize(even, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA), self.view.box)
        found, descriptors = detector.detectAndCompute(view.pixels, None)
        points = view.to_photo(np.reshape(cv2.KeyPoint.convert(found), (-1, 2)) + 0.5)
        at = tuple(self.view.to_view(points).astype(int).T[::-1])
        return Keypoints(points, descriptors, self.skin[at], self.lesion[at], detector.defaultNorm())


def fine_detail(log_grey: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(log_grey, (5, 5), 1) - cv2.GaussianBlur(log_grey, (13, 13), 3)


def _visible(view: View, outline: Outline) -> np.ndarray:
    """Neither transparent nor in a vignette, nor close to one."""
    small = View(np.ascontiguousarray(view.pixels[::4, ::4]), view.box)
    hidden = ~balanced_crop(small, outline).visible
    if view.opaque is not None:
        hidden |= ~view.opaque[::4, ::4]
    clear = cv2.dilate(hidden.view(np.uint8), np.ones((7, 7), np.uint8)) == 0
    return cv2.resize(clear.view(np.uint8), view.size, interpolation=cv2.INTER_NEAREST) > 0
