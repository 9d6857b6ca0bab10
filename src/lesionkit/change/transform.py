"""A transform is a 2x3 affine matrix from the earlier photo's coordinates to the later one's."""

import cv2
import numpy as np

from lesionkit.measure.size import centroid
from lesionkit.photo.geometry import Box, Mask, Points
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import View

IDENTITY = np.eye(2, 3)


def zoom_of(transform: np.ndarray) -> float:
    """The root of the change in area, so that a stretch counts by its mean."""
    (a, b), (c, d) = transform[:, :2]
    return float(np.sqrt(abs(a * d - b * c)))


def turn_of(transform: np.ndarray) -> float:
    """In radians, clockwise on screen."""
    (a, b), (c, d) = transform[:, :2]
    return float(np.arctan2(c - b, a + d))


def similarity(before: Outline, after: Outline, radians: float, zoom: float | None = None) -> np.ndarray:
    """The transform that joins the outlines' centres. Without a zoom, it makes their areas equal."""
    zoom = zoom or np.sqrt(after.area_px / before.area_px)
    cos, sin = zoom * np.cos(radians), zoom * np.sin(radians)
    linear = np.array([[cos, -sin], [sin, cos]])
    return np.column_stack([linear, centroid(after.points) - linear @ centroid(before.points)])


def rezoomed(transform: np.ndarray, factor: float, centre: Points) -> np.ndarray:
    """With `factor` times the zoom. The earlier photo's point `centre` still lands where it did."""
    linear = transform[:, :2] * factor
    return np.column_stack([linear, moved(centre, transform) - linear @ centre])


def inverse(transform: np.ndarray) -> np.ndarray:
    return cv2.invertAffineTransform(transform)


def chained(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return second @ np.vstack([first, (0, 0, 1)])


def moved(points: Points, transform: np.ndarray) -> Points:
    return points @ transform[:, :2].T + transform[:, 2]


def warped(values: np.ndarray, source: View, target: View, target_to_source: np.ndarray) -> np.ndarray:
    """A map of the view `source`, as `target` would see it; zero where it has none."""
    corners = np.array([[0, 0], [1, 0], [0, 1]]) + 0.5
    origin, right, down = source.to_view(moved(target.to_photo(corners), target_to_source)) - 0.5
    matrix = np.column_stack([right - origin, down - origin, origin])
    if (shrink := zoom_of(matrix)) > 1.2:
        values = cv2.GaussianBlur(values, (2 * round(0.8 * shrink) + 1,) * 2, 0.4 * shrink)
    return cv2.warpAffine(values, matrix, target.size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def warped_mask(mask: Mask, source: View, target: View, target_to_source: np.ndarray) -> Mask:
    """True only where all that a pixel covers is."""
    return warped(mask.view(np.uint8) * np.uint8(255), source, target, target_to_source) > 250


def square_round(points: Points) -> Box:
    """The least square that holds them."""
    centre, half = (points.min(0) + points.max(0)) / 2, np.ptp(points, axis=0).max() / 2
    return Box(*(centre - half).tolist(), *(centre + half).tolist())


def canvas_round(points: Points, margin: float, side_px: int) -> View:
    """An empty square view that holds the points, with that share of their width to spare on each side."""
    return View(np.empty((side_px, side_px, 3), np.uint8), square_round(points).grown(margin))


def overlap(before: Outline, after: Outline, transform: np.ndarray) -> float:
    """The outlines' intersection over union when the later is laid on the earlier."""
    later = Outline(moved(after.points, inverse(transform)), before.size)
    grid = canvas_round(np.vstack([before.points, later.points]), 0, 256)
    first, second = before.mask_in(grid), later.mask_in(grid)
    return float((first & second).sum() / max((first | second).sum(), 1))


def pixel_size(view: View) -> float:
    return view.box.width / view.size[0]


def distance_to(mask: Mask) -> np.ndarray:
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3)
