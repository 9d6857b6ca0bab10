"""From a classifier's logits to calibrated probabilities and `suspicious`, and the fitting of both."""

from dataclasses import replace

import numpy as np

from lesionkit.diagnose.diagnosis import MALIGNANT, Diagnosis
from lesionkit.models.card import Card
from lesionkit.models.softmax import softmax

MELANOMA_SENSITIVITY = 0.95
"""The share of melanomas that an operating point is fitted to flag."""


def calibrated(logits: np.ndarray, card: Card) -> np.ndarray:
    """The probability of each of the card's classes, along the last axis."""
    scale, bias = card.calibration.get("scale", 1.0), card.calibration.get("bias", 0.0)
    return softmax(scale * logits.astype(float) + np.asarray(bias))


def read_logits(logits: np.ndarray, card: Card) -> Diagnosis:
    """The diagnosis that one lesion's logits stand for."""
    probabilities = calibrated(logits, card)
    by_class = dict(zip(card.classes, probabilities.tolist(), strict=True))
    threshold = card.operating_point.get("threshold")
    return Diagnosis(
        melanoma_probability=by_class["mel"],
        probabilities=by_class if len(card.classes) > 2 else None,
        suspicious=None if threshold is None else bool(_malignancy(probabilities, card) >= threshold),
    )


def fit_calibration(
    card: Card, logits: np.ndarray, possible: np.ndarray, weights: np.ndarray | None = None
) -> Card:
    """The card with one scale, a bias for each class, and the class priors fitted by maximum likelihood.

    `possible` is (cases, classes), true for each class that a case's label allows: one class for an exact
    diagnosis, several for a label such as "not melanoma".
    """
    from scipy.optimize import minimize

    weights = np.ones(len(logits)) if weights is None else weights

    def cost(values: np.ndarray) -> float:
        likelihood = (softmax(np.exp(values[0]) * logits + values[1:]) * possible).sum(axis=1)
        # The weak prior keeps a class that the cases lack from becoming impossible.
        return float(-weights @ np.log(likelihood + 1e-12) + 0.05 * np.square(values).sum())

    values = minimize(cost, np.zeros(logits.shape[1] + 1), method="L-BFGS-B").x
    card = replace(card, calibration={"scale": float(np.exp(values[0])), "bias": values[1:].tolist()})
    return replace(card, priors=tuple(np.average(calibrated(logits, card), 0, weights).tolist()))


def malignancy(logits: np.ndarray, card: Card) -> np.ndarray:
    """The calibrated probability of any malignant diagnosis."""
    return _malignancy(calibrated(logits, card), card)


def _malignancy(probabilities: np.ndarray, card: Card) -> np.ndarray:
    return probabilities[..., np.isin(card.classes, MALIGNANT)].sum(axis=-1)
