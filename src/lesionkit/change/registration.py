"""Lay one visit's photo on another's, by the skin if possible and else by the lesion.

Only a transform that the skin confirms says anything about scale: one from the lesion would explain its
growth away as zoom.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import cv2
import numpy as np

from lesionkit.change.likeness import likeness
from lesionkit.change.scene import Keypoints, Scene
from lesionkit.change.tiles import Fit, fit_tiles
from lesionkit.change.transform import pixel_size, rezoomed, similarity, zoom_of

# Set on HAM10000's training images, above what photos of different lesions reach.
LEAST_KEYPOINTS, SURE_KEYPOINTS = 6, 12
LEAST_TILES, LEAST_TILE_SHARE = 10, 0.25
TWIN_TILE_SHARE = 0.35  # more is asked against the word of the ids
SAME_LIKENESS = 0.975  # where nothing else matches, lesions this alike are still taken for one
GROWTHS = (1.1, 1.21, 1.35, 0.9)  # where a lesion fits and its skin does not, it may have grown so much


class Registration(NamedTuple):
    """`by` is what was recognised. With None, the transform merely joins the outlines."""

    transform: np.ndarray
    by: Literal["skin", "lesion"] | None


def register(before: Scene, after: Scene) -> Registration:
    """The quick ways first: most pairs never need the slow ones."""
    by_lesion = None
    for guess, agreeing, of_lesion in _guesses(before, after):
        if (on_skin := _on_skin(before, after, guess)) is not None:
            return Registration(on_skin, "skin")
        if not of_lesion or by_lesion is not None:
            continue
        fit = fit_tiles(before, after, guess, on_skin=False)
        by_lesion = fit.transform if fit and _is_sure(fit) else guess if agreeing >= SURE_KEYPOINTS else None
        if by_lesion is None:
            continue
        for growth in (1, *GROWTHS):
            on_skin = _on_skin(before, after, rezoomed(by_lesion, 1 / growth, before.centre))
            if on_skin is not None:
                return Registration(on_skin, "skin")
    if by_lesion is not None:
        return Registration(by_lesion, "lesion")
    alike, turn = likeness(before.rings, after.rings)
    return Registration(
        similarity(before.outline, after.outline, turn), "lesion" if alike >= SAME_LIKENESS else None
    )


def is_same_lesion(first: Scene, second: Scene) -> bool:
    """Whether the fine structure of one lesion is found in the other, by the quick ways alone."""
    return any(
        (fit := fit_tiles(first, second, guess, on_skin=False))
        and _is_sure(fit)
        and len(fit.points) >= TWIN_TILE_SHARE * fit.tried
        for guess, _, _ in _guesses(first, second, thorough=False)
    )


def _guesses(before: Scene, after: Scene, *, thorough: bool = True) -> Iterator[tuple[np.ndarray, int, bool]]:
    """Transforms, each with the keypoints that agree on it and whether it follows the lesion."""
    tolerance_px = 3 * pixel_size(after.view)
    yield similarity(before.outline, after.outline, likeness(before.rings, after.rings)[1]), 0, True
    yield from _by_keypoints(before.corners, after.corners, tolerance_px)
    if thorough:
        yield from _by_keypoints(before.blobs, after.blobs, tolerance_px)


def _by_keypoints(
    before: Keypoints, after: Keypoints, tolerance_px: float
) -> Iterator[tuple[np.ndarray, int, bool]]:
    for first, second, of_lesion in [
        (before.on_skin, after.on_skin, False),
        (before.on_lesion, after.on_lesion, True),
    ]:
        if min(first.sum(), second.sum()) < LEAST_KEYPOINTS:
            continue
        matches = cv2.BFMatcher(before.norm, crossCheck=True).match(
            before.descriptors[first], after.descriptors[second]
        )
        best = sorted(matches, key=lambda match: match.distance)[:100]
        here, there = np.array([(match.queryIdx, match.trainIdx) for match in best]).T
        pairs = np.hstack([before.points[first][here], after.points[second][there]])
        # One spot is found at several sizes, and must count once.
        pairs = pairs[np.unique((pairs[:, 2:] / tolerance_px).round(), axis=0, return_index=True)[1]]
        if len(pairs) < LEAST_KEYPOINTS:
            continue
        transform, inliers = cv2.estimateAffinePartial2D(
            pairs[:, :2].copy(), pairs[:, 2:].copy(), ransacReprojThreshold=1.5 * tolerance_px, maxIters=1000
        )
        if transform is not None and inliers.sum() >= LEAST_KEYPOINTS and zoom_of(transform) > 0.02:
            yield transform, int(inliers.sum()), of_lesion


def _on_skin(before: Scene, after: Scene, guess: np.ndarray) -> np.ndarray | None:
    """The guess refined on skin alone, if a fair share of it agrees, on several sides of the lesion.

    Dust, a caption or a ruler that belongs to the camera matches too, but neither widely nor all round.
    """
    fit = fit_tiles(before, after, guess, on_skin=True)
    if fit and LEAST_TILES * 0.7 <= len(fit.points) < 0.6 * fit.tried:  # the rest may have been out of reach
        fit = fit_tiles(before, after, fit.transform, on_skin=True)
    if not (fit and _is_sure(fit)):
        return None
    bearings = np.sort(np.arctan2(*(fit.points - before.centre).T))
    widest_gap = np.diff(bearings, append=bearings[0] + 2 * np.pi).max()
    return fit.transform if widest_gap < 1.25 * np.pi else None


def _is_sure(fit: Fit) -> bool:
    return len(fit.points) >= max(LEAST_TILES, LEAST_TILE_SHARE * fit.tried)
