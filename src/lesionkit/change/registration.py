"""Lay one visit's photo on another's, by the skin if possible and else by the lesion.

A transform is a 2x3 similarity from the earlier photo's coordinates to the later one's. Only a transform that
the skin confirms says anything about scale: one from the lesion would explain its growth away as zoom.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from lesionkit.measure.crop import Crop, balanced_crop
from lesionkit.measure.size import centroid
from lesionkit.photo.geometry import Mask, Points
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import Photo, View

SIDE_PX = 512
SURROUNDINGS = 2.5  # lesion widths of skin on each side; farther skin curves and stretches
HALO = 0.08  # pigment fades beyond the outline, and grows with it; in square roots of the lesion's area
TILES, TILE_PX, SEARCH_PX = 300, 24, 6
STRETCH_PX = 4  # real skin is this far from any similarity, by pressure and by tilt
# Set on HAM10000's training images, well above what photos of different lesions reach.
LEAST_KEYPOINTS, LEAST_CORRELATION, LEAST_TILES, LEAST_TILE_SHARE = 10, 0.5, 10, 0.15
# A tile needs slopes, in log grey a pixel, in both directions: a hair, the rim of the optics and the
# banding of a smooth gradient have them in one.
LEAST_SLOPE, LEAST_ISOTROPY = 0.0006, 0.25


@dataclass(frozen=True)
class Registration:
    transform: np.ndarray
    by_skin: bool


@dataclass(frozen=True)
class Scene:
    """A lesion with its surroundings, ready to be matched."""

    crop: Crop
    log_grey: np.ndarray
    skin: Mask
    centre: Points
    keypoints: Points  # in the photo's coordinates
    descriptors: np.ndarray
    on_skin: np.ndarray
    on_lesion: np.ndarray


def scene(photo: Photo, outline: Outline) -> Scene:
    box = outline.box.grown(SURROUNDINGS).clipped(photo.field)
    crop = balanced_crop(photo.view(SIDE_PX, box), outline)
    log_grey = np.log(cv2.cvtColor(crop.view.pixels, cv2.COLOR_RGB2GRAY).astype(np.float32) + 10)
    skin = distance_to(crop.lesion) > 6 + HALO * np.sqrt(crop.lesion.sum())
    skin &= distance_to(~crop.visible) > 10
    # Skin has a tenth of a lesion's contrast, so contrast is evened out before looking for keypoints.
    detail = log_grey - cv2.GaussianBlur(log_grey, (0, 0), 6)
    even = 128 + 32 * detail / (cv2.blur(np.abs(detail), (31, 31)) + 0.003)
    found, descriptors = cv2.SIFT.create(2000).detectAndCompute(even.clip(0, 255).astype(np.uint8), None)
    points = np.array([keypoint.pt for keypoint in found]).reshape(-1, 2)
    at = tuple(points.astype(int).T[::-1])
    descriptors = descriptors if found else np.zeros((0, 128), np.float32)
    return Scene(
        crop,
        log_grey,
        skin,
        centroid(outline.points),
        crop.view.to_photo(points + 0.5),
        descriptors,
        skin[at],
        crop.lesion[at],
    )


def register(before: Scene, after: Scene) -> Registration | None:
    """None if neither the skin nor the lesion is recognised."""
    by_skin, _ = _match(before, after, before.on_skin, after.on_skin)
    by_lesion, agreeing = _match(before, after, before.on_lesion, after.on_lesion)
    guesses = [guess for guess in (by_skin, by_lesion) if guess is not None]
    if confirmed := [fit for guess in guesses if (fit := _confirm_on_skin(before, after, guess))]:
        return Registration(max(confirmed, key=lambda fit: fit[1])[0], by_skin=True)
    if by_lesion is not None and agreeing >= LEAST_KEYPOINTS:
        return Registration(by_lesion, by_skin=False)
    return None


def zoom_of(transform: np.ndarray) -> float:
    return float(np.hypot(*transform[:, 0]))


def turn_of(transform: np.ndarray) -> float:
    """In radians, clockwise on screen."""
    return float(np.arctan2(transform[1, 0], transform[0, 0]))


def similarity(before: Outline, after: Outline, radians: float, zoom: float | None = None) -> np.ndarray:
    """The transform that joins the outlines' centres. Without a zoom, it makes their areas equal."""
    cos, sin = np.array([np.cos(radians), np.sin(radians)]) * (
        zoom or np.sqrt(after.area_px / before.area_px)
    )
    linear = np.array([[cos, -sin], [sin, cos]])
    return np.column_stack([linear, centroid(after.points) - linear @ centroid(before.points)])


def moved(points: Points, transform: np.ndarray) -> Points:
    return points @ transform[:, :2].T + transform[:, 2]


