"""Check and refine a guessed transform: small tiles of one visit must be found where it says in the other."""

from typing import NamedTuple

import cv2
import numpy as np

from lesionkit.change.scene import Scene, fine_detail
from lesionkit.change.transform import inverse, moved, pixel_size, warped, warped_mask, zoom_of
from lesionkit.photo.geometry import Mask, Points

TILES, TILE_PX, SEARCH_PX = 80, 24, 8
TOLERANCE_PX = 2.0  # a tile that matches by chance falls this near to a given spot one time in 18
LEAST_CORRELATION = 0.3
# A tile needs slopes, in log grey a pixel, in both directions: a hair, the rim of the optics and the
# banding of a smooth gradient have them in one.
LEAST_SLOPE, LEAST_ISOTROPY = 0.0004, 0.2
MOST_STRETCH = 1.4  # one direction's zoom over the other's, by tilt and by pressure


class Fit(NamedTuple):
    """Of the `tried` tiles, those at `points` of the earlier photo agree on `transform`."""

    transform: np.ndarray
    points: Points
    tried: int


def fit_tiles(before: Scene, after: Scene, guess: np.ndarray, *, on_skin: bool) -> Fit | None:
    """On the skin of both visits alone, or else on the lesion alone."""
    view, other = before.view, after.view
    if zoom_of(guess) * pixel_size(view) < 0.8 * pixel_size(other):  # compare at the coarser resolution
        fit = fit_tiles(after, before, inverse(guess), on_skin=on_skin)
        return fit and Fit(inverse(fit.transform), moved(fit.points, fit.transform), fit.tried)
    own, others = (scene.skin if on_skin else scene.lesion for scene in (before, after))
    seen = warped_mask(after.visible, other, view, guess)
    seen = cv2.erode(seen.view(np.uint8), np.ones((9, 9), np.uint8)) > 0
    shared = own & seen & warped_mask(others, other, view, guess)
    centres = _tile_centres(shared)
    if len(centres) < 4:
        return None
    second = fine_detail(warped(after.log_grey, other, view, guess)) * seen
    pairs = _match_tiles(before.detail * shared, second, centres)
    if len(pairs) < 4:
        return None
    here, there = view.to_photo(pairs).transpose(1, 0, 2)
    transform, inliers = cv2.estimateAffine2D(
        np.ascontiguousarray(here),
        moved(there, guess),
        ransacReprojThreshold=TOLERANCE_PX * zoom_of(guess) * pixel_size(view),
        maxIters=500,
    )
    if transform is None or np.linalg.cond(transform[:, :2]) > MOST_STRETCH:
        return None
    return Fit(transform, here[inliers.ravel() > 0], len(centres))


def _tile_centres(region: Mask) -> np.ndarray:
    """About TILES points (x, y) whose tiles lie mostly in the region, and overlap by a third at most."""
    fits = cv2.blur(region.view(np.uint8) * np.uint8(255), (TILE_PX, TILE_PX)) > 0.7 * 255
    edge = TILE_PX // 2
    fits[:edge] = fits[-edge:] = fits[:, :edge] = fits[:, -edge:] = False
    step = max(2 * TILE_PX // 3, round(np.sqrt(np.count_nonzero(fits) / TILES)))
    return np.argwhere(fits[edge::step, edge::step])[:, ::-1] * step + edge


def _match_tiles(first: np.ndarray, second: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Each textured tile of `first` that is found nearby in `second`: its centre in both."""
    corners = centres - TILE_PX // 2
    tiles = np.lib.stride_tricks.sliding_window_view(first, (TILE_PX, TILE_PX))[corners[:, 1], corners[:, 0]]
    textured = _textured(tiles)
    padded, reach, pairs = np.pad(second, SEARCH_PX), TILE_PX + 2 * SEARCH_PX, []
    for tile, (x, y) in zip(tiles[textured], corners[textured].tolist(), strict=True):
        scores = cv2.matchTemplate(padded[y : y + reach, x : x + reach], tile, cv2.TM_CCORR_NORMED)
        _, peak, _, (dx, dy) = cv2.minMaxLoc(scores)
        # A peak on the rim is only the slope of one beyond it.
        if peak > LEAST_CORRELATION and 0 < min(dx, dy) <= max(dx, dy) < 2 * SEARCH_PX:
            pairs.append([(x, y), (x + dx - SEARCH_PX, y + dy - SEARCH_PX)])
    return np.reshape(pairs, (-1, 2, 2)) + TILE_PX // 2


def _textured(tiles: np.ndarray) -> np.ndarray:
    """Whether each has slopes in both directions, by its structure tensor."""
    dy, dx = np.gradient(tiles, axis=(1, 2))
    xx, yy, xy = (product.mean((1, 2)) for product in (dx * dx, dy * dy, dx * dy))
    mean, spread = (xx + yy) / 2, np.sqrt((xx - yy) ** 2 / 4 + xy**2)
    return mean - spread > np.maximum(LEAST_SLOPE**2, LEAST_ISOTROPY * (mean + spread))
