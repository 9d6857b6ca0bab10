"""A score with its 95% interval, over patients."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lesionkit.evaluate import scores

RESAMPLES = 1000
_FEWEST_GROUPS = 10  # With fewer, a bootstrap interval is far too narrow.
_FEWEST_OF_A_SIDE = 5  # The same, of a share's hits and misses, or of an AUC's two classes.


@dataclass(frozen=True)
class Figure:
    """`interval` is 95%, and None where resampling can say nothing: few patients, or all alike."""

    value: float
    interval: tuple[float, float] | None
    images: int


def estimate(score: Callable[..., Any], groups: Sequence[str], *columns: NDArray[Any]) -> Figure | None:
    """The score of the columns, with whole groups resampled; None if the data cannot define it.

    A share or an AUC of few patients gets a score interval, as resampling would call 12 of 12 certain.
    """
    if np.isnan(value := float(score(*columns))):
        return None
    names, group = np.unique(groups, return_inverse=True)
    if score is scores.auc or (score is np.mean and columns[0].dtype == bool):
        yes, no = (len(set(group[columns[0] == side])) for side in (True, False))
        if min(yes, no) < _FEWEST_OF_A_SIDE or value in (0, 1):
            variance = _auc_variance(yes, no) if score is scores.auc else 1 / len(names)
            return Figure(value, _score_interval(value, variance), len(group))
    if len(names) < _FEWEST_GROUPS:
        return Figure(value, None, len(group))
    random = np.random.default_rng(0)
    values = []
    for _ in range(RESAMPLES):
        draws = np.bincount(random.integers(len(names), size=len(names)), minlength=len(names))
        rows = np.repeat(np.arange(len(group)), draws[group])
        values.append(score(*(column[rows] for column in columns)))
    low, high = np.nanpercentile(values, (2.5, 97.5)).tolist()
    return Figure(value, (low, high) if high - low > 1e-12 else None, len(group))


_TRUE_VALUES = np.linspace(0, 1, 10_001)


def _score_interval(value: float, variance: Any) -> tuple[float, float]:
    """Wilson's: each true value t within 1.96 of its own standard errors, √(t (1 − t) variance)."""
    near = np.abs(_TRUE_VALUES - value) <= 1.96 * np.sqrt(_TRUE_VALUES * (1 - _TRUE_VALUES) * variance)
    return float(_TRUE_VALUES[near].min(initial=value)), float(_TRUE_VALUES[near].max(initial=value))


def _auc_variance(positives: int, negatives: int) -> NDArray[np.float64]:
    """Hanley and McNeil's over t (1 − t), in Newcombe's symmetric form."""
    t = _TRUE_VALUES
    return (1 + ((positives + negatives) / 2 - 1) * ((1 - t) / (2 - t) + t / (1 + t))) / positives / negatives
