"""Training YOLOv3 to box a lesion and to tell melanoma from the rest. The boxes come from the masks."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import cv2
import numpy as np
from torch import Tensor, nn

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.analysis.method import Target
from lesionkit.batch.stream import map_in_order
from lesionkit.datasets.case import Case
from lesionkit.diagnose.calibration import calibrated, fit_calibration
from lesionkit.diagnose.yolo import CLASSES, class_logits, lesion_logits
from lesionkit.errors import InputError
from lesionkit.evaluate.scores import auc, calibration_error
from lesionkit.methods.yolo_box import yolo_box
from lesionkit.models.card import Card
from lesionkit.models.model import Model, Run
from lesionkit.photo.read import read_photo
from lesionkit.segment.yolo import choose_lesion, detect, predictions
from lesionkit.train.augment.ashraf import SETS
from lesionkit.train.augment.framing import lesion_box, whole
from lesionkit.train.corpus import FOLDER
from lesionkit.train.networks.yolo import Yolo, cluster_anchors
from lesionkit.train.recipe import choose
from lesionkit.train.store import Sample, Store
from lesionkit.train.tasks.outline import OutlineTask
from lesionkit.train.yolo_loss import yolo_loss

_MOST_LESIONS = 4  # in one example; mirroring at the frame makes more than one
_LEAST_SHARE = 0.3  # of the largest region's area, for another region to be a lesion
_BOXES_FOR_ANCHORS = 2000


def mask_boxes(mask: np.ndarray) -> np.ndarray:
    """The centre, width and height of a mask's main regions as shares of it, largest first, then zeros."""
    regions = cv2.connectedComponentsWithStats((mask > 127).view(np.uint8))[2][1:]
    regions = regions[np.argsort(-regions[:, 4])[:_MOST_LESIONS]]
    regions = regions[regions[:, 4] >= _LEAST_SHARE * regions[:, 4].max(initial=0)]
    boxes = np.zeros((_MOST_LESIONS, 4), np.float32)
    boxes[: len(regions)] = np.hstack([regions[:, :2] + regions[:, 2:4] / 2, regions[:, 2:4]])
    return boxes / np.tile(mask.shape[::-1], 2).astype(np.float32)


@dataclass(frozen=True)
class DetectionTask(OutlineTask):
    """Frames its examples as the outline task does. The defaults are YOLOv3's; see `yolo_loss`."""

    loss_function: Literal["squared", "giou"] = "squared"
    """The box's loss; or `giou`."""
    anchor_iou: float = 1.0
    """Besides the best anchor, every one above this IoU answers for a lesion."""
    class_weight: float = 1.0
    """The weight of the classes' loss. Raise it with `giou`."""
    depth: int = 2
    """Pairs of convolutions at each scale."""
    outline_unmasked: bool = False
    """Whether a photo without a mask is used, with the box of the default method's outline."""
    population: str = "validation photos of the data that it was trained on"
    """The words that describe the validation photos, on the card and in reports."""

    def __post_init__(self) -> None:
        choose(SETS, self.augment_set, "augment_set")
        if not min(self.anchor_iou, self.class_weight, self.depth, self.close_up, self.plain_skin) >= 0:
            raise InputError("None of the recipe's [settings] can be negative.")
        if self.recipe.size[1] > self.recipe.size[0]:
            raise InputError("A detector's size cannot be higher than wide: portrait photos are turned.")

    def usable(self, case: Case) -> bool:
        return case.mask is not None or (self.outline_unmasked and case.melanoma is not None)

    def prepare(self, case: Case) -> Sample:
        sample = super().prepare(case)
        if case.mask:
            return sample
        outline = Analyzer().segment(np.ascontiguousarray(sample.pixels)).outline
        return Sample(sample.pixels, outline.mask() * np.uint8(255)) if outline else sample

    def network(self, train: Store) -> nn.Module:
        some = range(0, len(train), 1 + len(train) // _BOXES_FOR_ANCHORS)
        sizes = np.array([mask_boxes(train[index].mask)[0, 2:] for index in some])
        if not sizes.any():
            raise InputError("Every training mask is empty, so there is no box to learn.")
        return Yolo(self.recipe, cluster_anchors(sizes[sizes.all(axis=1)]), len(CLASSES), self.depth)

    def chances(self, cases: Sequence[Case]) -> np.ndarray:
        """Data sets by the fourth root of their size, and the classes in each by the square root."""
        kinds = [(case.columns[FOLDER], case.melanoma) for case in cases]
        sets, classes = Counter(folder for folder, _ in kinds), Counter(kinds)
        return np.array([sets[kind[0]] ** -0.25 * classes[kind] ** -0.5 for kind in kinds])

    def example(self, train: Store, index: int, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        pixels, mask = super().example(train, index, rng)
        return pixels, mask_boxes(mask[0]), np.array(train.cases[index].melanoma, np.float32)

    def loss(self, output: Tensor, *targets: Tensor) -> Tensor:
        return yolo_loss(
            output,
            *targets,
            anchor_iou=self.anchor_iou,
            giou=self.loss_function == "giou",
            class_weight=self.class_weight,
        )

    def score(self, run: Run, validation: Store) -> dict[str, float]:
        ious, logits = [], []
        for sample in validation:
            rows, frame, truth = predictions(sample.pixels, run, 1), whole(sample), lesion_box(sample.mask)
            lesion, _ = choose_lesion(detect(rows, frame), frame)
            ious.append(lesion.box.iou(truth) if lesion and truth else 0.0)
            logits.append(class_logits(rows, frame, lesion.box if lesion else frame))
        box_iou, melanoma_auc = float(np.mean(ious)), _auc(validation.cases, np.array(logits))
        return {
            "goal": box_iou + float(np.nan_to_num(melanoma_auc)),
            "box_iou": box_iou,
            "melanoma_auc": melanoma_auc,
        }

    def finish(self, model: Model, validation: Store) -> Card:
        """Calibrate on the class scores as yolo-fuzzy reads them, if both classes are there."""
        card = replace(
            model.card, classes=CLASSES, scores={"box_iou": self.score(model.run, validation)["box_iou"]}
        )
        cases = [case for case in validation.cases if case.melanoma is not None]
        melanoma = np.array([case.melanoma for case in cases], bool)
        if melanoma.all() or not melanoma.any():
            return card
        logits = np.array(list(map_in_order(partial(_case_logits, model), cases)))
        card = fit_calibration(card, logits, np.column_stack([melanoma, ~melanoma]))
        scores = {
            "melanoma_auc": _auc(cases, logits),
            "calibration_error": calibration_error(melanoma, calibrated(logits, card)[:, 0]),
        }
        population = f"{len(cases):,} {self.population}, {melanoma.mean():.0%} of them melanomas"
        return replace(card, population=population, scores=card.scores | scores)


def _case_logits(model: Model, case: Case) -> np.ndarray:
    photo = read_photo(case.image)
    return lesion_logits(photo, yolo_box(photo, Target(photo.field), model).box or photo.field, model)


def _auc(cases: Sequence[Case], logits: np.ndarray) -> float:
    melanoma = np.array([case.melanoma for case in cases], float)
    known = np.isfinite(melanoma)
    return auc(melanoma[known] > 0, logits[known, 0] - logits[known, 1])
