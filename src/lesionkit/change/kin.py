"""Lesions against each other: which may be one lesion, and which is unlike the rest."""

from collections.abc import Sequence

import numpy as np

from lesionkit.change.likeness import likeness
from lesionkit.measure.measurements import Measurements

# Of pairs in HAM10000's training split, 88% of one lesion reach this likeness, and 5% of two different ones.
TWIN_LIKENESS = 0.8
LEAST_LESIONS = 4  # fewer have no pattern to differ from
# The odd one lies this many times as far from its neighbours as the others do from theirs, and this far at
# least. The units are each feature's spread among HAM10000's training naevi.
ODD_RATIO, LEAST_DISTANCE = 1.7, 1.0
_SPREADS = np.array([9.5, 6.5, 5.2, 12.7, 3.1, 1.6, 1.5, 0.053, 0.11])
_BLOCK = 256  # rows at a time, to bound the memory
_SIZE_SPREAD = 0.35  # of the log diameter


def signature(rings: np.ndarray) -> np.ndarray:
    """`pigment_rings` in a few numbers: enough to tell which photos are worth laying on each other."""
    channels, radii, rays = rings.shape
    return rings.reshape(channels, radii // 4, 4, rays // 4, 4).mean((2, 4)).round().astype(int)


def nearest_alike(wanted: np.ndarray, others: Sequence[np.ndarray]) -> int | None:
    """The index of the signature most like `wanted`, if the two may be of one lesion."""
    scores = [likeness(wanted, other)[0] for other in others]
    return int(np.argmax(scores)) if scores and max(scores) >= TWIN_LIKENESS else None


def turnless(signature: np.ndarray) -> np.ndarray:
    """A vector that is the same at any turn: each ring's lowest frequencies, by their strength alone."""
    weights = np.sqrt(np.arange(signature.shape[1]) + 0.5)[:, None]
    return np.log(np.abs(np.fft.rfft(signature)[..., :8]) * weights + 20).round(2).ravel()


def mutual_nearest(vectors: np.ndarray, owners: np.ndarray) -> list[tuple[int, int]]:
    """The pairs of different owners in which each is the other's nearest, by angle."""
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    nearest = [
        int(index)
        for block in (np.s_[start : start + _BLOCK] for start in range(0, len(units), _BLOCK))
        for index in np.where(owners[block, None] == owners, -2, units[block] @ units.T).argmax(1)
    ]
    return [(i, j) for i, j in enumerate(nearest) if i < j and nearest[j] == i and owners[i] != owners[j]]


def odd_one_out(lesions: Sequence[tuple[np.ndarray, Measurements]]) -> list[bool]:
    """For each, whether it is the ugly duckling; nothing if there are too few.

    That is by its colour against the skin, the colour's variety, its symmetry and, with scales, its size.
    """
    if len(lesions) < LEAST_LESIONS:
        return []
    looks = np.array([_look(*lesion) for lesion in lesions]) / _SPREADS
    if all(diameters := [measured.diameter_mm or 0.0 for _, measured in lesions]):
        looks = np.column_stack([looks, np.log(diameters) / _SIZE_SPREAD])
    apart = np.sqrt(((looks[:, None] - looks) ** 2).mean(2))
    loneliness = np.sort(apart, axis=1)[:, 1:3].mean(1)
    odd = int(loneliness.argmax())
    usual = np.median(np.delete(loneliness, odd))
    marked = bool(loneliness[odd] > max(LEAST_DISTANCE, ODD_RATIO * usual))
    return [marked and index == odd for index in range(len(lesions))]


def _look(signature: np.ndarray, measured: Measurements) -> list[float]:
    """The mean colour, the darkest, the colour's spread, and two asymmetries."""
    inside = signature[3] == signature[3].max()
    weights = np.broadcast_to(np.arange(signature.shape[1])[:, None] + 0.5, inside.shape)[inside]
    lab = signature[:3, inside]
    mean = np.average(lab, axis=1, weights=weights)
    spread = np.sqrt(np.average((lab - mean[:, None]) ** 2, axis=1, weights=weights))
    return [*mean, np.percentile(lab[0], 10), *spread, measured.shape_asymmetry, measured.color_asymmetry]
