"""Training a network to tell the seven diagnoses apart."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from lesionkit.datasets.case import Case
from lesionkit.diagnose.calibration import (
    calibrated,
    performance,
    softmax,
)
from lesionkit.diagnose.diagnosis import DIAGNOSES
from lesionkit.diagnose.network import crop_box
from lesionkit.evaluate.calibrate import FEWEST
from lesionkit.evaluate.logits import case_logits, fit_to_cases
from lesionkit.evaluate.scores import auc, balanced_accuracy, calibration_error
from lesionkit.models.card import Card
from lesionkit.models.model import Model, Run, bundled
from lesionkit.photo.outline import Outline
from lesionkit.photo.read import read_photo
from lesionkit.segment.network import lesion_map, working_size
from lesionkit.train.augment.framing import frame, lesion_box, whole
from lesionkit.train.augment.table import augment
from lesionkit.train.corpus import FOLDER
from lesionkit.train.networks.classifier import Classifier
from lesionkit.train.networks.transformer import Transformer
from lesionkit.train.recipe import Recipe, choose
from lesionkit.train.store import Sample, Store
from lesionkit.train.task import Task

NETWORKS: dict[str, Callable[[Recipe, int], nn.Module]] = {"pooled": Classifier, "transformer": Transformer}

_SPARE = 0.12  # of the crop's side, stored on each side of it for turns and shifts


@dataclass(frozen=True)
class DiagnosisTask(Task):
    population: str = "held-out photos of the data that it was trained on"
    source_column: str = ""
    """A column that names each photo's clinic. Each data set counts as a source anyway."""

    needs = "one of the seven diagnoses"

    def __post_init__(self) -> None:
        for part in self.recipe.parts():
            choose(NETWORKS, part.network, "network")

    def usable(self, case: Case) -> bool:
        return case.diagnosis in DIAGNOSES

    def lacks(self, cases: Sequence[Case]) -> str:
        melanoma, benign = map(any, _outcomes(cases))
        return "melanoma" if not melanoma else "" if benign else "benign lesion"

    def prepare(self, case: Case) -> Sample:
        """The crop that inference would take, with some room round it. The mask marks that crop."""
        photo, segmenter = read_photo(case.image), bundled("outline")
        view = photo.view(working_size(photo.field, segmenter.card.input_size))
        outline = Outline.from_field(lesion_map(view.pixels, segmenter.run), 0.5, photo.size, view.box)
        crop = crop_box(outline.box if outline else photo.field, photo.field)
        stored = crop.grown(_SPARE).clipped(photo.field)
        width, height = self.recipe.size
        view = photo.view(
            (round(width * stored.width / crop.width), round(height * stored.height / crop.height)), stored
        )
        x, y = view.to_view(crop[:2]).round().astype(int)
        mask = np.zeros(view.size[::-1], np.uint8)
        mask[min(y, view.size[1] - height) :, min(x, view.size[0] - width) :][:height, :width] = 255
        return Sample(view.pixels, mask)

    def network(self, train: Store) -> nn.Module:
        return NETWORKS[self.recipe.network](self.recipe, len(DIAGNOSES))

    def chances(self, cases: Sequence[Case]) -> np.ndarray:
        """Classes by the square root of their size, and melanoma equally often within every source.

        Otherwise a clinic that sent mostly melanomas teaches the network to recognise that clinic's camera.
        """
        sizes = Counter(case.diagnosis for case in cases)
        chances = np.array([sizes[case.diagnosis] ** -0.5 for case in cases])
        melanoma = np.array([case.diagnosis == "mel" for case in cases])
        sources = np.array([f"{c.columns[FOLDER]}/{c.columns.get(self.source_column, '')}" for c in cases])
        share = chances[melanoma].sum() / chances.sum()
        for source in np.unique(sources):
            own = sources == source
            if 0 < melanoma[own].sum() < own.sum():
                total = chances[own].sum()
                for kind, wanted in ((own & melanoma, share), (own & ~melanoma, 1 - share)):
                    chances[kind] *= total * wanted / chances[kind].sum()
        return chances

    def example(self, train: Store, index: int, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        sample = train[index]
        box = lesion_box(sample.mask) or whole(sample)
        framed = frame(sample, box, self.recipe.size, rng, zoom=(0.85, 1.3), shift=0.07, turned=0.7)
        # The artefacts keep off the mask, which here stands for the lesion: the middle of the crop.
        height, width = framed.mask.shape
        middle = np.zeros_like(framed.mask)
        middle[height // 6 : -height // 6, width // 6 : -width // 6] = 255
        pixels = augment(Sample(framed.pixels, middle), self.recipe.augment, rng).pixels
        return pixels, np.array(DIAGNOSES.index(str(train.cases[index].diagnosis)))

    def loss(self, output: Tensor, *targets: Tensor) -> Tensor:
        return functional.cross_entropy(output, targets[0], label_smoothing=0.02)

    def score(self, run: Run, validation: Store) -> dict[str, float]:
        width, height = self.recipe.size
        crops = (sample.pixels[sample.mask > 0].reshape(1, height, width, 3) for sample in validation)
        probabilities = softmax(np.concatenate([run(crop) for crop in crops]))
        truth = _labels(validation.cases)
        melanoma_auc = auc(truth == 0, probabilities[:, 0])
        balanced = balanced_accuracy(truth, probabilities.argmax(axis=1))
        goal = float(np.nan_to_num(0.8 * melanoma_auc) + 0.2 * balanced)
        return {"goal": goal, "melanoma_auc": melanoma_auc, "uncalibrated_balanced_accuracy": balanced}

    def finish(self, model: Model, validation: Store, external: Sequence[Case]) -> Card:
        cases = validation.cases
        logits, truth = case_logits(cases, model), _labels(cases)
        population = f"{len(cases):,} {self.population}, {np.mean(truth == 0):.0%} of them melanomas"
        card = replace(model.card, classes=DIAGNOSES, population=population)
        card = fit_to_cases(card, cases, logits)
        if len({case.group for case in cases if case.melanoma}) < FEWEST:
            # A threshold set on a handful of melanomas would clear others with a stated sensitivity of 100%.
            card = replace(card, operating_point={}, calibration=card.calibration | {"rough": True})
        elif external:
            elsewhere = performance(card, case_logits(external, model), *_outcomes(external))
            card = replace(card, operating_point=card.operating_point | {"other_clinics": elsewhere})
        probabilities = calibrated(logits, card)
        scores = {
            "melanoma_auc": auc(truth == 0, probabilities[:, 0]),
            "balanced_accuracy": balanced_accuracy(truth, (probabilities / card.priors).argmax(axis=1)),
            "calibration_error": calibration_error(truth == 0, probabilities[:, 0]),
        }
        return replace(card, scores=scores)


def _labels(cases: Sequence[Case]) -> np.ndarray:
    return np.array([DIAGNOSES.index(str(case.diagnosis)) for case in cases])


def _outcomes(cases: Sequence[Case]) -> tuple[list[bool], list[bool]]:
    """Which cases are melanomas, and which are benign."""
    return [bool(case.melanoma) for case in cases], [case.presumed_benign for case in cases]
