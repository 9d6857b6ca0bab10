"""Training a network to outline the lesion."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from torch import Tensor, nn

from lesionkit.clean.black_hat import inpaint_hair
from lesionkit.datasets.case import Case
from lesionkit.errors import InputError
from lesionkit.evaluate.scores import overlap
from lesionkit.models.card import Card
from lesionkit.models.model import Model, Run
from lesionkit.photo.geometry import Box, Size
from lesionkit.photo.masks import read_mask
from lesionkit.photo.read import read_photo
from lesionkit.segment.network import lesion_map
from lesionkit.train.augment.ashraf import SETS
from lesionkit.train.augment.framing import frame, lesion_box, log_uniform, plain_skin, whole
from lesionkit.train.augment.table import augment
from lesionkit.train.confidence import with_confidence
from lesionkit.train.corpus import FOLDER
from lesionkit.train.losses import LOSSES
from lesionkit.train.networks.pyramid import Pyramid
from lesionkit.train.networks.resunet import ResUNet
from lesionkit.train.networks.resunet_plus_plus import ResUNetPlusPlus
from lesionkit.train.networks.transformer import PatchOutline
from lesionkit.train.networks.unet import UNet
from lesionkit.train.postprocessing import with_postprocessing
from lesionkit.train.recipe import Recipe, choose
from lesionkit.train.store import Sample, Store
from lesionkit.train.task import Task

NETWORKS: dict[str, Callable[[Recipe], nn.Module]] = {
    "pyramid": Pyramid,
    "patches": PatchOutline,
    "unet": UNet,
    "resunet": ResUNet,
    "resunet++": ResUNetPlusPlus,
}


def masked_sample(case: Case, size: Size) -> Sample:
    """A case's field and its expert mask at `size`, a portrait photo laid on its side."""
    photo = read_photo(case.image)
    upright = photo.field.height > photo.field.width and size[0] > size[1]
    view = photo.view(size[::-1] if upright else size)
    mask = np.zeros(view.size[::-1], np.uint8)
    if case.mask:
        x0, y0, x1, y1 = (round(edge) for edge in view.box)
        truth = read_mask(case.mask, photo.size)[y0:y1, x0:x1]
        mask = cv2.resize(truth * np.uint8(255), view.size, interpolation=cv2.INTER_AREA)
    return Sample(view.pixels.swapaxes(0, 1), mask.T) if upright else Sample(view.pixels, mask)


@dataclass(frozen=True)
class OutlineTask(Task):
    loss_function: str = "bce_jaccard"
    hair_removal: bool = False
    augment_set: str = "none"
    """One of the paper's sets. The recipe's `[augment]` adds to it."""
    reframe: bool = True
    """Whether examples are zoomed, shifted, stretched, flipped and turned at random."""
    close_up: float = 0.0
    """The chance that an example is framed on the lesion, up to where the lesion overfills the frame."""
    plain_skin: float = 0.0
    """The chance that an example is a crop without the lesion."""
    balance: bool = False
    """Whether each data set is drawn equally often, and its diagnoses by the square root of their size."""

    needs = "a mask"

    def __post_init__(self) -> None:
        choose(LOSSES, self.loss_function, "loss_function")
        if not (min(self.close_up, self.plain_skin) >= 0 and self.close_up + self.plain_skin <= 1):
            raise InputError("The recipe's close_up and plain_skin are chances, and at most 1 together.")
        choose(SETS, self.augment_set, "augment_set")
        for part in self.recipe.parts():
            choose(NETWORKS, part.network, "network")

    def usable(self, case: Case) -> bool:
        return case.mask is not None

    def prepare(self, case: Case) -> Sample:
        sample = masked_sample(case, self.recipe.size)
        return Sample(inpaint_hair(sample.pixels), sample.mask) if self.hair_removal else sample

    def taught(self, teacher: Model, case: Case) -> Sample:
        """Halfway between the mask and the teacher's map, which evens out the annotators' styles."""
        sample = self.prepare(case)
        mask = (sample.mask + 255 * lesion_map(sample.pixels, teacher.run)) / 2
        return Sample(sample.pixels, mask.round().astype(np.uint8))

    def chances(self, cases: Sequence[Case]) -> np.ndarray:
        if not self.balance:
            return super().chances(cases)
        sizes = Counter((case.columns[FOLDER], case.diagnosis) for case in cases)
        chances = np.array([sizes[case.columns[FOLDER], case.diagnosis] ** -0.5 for case in cases])
        _, sets = np.unique([case.columns[FOLDER] for case in cases], return_inverse=True)
        return chances / np.bincount(sets, chances)[sets]

    def network(self, train: Store) -> nn.Module:
        return NETWORKS[self.recipe.network](self.recipe)

    def example(self, train: Store, index: int, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        sample = self._framed(train[index], rng) if self.reframe else train[index]
        sample = augment(sample, SETS[self.augment_set] | self.recipe.augment, rng)
        return sample.pixels, sample.mask[None]

    def _framed(self, sample: Sample, rng: np.random.Generator) -> Sample:
        size, draw = self.recipe.size, rng.random()
        if draw < self.plain_skin and (skin := plain_skin(sample, size, rng)):
            return skin
        if draw > 1 - self.close_up and (lesion := lesion_box(sample.mask)):
            share = max(lesion.width / size[0], lesion.height / size[1], 0.15) * log_uniform(rng, 0.85, 2.6)
            (x, y), half = lesion.centre, min(share, 1.0) / 2
            box = Box(x - half * size[0], y - half * size[1], x + half * size[0], y + half * size[1])
            return frame(sample, box, size, rng, zoom=(1, 1))
        return frame(
            sample, whole(sample), size, rng, stretch=1.25, shift=0.25 if rng.random() < 0.15 else 0.08
        )

    def loss(self, output: Tensor, *targets: Tensor) -> Tensor:
        return LOSSES[self.loss_function](output, targets[0] / 255)

    def score(self, run: Run, validation: Store) -> dict[str, float]:
        jaccards = [overlap(s.mask > 127, lesion_map(s.pixels, run) > 0.5).jaccard for s in validation]
        return {"jaccard": float(np.mean(jaccards))}

    def finish(self, model: Model, validation: Store, external: Sequence[Case]) -> Card:
        card = replace(model.card, scores=self.score(model.run, validation))
        card = with_confidence(card, model, validation.cases)
        return with_postprocessing(card, model.run, validation)