def warped(values: np.ndarray, source: View, target: View, target_to_source: np.ndarray) -> np.ndarray:
    """A map of the view `source`, as `target` would see it; zero where it has none."""
    corners = np.array([[0, 0], [1, 0], [0, 1]]) + 0.5
    origin, right, down = source.to_view(moved(target.to_photo(corners), target_to_source)) - 0.5
    matrix = np.column_stack([right - origin, down - origin, origin])
    if (shrink := zoom_of(matrix)) > 1.2:
        values = cv2.GaussianBlur(values, (0, 0), 0.4 * shrink)
    return cv2.warpAffine(values, matrix, target.size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def _match(
    before: Scene, after: Scene, first: np.ndarray, second: np.ndarray
) -> tuple[np.ndarray | None, int]:
    """The transform that most of the chosen keypoints' matches agree on, and how many do."""
    if min(first.sum(), second.sum()) < 3:
        return None, 0
    # SIFT's descriptors all have one length, so the largest product is the nearest.
    products = before.descriptors[first] @ after.descriptors[second].T
    nearest = products.argmax(1)
    mutual = products.argmax(0)[nearest] == np.arange(len(nearest))
    best = np.flatnonzero(mutual)[np.argsort(-products.max(1)[mutual])[:200]]
    pairs = np.hstack([before.keypoints[first][best], after.keypoints[second][nearest[best]]])
    transform, inliers = _fit(np.unique(pairs, axis=0), 3 * _pixel_size(after.crop.view))
    return transform, int(inliers.sum())


def _confirm_on_skin(before: Scene, after: Scene, guess: np.ndarray) -> tuple[np.ndarray, int] | None:
    """Refine a guess on tiles of skin alone. A fair share must agree, on several sides of the lesion.

    Dust, a caption or a ruler that belongs to the camera matches too, but neither widely nor all round.
    """
    view, other = before.crop.view, after.crop.view
    if zoom_of(guess) * _pixel_size(view) < 0.8 * _pixel_size(other):  # compare at the coarser resolution
        fit = _confirm_on_skin(after, before, cv2.invertAffineTransform(guess))
        return fit and (cv2.invertAffineTransform(fit[0]), fit[1])
    first, second = _fine_detail(before.log_grey), _fine_detail(warped(after.log_grey, other, view, guess))
    shared = before.skin & (warped(after.skin.astype(np.float32), other, view, guess) > 0.99)
    tiles = _tile_centres(shared)
    pairs = _match_tiles(first, second, tiles[_textured(first)[tiles[:, 1], tiles[:, 0]]])
    if len(pairs) < LEAST_TILES:
        return None
    here, there = view.to_photo(pairs).transpose(1, 0, 2)
    transform, inliers = _fit(
        np.hstack([here, moved(there, guess)]), STRETCH_PX * zoom_of(guess) * _pixel_size(view)
    )
    if transform is None or inliers.sum() < max(LEAST_TILES, LEAST_TILE_SHARE * len(tiles)):
        return None
    offsets = here[inliers] - before.centre
    bearings = np.sort(np.arctan2(*offsets.T))
    widest_gap = np.diff(bearings, append=bearings[0] + 2 * np.pi).max()
    return (transform, int(inliers.sum())) if widest_gap < 1.25 * np.pi else None


def _tile_centres(skin: Mask) -> np.ndarray:
    """About TILES points (x, y) whose tiles hold only skin, and overlap by half at most."""
    fits = distance_to(~skin, cv2.DIST_C) > TILE_PX // 2
    edge = TILE_PX // 2 + SEARCH_PX
    fits[:edge] = fits[-edge:] = fits[:, :edge] = fits[:, -edge:] = False
    step = max(TILE_PX // 2, round(np.sqrt(fits.sum() / TILES)))
    return np.argwhere(fits[::step, ::step])[:, ::-1] * step


def _match_tiles(first: np.ndarray, second: np.ndarray, centres: np.ndarray) -> list[list[tuple[int, int]]]:
    """Each tile of `first` that is found nearby in `second`: its centre in both."""
    half, reach, pairs = TILE_PX // 2, TILE_PX // 2 + SEARCH_PX, []
    for x, y in centres.tolist():
        tile = first[y - half : y + half, x - half : x + half]
        near = second[y - reach : y + reach, x - reach : x + reach]
        _, peak, _, (dx, dy) = cv2.minMaxLoc(cv2.matchTemplate(near, tile, cv2.TM_CCOEFF_NORMED))
        if peak > LEAST_CORRELATION:
            pairs.append([(x, y), (x + dx - SEARCH_PX, y + dy - SEARCH_PX)])
    return pairs


def _fit(pairs: np.ndarray, tolerance_px: float) -> tuple[np.ndarray | None, np.ndarray]:
    if len(pairs) >= 3:
        first, second = np.ascontiguousarray(pairs[:, :2]), np.ascontiguousarray(pairs[:, 2:])
        transform, inliers = cv2.estimateAffinePartial2D(
            first, second, ransacReprojThreshold=tolerance_px, maxIters=5000
        )
        if transform is not None and zoom_of(transform) > 0.02:
            return transform, inliers.ravel() > 0
    return None, np.zeros(len(pairs), bool)


def _fine_detail(log_grey: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(log_grey, (0, 0), 1) - cv2.GaussianBlur(log_grey, (0, 0), 3)


def _textured(detail: np.ndarray) -> Mask:
    """Whether the tile about each pixel has slopes in both directions, by its structure tensor."""
    dy, dx = np.gradient(detail)
    xx, yy, xy = (cv2.blur(product, (TILE_PX, TILE_PX)) for product in (dx * dx, dy * dy, dx * dy))
    mean, spread = (xx + yy) / 2, np.sqrt((xx - yy) ** 2 / 4 + xy**2)
    return mean - spread > np.maximum(LEAST_SLOPE**2, LEAST_ISOTROPY * (mean + spread))


def distance_to(mask: Mask, metric: int = cv2.DIST_L2) -> np.ndarray:
    return cv2.distanceTransform((~mask).view(np.uint8), metric, 3)


def _pixel_size(view: View) -> float:
    return view.box.width / view.size[0]
