"""The second pass of Banerjee et al. 2020: a tighter threshold from an L-type fuzzy number."""

import numpy as np

from lesionkit.photo.geometry import Mask
from lesionkit.photo.steps import is_recording, show


def second_pass(weights: np.ndarray, kept: Mask) -> Mask:
    """Those of the first pass's blocks whose W is at most the fuzzy threshold."""
    if not kept.any():
        return kept
    if is_recording():
        show("fuzzy-map", kept * np.interp(weights, _corners(weights[kept]), (1, 0)))
    return kept & (weights <= fuzzy_threshold(weights[kept]))


def fuzzy_threshold(weights: np.ndarray) -> float:
    """The area under the L-function that is 1 up to the median α and falls to 0 at the maximum β."""
    return sum(_corners(weights)) / 2


def _corners(weights: np.ndarray) -> tuple[float, float]:
    return float(np.median(weights)), float(weights.max())
