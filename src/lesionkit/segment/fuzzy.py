"""The second pass of Banerjee et al. 2020: a tighter threshold from an L-type fuzzy number."""

import numpy as np

from lesionkit.photo.geometry import Mask


def second_pass(weights: np.ndarray, kept: Mask) -> Mask:
    """Those of the first pass's blocks whose W is at most the fuzzy threshold."""
    return kept & (weights <= fuzzy_threshold(weights[kept])) if kept.any() else kept


def fuzzy_threshold(weights: np.ndarray) -> float:
    """The area under the L-function that is 1 up to the median α and falls to 0 at the maximum β."""
    alpha, beta = float(np.median(weights)), float(weights.max())
    return (alpha + beta) / 2
