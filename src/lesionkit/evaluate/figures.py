"""Outcomes to figures, each with a bootstrap interval over patients."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lesionkit.evaluate import scores
from lesionkit.evaluate.outcome import OVERLAP_SCORES, Outcome

RESAMPLES = 1000
_FEWEST_GROUPS = 10  # With fewer, a bootstrap interval is far too narrow.
_GOOD_BOX_IOU = 0.8  # Ünver and Ayan's mark for a correct detection.

WORDS = {
    "jaccard": "Jaccard",
    "dice": "Dice",
    "thresholded_jaccard": "Thresholded Jaccard",
    "accuracy": "Pixel accuracy",
    "sensitivity": "Pixel sensitivity",
    "specificity": "Pixel specificity",
    "precision": "Pixel precision",
    "above_expert_agreement": f"Outlines above {scores.EXPERT_JACCARD}",
    "failed_outlines": f"Outlines below {scores.FAILED_JACCARD}",
    "failed_in_least_confident_fifth": "Of those, in the least confident fifth",
    "confidence_auc": "AUC of outline_confidence for them",
    "box_iou": "Box IoU",
    "good_boxes": f"Boxes with IoU above {_GOOD_BOX_IOU}",
    "melanoma_auc": "Melanoma AUC",
    "melanoma_auc_answered": "Melanoma AUC, answered images only",
    "melanoma_average_precision": "Melanoma average precision",
    "calibration_error": "Melanoma calibration error",
    "balanced_accuracy": "Balanced accuracy",
    "melanomas_flagged": "Melanomas flagged as suspicious",
    "malignant_flagged": "Malignant lesions flagged",
    "benign_cleared": "Benign lesions cleared",
}

# A score, and for each image that it rests on, the outcome and the values that the score takes.
type _Recipe = tuple[Callable[..., Any], list[tuple[Any, ...]]]


@dataclass(frozen=True)
class Figure:
    """`interval` is 95%, and None where resampling can say nothing: few patients, or all alike."""

    value: float
    interval: tuple[float, float] | None
    images: int


def estimate(score: Callable[..., Any], groups: Sequence[str], *columns: NDArray[Any]) -> Figure | None:
    """The score of the columns, with whole groups resampled; None if the data cannot define it."""
    if np.isnan(value := float(score(*columns))):
        return None
    names, group = np.unique(groups, return_inverse=True)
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


def _in_lowest_fifth(failed: NDArray[np.bool_], confidence: NDArray[np.float64]) -> float:
    lowest = np.argsort(confidence, kind="stable")[: len(failed) // 5]
    return failed[lowest].sum() / failed.sum() if failed.any() and len(lowest) else np.nan


def _outline_recipes(outcomes: Sequence[Outcome]) -> dict[str, _Recipe]:
    scored = [(one, one.overlap) for one in outcomes if one.overlap]
    recipes: dict[str, _Recipe] = {
        name: (np.mean, [(one, getattr(overlap, name)) for one, overlap in scored]) for name in OVERLAP_SCORES
    }
    failed = [(one, overlap.jaccard < scores.FAILED_JACCARD) for one, overlap in scored]
    recipes["above_expert_agreement"] = (
        np.mean,
        [(one, o.jaccard > scores.EXPERT_JACCARD) for one, o in scored],
    )
    recipes["failed_outlines"] = np.mean, failed
    if any(one.outline_confidence is not None for one, _ in scored):
        ranked = [(one, bad, one.outline_confidence or 0.0) for one, bad in failed]
        recipes["failed_in_least_confident_fifth"] = _in_lowest_fifth, ranked
        recipes["confidence_auc"] = (
            scores.auc,
            [(one, not bad, confidence) for one, bad, confidence in ranked],
        )
    if any(one.box_iou is not None for one, _ in scored):
        recipes["box_iou"] = np.mean, [(one, one.box_iou or 0.0) for one, _ in scored]
        recipes["good_boxes"] = np.mean, [(one, (one.box_iou or 0.0) > _GOOD_BOX_IOU) for one, _ in scored]
    return recipes


def names_diagnoses(outcomes: Sequence[Outcome]) -> bool:
    """Whether balanced accuracy can be over the diagnoses, and not only melanoma against the rest."""
    return any(one.named for one in outcomes) and len({one.case.diagnosis for one in outcomes} - {None}) > 1


def _mean_recall(classes: NDArray[np.intp], right: NDArray[np.bool_]) -> float:
    return scores.balanced_accuracy(classes, np.where(right, classes, -1))


def _diagnosis_recipes(outcomes: Sequence[Outcome], by_diagnosis: bool) -> dict[str, _Recipe]:
    """A withheld probability is zero, and a withheld answer is wrong."""
    known = [one for one in outcomes if one.case.melanoma is not None]
    ranked = [(one, one.case.melanoma, one.melanoma_probability or 0.0) for one in known]
    answered = [row for row in ranked if row[0].melanoma_probability is not None]
    if by_diagnosis:
        codes = {name: code for code, name in enumerate({one.case.diagnosis: 0 for one in known})}
        calls = [(o, codes[o.case.diagnosis], o.named == o.case.diagnosis) for o in known if o.case.diagnosis]
    else:
        calls = [(o, int(bool(o.case.melanoma)), o.called_melanoma == o.case.melanoma) for o in known]
    recipes: dict[str, _Recipe] = {
        "melanoma_auc": (scores.auc, ranked),
        "melanoma_auc_answered": (scores.auc, answered if len(answered) < len(ranked) else []),
        "melanoma_average_precision": (scores.average_precision, ranked),
        "calibration_error": (scores.calibration_error, ranked),
        "balanced_accuracy": (_mean_recall, calls),
    }
    if any(one.suspicious is not None for one in outcomes):
        for name, right, some in (
            ("melanomas_flagged", True, [one for one in outcomes if one.case.melanoma]),
            ("malignant_flagged", True, [one for one in outcomes if one.case.malignant]),
            ("benign_cleared", False, [one for one in outcomes if one.case.presumed_benign]),
        ):
            recipes[name] = np.mean, [(one, one.suspicious is right) for one in some]
    return recipes


@dataclass(frozen=True)
class Summary:
    """The figures of some outcomes, by the names in `WORDS`, and the counts of what was missed."""

    images: int
    groups: int
    figures: dict[str, Figure]
    misses: dict[str, int]

    def to_dict(self) -> dict[str, Any]:
        return {
            "images": self.images,
            "groups": self.groups,
            **{name: figure.value for name, figure in self.figures.items()},
            **self.misses,
            "intervals": {name: figure.interval for name, figure in self.figures.items()},
            "counts": {name: figure.images for name, figure in self.figures.items()},
        }


def summarise(outcomes: Sequence[Outcome], diagnoses: bool, by_diagnosis: bool) -> Summary:
    recipes = _outline_recipes(outcomes) | (_diagnosis_recipes(outcomes, by_diagnosis) if diagnoses else {})
    figures = {}
    for name, (score, rows) in recipes.items():
        if rows:
            used, *columns = zip(*rows, strict=True)
            if figure := estimate(score, [one.case.group for one in used], *map(np.array, columns)):
                figures[name] = figure
    misses = {"errors": sum(one.status == "error" for one in outcomes)}
    if "jaccard" in figures:
        misses["missed_outlines"] = sum(o.tp + o.fp == 0 < o.fn for one in outcomes if (o := one.overlap))
    if "box_iou" in figures:
        misses["missed_boxes"] = sum(one.box_iou is None for one in outcomes if one.overlap)
    if diagnoses:
        misses["withheld"] = sum(one.melanoma_probability is None for one in outcomes if one.case.labelled)
    return Summary(len(outcomes), len({one.case.group for one in outcomes}), figures, misses)
