"""Size and centre of a lesion, from its border alone. Everything is in the photo's pixels."""

import cv2
import numpy as np

from lesionkit.photo.geometry import Points

BORDER_POINTS = 256
# As a share of the diameter. It removes a mask's pixel staircase, which would lengthen the perimeter.
# With less, the compactness of a lesion some 30 pixels wide depends on how the photo is turned.
BORDER_SMOOTHING = 0.03


def centroid(polygon: Points) -> Points:
    """The centre of the enclosed area, as (x, y)."""
    origin = polygon[0]
    moments = cv2.moments((polygon - origin).astype(np.float32))
    return origin + np.array([moments["m10"], moments["m01"]]) / (moments["m00"] or 1)


def diameter_ends(polygon: Points) -> Points:
    """The two border points that lie farthest apart."""
    hull = polygon[cv2.convexHull(polygon.astype(np.float32), returnPoints=False).ravel().astype(int)]
    # The farthest pair spans the hull in some direction; trying one a degree is within 0.004%.
    angles = np.radians(np.arange(180))
    along = np.column_stack([np.cos(angles), np.sin(angles)]) @ hull.T
    first, second = hull[along.argmin(1)], hull[along.argmax(1)]
    widest = np.hypot(*(first - second).T).argmax()
    return np.array([first[widest], second[widest]])


def perimeter(polygon: Points) -> float:
    return float(_distances_along(polygon)[-1])


def smooth_border(polygon: Points, diameter_px: float) -> Points:
    """Evenly spaced points, clockwise on screen, with the same detail whatever the photo's resolution.

    The first is the farthest from the centre, so that it is the same spot however the photo is turned.
    """
    if cv2.contourArea(polygon.astype(np.float32), oriented=True) < 0:
        polygon = polygon[::-1]
    dense = _evenly_spaced(polygon, 4 * BORDER_POINTS)
    cycles_per_px = np.fft.rfftfreq(len(dense), perimeter(polygon) / len(dense))
    gaussian = np.exp(-2 * (np.pi * BORDER_SMOOTHING * diameter_px * cycles_per_px) ** 2)
    smooth = np.fft.irfft(np.fft.rfft(dense, axis=0) * gaussian[:, None], axis=0)
    farthest = np.hypot(*(smooth - centroid(smooth)).T).argmax()
    return _evenly_spaced(np.roll(smooth, -farthest, axis=0), BORDER_POINTS)


def _distances_along(polygon: Points) -> np.ndarray:
    steps = np.diff(polygon, axis=0, prepend=polygon[:1], append=polygon[:1])
    return np.hypot(*steps.T).cumsum()


def _evenly_spaced(polygon: Points, count: int) -> Points:
    along = _distances_along(polygon)
    stops = np.linspace(0, along[-1], count, endpoint=False)
    return np.column_stack([np.interp(stops, along, np.append(xy, xy[0])) for xy in polygon.T])
