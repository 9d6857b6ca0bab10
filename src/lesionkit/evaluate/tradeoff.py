"""Melanomas flagged against benign lesions cleared, before and after a refit, with the predictive values."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lesionkit.evaluate.refit import Lesions, Refit, flagged_at
from lesionkit.evaluate.scores import roc_curve

SENSITIVITIES = (0.8, 0.85, 0.9, 0.95, 0.98)


@dataclass(frozen=True)
class Point:
    """`ppv` is the share of melanomas among flagged lesions, and `npv` of others among cleared ones."""

    flagged: float
    cleared: float
    ppv: float
    npv: float


@dataclass(frozen=True, eq=False)
class Tradeoff:
    """For each sensitivity that might be asked for, the model `before` and `after`, cross-validated.

    `present` is the model before, at its own threshold. `curves` are cleared and flagged at every threshold.
    """

    prevalence: float
    sensitivity: float
    present: Point | None
    before: dict[float, Point]
    after: dict[float, Point]
    curves: dict[str, tuple[NDArray[np.float64], NDArray[np.float64]]]


def most_sensitive(melanomas: int) -> float:
    """A new melanoma scores below all of these with a chance of one in their count plus one."""
    return melanomas / (melanomas + 1)


def tradeoff(lesions: Lesions, done: Refit, threshold: float | None, sensitivity: float) -> Tradeoff:
    melanoma, benign, weights = lesions.melanoma, lesions.benign, done.case_weights

    def point(flagged: NDArray[np.bool_]) -> Point:
        with np.errstate(invalid="ignore"):
            ppv, missed = (weights @ (side & melanoma) / (weights @ side) for side in (flagged, ~flagged))
        return Point(*map(float, (flagged[melanoma].mean(), 1 - flagged[benign].mean(), ppv, 1 - missed)))

    highest = most_sensitive(int(melanoma.sum()))
    wanted = sorted({sensitivity, *(one for one in SENSITIVITIES if one <= highest)})
    scores = {
        "before": lesions.malignancy(np.exp(lesions.logs)),
        "after": lesions.malignancy(done.probabilities),
    }
    points, curves = [], {}
    for name, given in scores.items():
        points.append({one: point(flagged_at(one, given, melanoma, done.folds)) for one in wanted})
        alarms, flagged = roc_curve(melanoma[melanoma | benign], given[melanoma | benign])
        curves[name] = 1 - alarms, flagged
    present = None if threshold is None else point(scores["before"] >= threshold)
    return Tradeoff(
        float(np.average(melanoma, weights=weights)), sensitivity, present, points[0], points[1], curves
    )
