"""Training a network to tell the diagnoses apart."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import batched

import cv2
import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from lesionkit.datasets.case import Case
from lesionkit.diagnose.calibration import (
    calibrated,
    softmax,
)
from lesionkit.diagnose.diagnosis import DIAGNOSES
from lesionkit.diagnose.network import crop_box
from lesionkit.evaluate.calibrate import FEWEST
from lesionkit.evaluate.scores import auc, balanced_accuracy, calibration_error
from lesionkit.gate.familiarity import fit_familiar
from lesionkit.models.card import Card
from lesionkit.models.model import Model, Run, bundled
from lesionkit.photo.outline import Outline
from lesionkit.photo.read import read_photo
from lesionkit.segment.network import lesion_map, working_size
from lesionkit.train import calibration, mix
from lesionkit.train.augment.faults import spoil
from lesionkit.train.augment.framing import frame, lesion_box, whole
from lesionkit.train.augment.table import augment
from lesionkit.train.networks.attentive import Attentive
from lesionkit.train.networks.pooled import Pooled
from lesionkit.train.networks.transformer import Transformer
from lesionkit.train.recipe import Recipe, choose
from lesionkit.train.store import Sample, Store
from lesionkit.train.task import Task

NETWORKS: dict[str, Callable[[Recipe, int], nn.Module]] = {
    "pooled": Pooled,
    "transformer": Transformer,
    "attentive": Attentive,
}

_SPARE = 0.12  # of the crop's side, stored on each side of it for turns and shifts
_FAMILIAR = 1000  # validation photos, with fewer of which much that is familiar would seem strange
_SMOOTHING = 0.02
_TEMPERATURE, _LABEL_WEIGHT = 2.0, 0.25  # with a teacher


@dataclass(frozen=True)
class DiagnosisTask(Task):
    population: str = "held-out photos of the data that it was trained on"
    """The words that describe the validation photos, on the card and in reports."""
    source_column: str = ""
    """A column that names each photo's clinic. Each data set counts as a source anyway."""

    leave_out: dict[str, str] = field(default_factory=dict)
    """Cases with this value in this column are not used."""
    faults: float = 0.0
    """The chance that an example is photographed badly."""
    allowance: float = 1.0
    """The threshold is multiplied by this, for clinics whose melanomas are harder than any here."""

    needs = "a diagnosis that the recipe does not leave out"
    taught_each_step = True

    def __post_init__(self) -> None:
        for part in self.recipe.parts():
            choose(NETWORKS, part.network, "network")

    def usable(self, case: Case) -> bool:
        return case.labelled and all(case.columns.get(name) != v for name, v in self.leave_out.items())

    def lacks(self, cases: Sequence[Case]) -> str:
        melanoma, benign = any(c.melanoma for c in cases), any(c.presumed_benign for c in cases)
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
        return mix.chances(cases, self.source_column)

    def example(self, train: Store, index: int, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        sample = train[index]
        box = lesion_box(sample.mask) or whole(sample)
        framed = frame(
            sample, box, self.recipe.size, rng, zoom=(0.75, 1.3), shift=0.08, stretch=1.2, turned=0.6
        )
        # The artefacts keep off the mask, which here stands for the lesion: the middle of the crop.
        height, width = framed.mask.shape
        middle = cv2.ellipse(
            np.zeros_like(framed.mask), ((width / 2, height / 2), (0.7 * width, 0.7 * height), 0), (255,), -1
        )
        pixels = augment(Sample(framed.pixels, middle), self.recipe.augment, rng).pixels
        label = train.cases[index].possible(), mix.leanings(train, self.source_column)[index]
        # A teacher sees the photo before it is spoiled, so that a worse photo learns the good one's answer.
        return spoil(pixels, self.faults, rng)[0], *label, *([pixels] if self.recipe.teacher else [])

    def loss(self, output: Tensor, *targets: Tensor) -> Tensor:
        possible, leaning, *taught = targets
        logs = (output + leaning).log_softmax(1)
        surprise = -logs.masked_fill(~possible, -1e4).logsumexp(1).mean() - _SMOOTHING * logs.mean()
        if not taught:
            return surprise
        own, wanted = ((logits / _TEMPERATURE).log_softmax(1) for logits in (output, taught[0]))
        apart = functional.kl_div(own, wanted, reduction="batchmean", log_target=True)
        return _TEMPERATURE**2 * apart + _LABEL_WEIGHT * surprise

    def score(self, run: Run, validation: Store) -> dict[str, float]:
        width, height = self.recipe.size
        crops = (sample.pixels[sample.mask > 0].reshape(height, width, 3) for sample in validation)
        logits = np.concatenate([run(np.stack(some)) for some in batched(crops, 32, strict=False)])
        cases, probabilities = validation.cases, softmax(logits)
        melanoma, sources = (
            np.array([bool(c.melanoma) for c in cases]),
            np.array(list(map(mix.source, cases))),
        )
        # Pooled, the sources' different mixes would flatter a network that can tell the sources apart.
        parts = [own for name in np.unique(sources) if melanoma[own := sources == name].sum() >= FEWEST]
        melanoma_auc = float(np.mean([auc(melanoma[own], probabilities[own, 0]) for own in parts or [...]]))
        balanced = _balanced(cases, probabilities)
        goal = float(np.nansum([0.8 * melanoma_auc, 0.2 * balanced]))  # Partial labels give only the first.
        return {"goal": goal, "melanoma_auc": melanoma_auc, "uncalibrated_balanced_accuracy": balanced}

    def finish(self, model: Model, validation: Store) -> Card:
        cases, outputs = validation.cases, calibration.case_outputs(validation.cases, model)
        card = replace(model.card, classes=DIAGNOSES)
        card = calibration.fitted(card, cases, outputs["logits"], self.population, self.allowance)
        if "embedding" in outputs and len(cases) >= _FAMILIAR:
            card = replace(card, settings={"familiar": fit_familiar(outputs["embedding"])})
        probabilities = calibrated(outputs["logits"], card)
        melanoma = np.array([bool(case.melanoma) for case in cases])
        scores = {
            "melanoma_auc": auc(melanoma, probabilities[:, 0]),
            "balanced_accuracy": _balanced(cases, probabilities / card.priors),
            "calibration_error": calibration_error(melanoma, probabilities[:, 0]),
        }
        return replace(card, scores={name: value for name, value in scores.items() if np.isfinite(value)})


def _balanced(cases: Sequence[Case], odds: np.ndarray) -> float:
    """The balanced accuracy over the cases with an exact diagnosis."""
    truth = np.array([DIAGNOSES.index(case.diagnosis) if case.diagnosis else -1 for case in cases])
    return balanced_accuracy(truth[truth >= 0], odds[truth >= 0].argmax(axis=1))
