"""Turn a dermatoscope's white or grey surround into the black ring that most have."""

import cv2
import numpy as np

from lesionkit.photo.geometry import Pixels

_DARKEST, _MOST_TINT = 110, 18  # of the surround's colour, in levels
_FLAT = 10  # the most that a pixel of it differs from that colour
# Shares of the picture's short side. They keep a lesion on overexposed skin from passing for the disc.
_LEAST_RADIUS, _MOST_OFF_CENTRE, _MOST_UNEVEN = 0.3, 0.15, 0.012
_WIDEST_BLEND = 0.12  # inside the disc, where the surround still shows


def darken_surround(pixels: Pixels) -> Pixels:
    """A picture that is not a disc on a flat, colourless ground comes back as it is."""
    colour = np.median(pixels[[0, 0, -1, -1], [0, -1, 0, -1]], axis=0)
    if colour.min() < _DARKEST or np.ptp(colour) > _MOST_TINT:
        return pixels
    height, width = pixels.shape[:2]
    picture = cv2.bitwise_not(cv2.inRange(pixels, colour - _FLAT, colour + _FLAT))
    shapes, _ = cv2.findContours(picture, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    edge = max(shapes, key=cv2.contourArea)[:, 0] if shapes else np.empty((0, 2))
    edge = edge[((edge > 0) & (edge < (width - 1, height - 1))).all(axis=1)].astype(float)
    side = min(height, width)
    if len(edge) < side / 4:
        return pixels
    centre = np.linalg.lstsq(np.column_stack([2 * edge, np.ones(len(edge))]), (edge**2).sum(axis=1))[0][:2]
    radii = np.linalg.norm(edge - centre, axis=1) / side
    off_centre = np.linalg.norm(centre - (width / 2, height / 2)) / side
    if radii.mean() < _LEAST_RADIUS or off_centre > _MOST_OFF_CENTRE or radii.std() > _MOST_UNEVEN:
        return pixels
    y, x = np.ogrid[:height, :width]
    depth = (radii.mean() * side - np.hypot(x - centre[0], y - centre[1])).astype(int)
    apart = np.abs(pixels - colour).sum(axis=2)
    rings = np.array([np.median(apart[depth == ring]) for ring in range(1, 2 + int(_WIDEST_BLEND * side))])
    return pixels * (depth > 1 + np.argmax(rings >= 0.92 * rings[-1]))[..., None]
