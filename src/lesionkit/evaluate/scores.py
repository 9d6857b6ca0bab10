"""The scores, as plain functions on arrays. One that the data cannot define is NaN."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

FAILED_JACCARD = 0.65  # ISIC 2018 scores an outline below this as zero.
EXPERT_JACCARD = 0.786  # The mean agreement between experts' outlines (Codella et al.).


def _ratio(part: float, whole: float, empty: float) -> float:
    return part / whole if whole else empty


@dataclass(frozen=True)
class Overlap:
    """One mask against its truth, in pixels: true and false positives and negatives.

    Two empty masks agree fully. An empty mask against a lesion has no precision, which counts as zero.
    """

    tp: int
    fp: int
    fn: int
    tn: int

    @property
    def jaccard(self) -> float:
        return _ratio(self.tp, self.tp + self.fp + self.fn, 1.0)

    @property
    def thresholded_jaccard(self) -> float:
        return self.jaccard if self.jaccard >= FAILED_JACCARD else 0.0

    @property
    def dice(self) -> float:
        return _ratio(2 * self.tp, 2 * self.tp + self.fp + self.fn, 1.0)

    @property
    def accuracy(self) -> float:
        return (self.tp + self.tn) / (self.tp + self.fp + self.fn + self.tn)

    @property
    def sensitivity(self) -> float:
        return _ratio(self.tp, self.tp + self.fn, 1.0)

    @property
    def specificity(self) -> float:
        return _ratio(self.tn, self.tn + self.fp, 1.0)

    @property
    def precision(self) -> float:
        return _ratio(self.tp, self.tp + self.fp, 0.0 if self.fn else 1.0)


def overlap(truth: NDArray[np.bool_], predicted: NDArray[np.bool_]) -> Overlap:
    """Compare two boolean masks of one shape."""
    if truth.shape != predicted.shape:
        raise ValueError(f"The masks' shapes differ: {truth.shape} and {predicted.shape}.")
    both, true, marked = (int(np.count_nonzero(mask)) for mask in (truth & predicted, truth, predicted))
    return Overlap(both, marked - both, true - both, truth.size - true - marked + both)


def _hits(truth: ArrayLike, scores: ArrayLike) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The counts of true and false positives at each distinct threshold, from above the highest score."""
    levels, level = np.unique(-np.asarray(scores, float), return_inverse=True)
    positive = np.asarray(truth, bool)
    true, false = (np.bincount(level[side] + 1, minlength=len(levels) + 1) for side in (positive, ~positive))
    return true.cumsum(), false.cumsum()


def roc_curve(truth: ArrayLike, scores: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The false and true positive rates, from (0, 0) to (1, 1)."""
    true, false = _hits(truth, scores)
    with np.errstate(invalid="ignore"):
        return false / false[-1], true / true[-1]


def auc(truth: ArrayLike, scores: ArrayLike) -> float:
    """The chance that a positive case scores above a negative one; a tie counts half."""
    false_rate, true_rate = roc_curve(truth, scores)
    return float(np.trapezoid(true_rate, false_rate)) if len(true_rate) > 1 else np.nan


def average_precision(truth: ArrayLike, scores: ArrayLike) -> float:
    true, false = _hits(truth, scores)
    return _ratio(float(np.diff(true) @ (true[1:] / (true + false)[1:])), int(true[-1]), np.nan)


def balanced_accuracy(truth: ArrayLike, predicted: ArrayLike) -> float:
    """The mean, over the classes that the truth has, of the share of each that was named rightly."""
    classes, index = np.unique(truth, return_inverse=True)
    if len(classes) < 2:
        return np.nan
    return float(np.mean(np.bincount(index, np.asarray(truth) == np.asarray(predicted)) / np.bincount(index)))


def calibration_bins(truth: ArrayLike, probabilities: ArrayLike, bins: int = 10) -> NDArray[np.float64]:
    """A row for each bin of equal count: its mean probability, its share of positives, and its count."""
    # Cases of one probability share their outcomes, so that the order of the rows cannot matter.
    levels, level, counts = np.unique(probabilities, return_inverse=True, return_counts=True)
    outcomes = np.bincount(level, np.asarray(truth, float)) / counts
    parts = np.array_split(np.repeat(np.column_stack([levels, outcomes]), counts, axis=0), bins)
    return np.array([[*part.mean(axis=0), len(part)] for part in parts if len(part)]).reshape(-1, 3)


def calibration_error(truth: ArrayLike, probabilities: ArrayLike, bins: int = 10) -> float:
    """The mean gap between the probability given and the share that was positive."""
    given, observed, counts = calibration_bins(truth, probabilities, bins).T
    return _ratio(float(np.abs(given - observed) @ counts), float(counts.sum()), np.nan)
