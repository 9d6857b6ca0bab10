"""Outcomes to figures, each with a bootstrap interval over patients."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lesionkit.evaluate import scores
from lesionkit.evaluate.intervals import Figure, estimate
from lesionkit.evaluate.outcome import OVERLAP_SCORES, Outcome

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
    "answered": "Images with a probability",
    "melanoma_auc": "Melanoma AUC",
    "melanoma_auc_answered": "Melanoma AUC, answered images only",
    "melanoma_average_precision": "Melanoma average precision",
    "malignant_auc": "Malignant AUC",
    "calibration_error": "Melanoma calibration error",
    "balanced_accuracy": "Balanced accuracy",
    "melanomas_flagged": "Melanomas flagged as suspicious",
    "malignant_flagged": "Malignant lesions flagged",
    "benign_cleared": "Benign lesions cleared",
}
HEADLINES = {
    "jaccard": "Jaccard",
    "answered": "Answered",
    "melanoma_auc": "Melanoma AUC",
    "melanomas_flagged": "Melanomas flagged",
    "benign_cleared": "Benign cleared",
}
_SWAPPED_AUC = 0.3
_FEWEST_SWAPPED = 3  # of each class

# A score, and for each image that it rests on, the outcome and the values that the score takes.
type _Recipe = tuple[Callable[..., Any], list[tuple[Any, ...]]]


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
    cancers = [
        (o, o.case.malignant, o.malignant_probability or 0.0)
        for o in outcomes
        if o.case.malignant is not None
    ]
    if by_diagnosis:
        merged = {} if any(one.tells_scc for one in outcomes) else {"scc": "akiec"}
        truths = [(one, merged.get(name, name)) for one in known if (name := one.case.diagnosis)]
        codes = {name: code for code, name in enumerate({name: 0 for _, name in truths})}
        calls = [(one, codes[name], one.named == name) for one, name in truths]
    else:
        calls = [(o, int(bool(o.case.melanoma)), o.called_melanoma == o.case.melanoma) for o in known]
    recipes: dict[str, _Recipe] = {
        "answered": (np.mean, [(o, o.melanoma_probability is not None) for o in outcomes if o.case.labelled]),
        "melanoma_auc": (scores.auc, ranked),
        "melanoma_auc_answered": (scores.auc, answered if len(answered) < len(ranked) else []),
        "melanoma_average_precision": (scores.average_precision, ranked),
        "malignant_auc": (scores.auc, cancers if any(row[2] for row in cancers) else []),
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
class Scorecard:
    """The figures of some outcomes, by the names in `WORDS`, and the counts of what was missed."""

    images: int
    groups: int
    melanomas: int
    figures: dict[str, Figure]
    misses: dict[str, int]

    def to_dict(self) -> dict[str, Any]:
        return {
            "images": self.images,
            "groups": self.groups,
            "melanomas": self.melanomas,
            **{name: figure.value for name, figure in self.figures.items()},
            **self.misses,
            "intervals": {name: figure.interval for name, figure in self.figures.items()},
            "counts": {name: figure.images for name, figure in self.figures.items()},
        }


def _recipes(outcomes: Sequence[Outcome], diagnoses: bool, by_diagnosis: bool) -> dict[str, _Recipe]:
    recipes = _outline_recipes(outcomes) | (_diagnosis_recipes(outcomes, by_diagnosis) if diagnoses else {})
    return {name: recipe for name, recipe in recipes.items() if recipe[1]}


def _estimated(score: Callable[..., Any], rows: list[tuple[Any, ...]]) -> Figure | None:
    used, *columns = zip(*rows, strict=True)
    return estimate(score, [one.case.group for one in used], *map(np.array, columns))


def summarise(
    outcomes: Sequence[Outcome], diagnoses: bool, by_diagnosis: bool, only: Collection[str] | None = None
) -> Scorecard:
    figures = {
        name: figure
        for name, recipe in _recipes(outcomes, diagnoses, by_diagnosis).items()
        if name in (only or WORDS) and (figure := _estimated(*recipe))
    }
    misses = {"errors": sum(one.status == "error" for one in outcomes)}
    if "jaccard" in figures:
        misses["missed_outlines"] = sum(o.tp + o.fp == 0 < o.fn for one in outcomes if (o := one.overlap))
    if "box_iou" in figures:
        misses["missed_boxes"] = sum(one.box_iou is None for one in outcomes if one.overlap)
    if diagnoses:
        misses["withheld"] = sum(one.melanoma_probability is None for one in outcomes if one.case.labelled)
    groups, melanomas = {one.case.group for one in outcomes}, sum(bool(o.case.melanoma) for o in outcomes)
    return Scorecard(len(outcomes), len(groups), melanomas, figures, misses)


def differences(
    first: Sequence[Outcome], second: Sequence[Outcome], names: Collection[str], by_diagnosis: bool
) -> dict[str, Figure]:
    """The second's figures less the first's, with the same patients drawn for both in every resample."""
    before, after = (_recipes(outcomes, True, by_diagnosis) for outcomes in (first, second))
    found = {}
    for name in (name for name in before if name in after and name in names):
        (score, old), (_, new) = before[name], after[name]
        if [row[0].case for row in old] == [row[0].case for row in new]:
            rows = [(*one, *other[1:]) for one, other in zip(old, new, strict=True)]
            if figure := _estimated(partial(_gain, score), rows):
                found[name] = figure
    return found


def _gain(score: Callable[..., Any], *columns: NDArray[Any]) -> float:
    half = len(columns) // 2
    return score(*columns[half:]) - score(*columns[:half])


def swapped_labels(outcomes: Sequence[Outcome]) -> str | None:
    """What to tell the user if the answered cancers rank far below the other lesions."""
    answered = [one for one in outcomes if one.melanoma_probability is not None]
    for label, rows in (
        ("melanoma", [(o.case.melanoma, o.melanoma_probability) for o in answered]),
        (
            "malignant",
            [(o.case.malignant, o.malignant_probability) for o in answered],
        ),
    ):
        truth, given = np.array([row for row in rows if row[0] is not None], float).reshape(-1, 2).T
        if min(truth.sum(), (1 - truth).sum()) >= _FEWEST_SWAPPED and (
            (value := scores.auc(truth, given)) < _SWAPPED_AUC
        ):
            return (
                f"The labels look swapped: the {label} AUC is {value:.2f}, where chance gives 0.5. "
                f"Check which value of your table stands for {label}."
            )
    return None
