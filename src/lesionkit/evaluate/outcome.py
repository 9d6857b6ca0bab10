"""What a method, or someone's predictions, made of one case, set beside the truth."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.datasets.case import Case
from lesionkit.diagnose.diagnosis import Diagnosis
from lesionkit.diagnose.isic import scc_as_akiec
from lesionkit.evaluate.scores import Overlap, overlap
from lesionkit.models.card import Card
from lesionkit.photo.geometry import Box, Mask, Size
from lesionkit.photo.masks import read_mask
from lesionkit.photo.photo import Photo
from lesionkit.photo.read import PhotoError, read_photo

OVERLAP_SCORES = (
    "jaccard",
    "dice",
    "thresholded_jaccard",
    "accuracy",
    "sensitivity",
    "specificity",
    "precision",
)
_SKETCH_PX = 256


@dataclass(frozen=True)
class Outcome:
    """`overlap` is None where the outline is not scored, and a probability is None where it was withheld.

    `named` is the likeliest of the diagnoses and `called_melanoma` the likelier of melanoma or not,
    both with the classes taken as equally common. `sketches` are the true and the predicted mask, small.
    `lesion_share` is the share of the photo under the true mask, or else within the method's outline.
    """

    case: Case
    status: str = "ok"
    message: str = ""
    overlap: Overlap | None = None
    size: Size | None = None
    lesion_share: float | None = None
    box_iou: float | None = None
    sketches: tuple[bytes, bytes] | None = None
    outline_confidence: float | None = None
    melanoma_probability: float | None = None
    malignant_probability: float | None = None
    photo_kind: str | None = None
    tells_scc: bool = False
    called_melanoma: bool | None = None
    named: str | None = None
    suspicious: bool | None = None

    def with_outline(self, predicted: Mask | None, photo: Photo | None, box: Box | None = None) -> Outcome:
        """Score a mask against the case's own. No mask at all is scored as an empty one."""
        if self.case.mask is None:
            return self
        try:
            truth = read_mask(self.case.mask, photo)
        except PhotoError as error:
            return replace(self, status="error", message=f"The true mask cannot be used. {error}")
        predicted = np.zeros_like(truth) if predicted is None else predicted
        if predicted.shape != truth.shape:
            sizes = [f"{mask.shape[1]} × {mask.shape[0]}" for mask in (predicted, truth)]
            raise PhotoError(f"It has {sizes[0]} pixels, but the true mask has {sizes[1]}.")
        return replace(
            self,
            overlap=overlap(truth, predicted),
            size=(truth.shape[1], truth.shape[0]),
            lesion_share=np.count_nonzero(truth) / truth.size,
            box_iou=None if box is None else _box_iou(box, truth),
            sketches=(_sketch(truth), _sketch(predicted)),
        )

    def with_diagnosis(self, diagnosis: Diagnosis, card: Card | None = None, scc: bool = True) -> Outcome:
        """Without a card's priors, the probabilities are taken to be for equally common classes already.

        `scc` is whether the truth tells squamous cell carcinoma from `akiec`.
        """
        given = diagnosis.probabilities or {}
        priors = dict(zip(card.classes, card.priors, strict=False)) if card else {}
        chances, shares = (given, priors) if scc else (scc_as_akiec(given), scc_as_akiec(priors))
        odds = {name: p / shares.get(name, 1.0) for name, p in chances.items()}
        best = [name for name in odds if odds[name] == max(odds.values())]
        return replace(
            self,
            melanoma_probability=diagnosis.melanoma_probability,
            malignant_probability=diagnosis.malignant_probability,
            tells_scc="scc" in odds,
            called_melanoma=diagnosis.melanoma_probability > priors.get("mel", 0.5),
            # As in ISIC's scorer, a tie names nothing, and is wrong.
            named=None if not odds else best[0] if len(best) == 1 else "undecided",
            suspicious=diagnosis.suspicious,
        )

    @property
    def lesion_size(self) -> str:
        """Empty where there is neither a true mask nor an outline."""
        share = self.lesion_share
        return "" if share is None else "small" if share < 0.05 else "medium" if share < 0.3 else "large"

    def to_row(self) -> dict[str, Any]:
        case = self.case
        return {
            "image": case.id,
            "status": self.status,
            "message": self.message,
            "group": case.group,
            **{name: self.overlap and getattr(self.overlap, name) for name in OVERLAP_SCORES},
            "box_iou": self.box_iou,
            "lesion_size": self.lesion_size,
            "outline_confidence": self.outline_confidence,
            "true_diagnosis": case.diagnosis,
            "true_melanoma": case.melanoma,
            "true_malignant": case.malignant,
            "melanoma_probability": self.melanoma_probability,
            "malignant_probability": self.malignant_probability,
            "predicted_diagnosis": self.named,
            "suspicious": self.suspicious,
        }


def _box_iou(box: Box, truth: Mask) -> float:
    x, y, width, height = cv2.boundingRect(truth.view(np.uint8))
    return float(box.iou(Box(x, y, x + width, y + height)))


def _sketch(mask: Mask) -> bytes:
    """As a PNG of a few hundred bytes, so that a large evaluation can keep every one for its plots."""
    zoom = _SKETCH_PX / max(mask.shape)
    size = [max(1, round(side * zoom)) for side in mask.shape[::-1]]
    small = cv2.resize(mask.view(np.uint8), size, interpolation=cv2.INTER_NEAREST_EXACT)
    return cv2.imencode(".png", small * 255, [cv2.IMWRITE_PNG_BILEVEL, 1])[1].tobytes()


def run_method(analyzer: Analyzer, outlines: bool, diagnoses: bool, scc: bool, case: Case) -> Outcome:
    diagnose = diagnoses and case.labelled
    photo = None
    with suppress(PhotoError):  # The analyzer makes a result of that.
        photo = read_photo(case.image)
    source = photo or case.image
    result = analyzer.analyze(source, read_ruler=False) if diagnose else analyzer.segment(source)
    outcome = Outcome(
        case,
        result.status,
        result.message,
        outline_confidence=result.outline_confidence,
        photo_kind=result.photo_kind,
    )
    if outline := result.outline:
        outcome = replace(outcome, lesion_share=outline.area_px / (outline.size[0] * outline.size[1]))
    if outlines and case.mask:
        outcome = outcome.with_outline(result.mask, photo, result.box)
    if result.diagnosis:
        card = analyzer.diagnosis_card
        outcome = outcome.with_diagnosis(result.diagnosis, card and card.for_kind(result.photo_kind), scc)
    return outcome
