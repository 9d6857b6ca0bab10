"""Training a network to outline the lesion."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import cv2
import numpy as np
from pydantic import Field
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
from lesionkit.segment.network import LesionMap, lesion_map
from lesionkit.train.augment.ashraf import SETS
from lesionkit.train.augment.faults import spoil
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
    """`bce_jaccard`, `bce`, `dice`, `bce_dice` (0.2 and 0.8), `focal` (power 2),
    `tversky` (a missed pixel weighs 0.7),
    `focal_tversky` (power 0.75)."""
    hair_removal: bool = False
    """Black-hat and inpainting. The model then gets the same when it is used."""
    augment_set: str = "none"
    """Ashraf et al.'s set `three`, `seven` or `ten`. `[augment]` adds to it, and changes its chances."""
    reframe: bool = True
    """Whether examples are zoomed, shifted, stretched, flipped and turned at random. The next two need it."""
    close_up: float = 0.0
    """The chance that an example is framed on the lesion, up to where the lesion overfills the frame."""
    plain_skin: float = 0.0
    """The chance that an example is a crop without the lesion."""
    balance: bool = False
    """Whether each data set is drawn equally often, and its diagnoses by the square root of their size."""
    faults: float = 0.0
    """The chance that an example is photographed badly."""
    detail: float = 1.0
    """Photos are kept at this multiple of the recipe's size, so that close-ups stay sharp."""
    level: Annotated[float, Field(gt=0, lt=1)] = 0.5
    """The outline runs where the map falls to this share of its peak. It does not change what is learned."""

    needs = "a mask"

    def __post_init__(self) -> None:
        choose(LOSSES, self.loss_function, "loss_function")
        if not (min(self.close_up, self.plain_skin) >= 0 and self.close_up + self.plain_skin <= 1):
            raise InputError("The recipe's close_up and plain_skin are chances, and at most 1 together.")
        choose(SETS, self.augment_set, "augment_set")
        for part in self.recipe.parts():
            choose(NETWORKS, part.network, "network")

    def usable(self, case: Case) -> bool:
        return case.mask is not None or bool(self.recipe.teacher)

    def lacks(self, cases: Sequence[Case]) -> str:
        return "" if any(case.mask for case in cases) else "mask"

    def prepare(self, case: Case) -> Sample:
        width, height = (round(self.detail * side) for side in self.recipe.size)
        sample = masked_sample(case, (width, height))
        return Sample(inpaint_hair(sample.pixels), sample.mask) if self.hair_removal else sample

    def taught(self, teacher: Model, case: Case) -> Sample:
        sample = self.prepare(case)
        return self.blended(case, sample, lesion_map(self._fitted(sample).pixels, teacher.run, 4))

    def blended(self, case: Case, sample: Sample, values: LesionMap) -> Sample:
        """Halfway between the mask and a teacher's map, which evens out the annotators' styles.

        A photo without a mask has the map alone. It does show a lesion, however faint the teacher finds it.
        """
        taught = 255 * cv2.resize(values / max(values.max(), 1e-3), sample.mask.shape[::-1]).clip(0, 1)
        return Sample(
            sample.pixels, ((sample.mask + taught) / 2 if case.mask else taught).round().astype("u1")
        )

    def _fitted(self, sample: Sample) -> Sample:
        planes = sample.pixels, sample.mask
        return Sample(
            *(cv2.resize(plane, self.recipe.size, interpolation=cv2.INTER_AREA) for plane in planes)
        )

    def _masked(self, validation: Store) -> Iterator[Sample]:
        return (self._fitted(validation[index]) for index, case in enumerate(validation.cases) if case.mask)

    def chances(self, cases: Sequence[Case]) -> np.ndarray:
        if not self.balance:
            return super().chances(cases)
        sets = [f"{case.columns[FOLDER]}/{case.mask is None}" for case in cases]
        sizes = Counter(zip(sets, (case.diagnosis for case in cases), strict=True))
        chances = np.array([sizes[own, c.diagnosis] ** -0.5 for own, c in zip(sets, cases, strict=True)])
        masked = np.array([case.mask is not None for case in cases])
        # The photos without masks count as half a set.
        _, indices = np.unique(np.where(masked, sets, ""), return_inverse=True)
        return np.where(masked, 1, 0.5) * chances / np.bincount(indices, chances)[indices]

    def network(self, train: Store) -> nn.Module:
        return NETWORKS[self.recipe.network](self.recipe)

    def example(self, train: Store, index: int, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        sample = self._framed(train[index], rng) if self.reframe else self._fitted(train[index])
        sample = augment(sample, SETS[self.augment_set] | self.recipe.augment, rng)
        pixels = spoil(sample.pixels, self.faults, rng)[0] if self.faults else sample.pixels
        return pixels, sample.mask[None]

    def _framed(self, sample: Sample, rng: np.random.Generator) -> Sample:
        size, draw = self.recipe.size, rng.random()
        if draw < self.plain_skin and (skin := plain_skin(sample, size, rng)):
            return skin
        if draw > 1 - self.close_up and (lesion := lesion_box(sample.mask)):
            height, width = sample.mask.shape
            share = max(lesion.width / width, lesion.height / height, 0.15) * log_uniform(rng, 0.85, 2.6)
            (x, y), half = lesion.centre, min(share, 1.0) / 2
            box = Box(x - half * width, y - half * height, x + half * width, y + half * height)
            return frame(sample, box, size, rng, zoom=(1, 1))
        return frame(
            sample, whole(sample), size, rng, stretch=1.25, shift=0.25 if rng.random() < 0.15 else 0.08
        )

    def loss(self, output: Tensor, *targets: Tensor) -> Tensor:
        return LOSSES[self.loss_function](output, targets[0] / 255)

    def score(self, run: Run, validation: Store) -> dict[str, float]:
        jaccards = [
            overlap(s.mask > 127, lesion_map(s.pixels, run) > 0.5).jaccard for s in self._masked(validation)
        ]
        return {"jaccard": float(np.mean(jaccards))}

    def finish(self, model: Model, validation: Store) -> Card:
        card = replace(model.card, scores=self.score(model.run, validation))
        card = with_confidence(card, model, [case for case in validation.cases if case.mask])
        return with_postprocessing(card, model.run, lambda: self._masked(validation))
