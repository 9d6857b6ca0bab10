"""How well an outline is likely to agree with an expert's, judged from the network's own doubt."""

from typing import Any

import numpy as np

from lesionkit.photo.geometry import Mask
from lesionkit.segment.network import LesionMap, sure_share


def doubt_features(values: LesionMap, region: Mask) -> np.ndarray:
    """The Jaccard of `region` if the map's probabilities were true, and the share of the map that is sure."""
    expected = values[region].sum() / max(region.sum() + values[~region].sum(), 1)
    return np.array([expected, sure_share(values)])


def predict_jaccard(features: np.ndarray, weights: Any) -> np.ndarray:
    return 1 / (1 + np.exp(-(weights[0] + features @ weights[1:])))


def fit_confidence(features: np.ndarray, jaccards: np.ndarray) -> list[float]:
    """The weights of `predict_jaccard`, by least squares. They stay positive: doubt never adds confidence."""
    from scipy.optimize import minimize

    def cost(weights: np.ndarray) -> float:
        return float(
            np.square(predict_jaccard(features, weights) - jaccards).sum() + 0.005 * weights @ weights
        )

    count = features.shape[1]
    return minimize(cost, np.zeros(1 + count), bounds=[(None, None)] + [(0.1, None)] * count).x.tolist()
