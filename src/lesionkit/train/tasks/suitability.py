"""Training a network to tell the kind of a picture, and its faults."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from lesionkit.datasets.case import Case
from lesionkit.errors import InputError
from lesionkit.gate.quality import FAULTS
from lesionkit.gate.suitability import KINDS, READINGS, Kind, decide, readings
from lesionkit.models.card import Card
from lesionkit.models.model import Model, Run
from lesionkit.photo.geometry import Pixels
from lesionkit.photo.read import read_photo
from lesionkit.photo.window import window
from lesionkit.segment.network import working_size
from lesionkit.train.augment import artefacts, scenes
from lesionkit.train.augment.faults import spoil
from lesionkit.train.augment.framing import frame, log_uniform, plain_skin, whole
from lesionkit.train.augment.table import augment
from lesionkit.train.corpus import FOLDER
from lesionkit.train.networks.gate import Gate
from lesionkit.train.store import Sample, Store
from lesionkit.train.task import Task
from lesionkit.train.tasks.outline import masked_sample

_SHARES = {Kind.DERMOSCOPIC: 0.5, Kind.CAMERA: 0.27, Kind.NOT_SKIN: 0.23}  # of the examples, by their source
_INKED = 0.12  # of the examples
_PLAIN_SKIN, _TOO_POOR = 0.4, 0.04  # of the dermoscopic examples, made into these where they can be
_REFUSED = 0.002  # of the validation lesions may pass each of these limits
_LEAST_LIMITS = {"not_skin": 0.2, "second_opinion": 0.2, "plain_skin": 0.5}


@dataclass(frozen=True)
class SuitabilityTask(Task):
    camera: tuple[str, ...] = ()
    """The names of the data sets' folders that hold ordinary photos of skin."""
    not_skin: tuple[str, ...] = ()
    """The same for pictures of other things. All further sets are dermoscopic."""
    faults: float = 0.0
    """The chance that an example is photographed badly. The network learns how, and how much."""
    limits: dict[str, float] = field(default_factory=dict)
    """For `blurred`, `shaken`, `tinted`, `washed_out`, `dark`, `compressed`: the grade, from 0 to 1, past
    which an answer is withheld. It is 0.5 unless given."""
    _indices: dict[Kind, list[int]] = field(default_factory=dict, init=False)

    needs = "a picture"

    def usable(self, case: Case) -> bool:
        return True

    def _kind(self, case: Case) -> Kind:
        folder = case.columns[FOLDER]
        if case.kind == "camera" or folder in self.camera:
            return Kind.CAMERA
        return Kind.NOT_SKIN if folder in self.not_skin else Kind.DERMOSCOPIC

    def prepare(self, case: Case) -> Sample:
        # Other things are stored larger, so that close crops of the few pictures stay sharp.
        zoom = 3 if self._kind(case) is Kind.NOT_SKIN else 1
        width, height = working_size(read_photo(case.image).field, self.recipe.size)
        return masked_sample(case, (zoom * width, zoom * height))

    def network(self, train: Store) -> nn.Module:
        if missing := [kind.value for kind in _SHARES if not self._of_kind(train, kind)]:
            raise InputError(
                f"The data has no {missing[0]} photos. The recipe's [settings] name their folders."
            )
        return Gate(self.recipe, len(READINGS) - 1)

    def _of_kind(self, train: Store, kind: Kind) -> list[int]:
        if kind not in self._indices:
            self._indices[kind] = [i for i, case in enumerate(train.cases) if self._kind(case) is kind]
        return self._indices[kind]

    def chances(self, cases: Sequence[Case]) -> np.ndarray:
        """Each kind has its share, and the data sets of one kind divide it equally."""
        sizes = Counter((self._kind(case), case.columns[FOLDER]) for case in cases)
        sets = Counter(kind for kind, _ in sizes)
        keys = ((self._kind(case), case.columns[FOLDER]) for case in cases)
        return np.array([_SHARES[kind] / sets[kind] / sizes[kind, folder] for kind, folder in keys])

    def example(self, train: Store, index: int, rng: Generator) -> tuple[np.ndarray, ...]:
        kind = self._kind(train.cases[index])
        if kind is Kind.DERMOSCOPIC:
            sample, kind = self._dermoscopic(train[index], rng)
        else:
            pixels = (self._camera if kind is Kind.CAMERA else self._not_skin)(train, train[index], rng)
            sample = Sample(pixels, np.zeros(pixels.shape[:2], np.uint8))
        before = sample.pixels
        if rng.random() < _INKED:
            sample = artefacts.ink(sample, rng)
        inked = np.mean(cv2.absdiff(before, sample.pixels)[..., 1] > 25) > 0.002
        # A ring is the mark of a dermatoscope, but a microscope or a retina camera has one too.
        if rng.random() < (0.04 if kind is Kind.CAMERA else 0.33):
            sample = (artefacts.vignette if rng.random() < 0.7 else artefacts.surround)(sample, rng)
        pixels, strengths = spoil(augment(sample, self.recipe.augment, rng).pixels, self.faults, rng)
        return pixels, np.array(KINDS.index(kind)), strengths, np.array(inked)

    def _framed(
        self, sample: Sample, rng: Generator, zoom: tuple[float, float], shift: float = 0.08
    ) -> Sample:
        """The sample at the recipe's shape without stretching, which would give its own shape away."""
        box, (width, height) = whole(sample), self.recipe.size
        scale = min(box.width / width, box.height / height)
        part = window(box.centre, scale * width, scale * height, box)
        return frame(sample, part, self.recipe.size, rng, zoom=zoom, shift=shift, turned=0.3)

    def _other(self, train: Store, kind: Kind, rng: Generator) -> Pixels:
        zoom = (1.0, 4.0) if kind is Kind.NOT_SKIN else (0.9, 1.5)
        return self._framed(train[int(rng.choice(self._of_kind(train, kind)))], rng, zoom, 0.3).pixels

    def _dermoscopic(self, sample: Sample, rng: Generator) -> tuple[Sample, Kind]:
        draw = rng.random()
        if draw < _PLAIN_SKIN and sample.mask.any() and (skin := plain_skin(sample, self.recipe.size, rng)):
            return skin, Kind.PLAIN_SKIN
        sample = self._framed(sample, rng, (0.8, 1.5))
        if draw > 1 - _TOO_POOR:
            sigma = self.recipe.size[0] * log_uniform(rng, 0.03, 0.09)
            return Sample(
                np.asarray(cv2.GaussianBlur(sample.pixels, (0, 0), sigma)), sample.mask
            ), Kind.TOO_POOR
        return sample, Kind.DERMOSCOPIC

    def _camera(self, train: Store, sample: Sample, rng: Generator) -> Pixels:
        draw = rng.random()
        if draw < 0.7:
            return self._framed(sample, rng, (0.7, 1.3)).pixels
        far = self._framed(sample, rng, (0.4, 0.85), 0.2).pixels
        return far if draw < 0.8 else scenes.limb_in_room(far, self._other(train, Kind.NOT_SKIN, rng), rng)

    def _not_skin(self, train: Store, sample: Sample, rng: Generator) -> Pixels:
        draw = rng.random()
        if draw < 0.14:
            return (scenes.static if draw < 0.08 else scenes.page)(self.recipe.size, rng)
        if draw < 0.28:
            return scenes.growth(self.recipe.size, rng)
        pixels = self._framed(sample, rng, (0.8, 4.0), 0.3).pixels
        if rng.random() < 0.4:
            pixels = np.ascontiguousarray(pixels[..., rng.permutation(3)])
        if rng.random() < 0.3:
            pixels = scenes.thing_on_ground(pixels, self._other(train, Kind.NOT_SKIN, rng), rng)
        if rng.random() < 0.45:
            pixels = scenes.in_skin_colours(pixels, self._other(train, Kind.DERMOSCOPIC, rng), rng)
        return pixels

    def loss(self, output: Tensor, *targets: Tensor) -> Tensor:
        kind, strengths, inked = targets
        kinds, faults, ink, opinion = output.split([len(KINDS), len(FAULTS), 1, 1], dim=1)
        binary = partial(functional.binary_cross_entropy_with_logits, reduction="none")
        lesion = kind <= KINDS.index(Kind.CAMERA)
        # Some photos have real ink, unknown to us. A bounded loss lets the network call it ink all the same.
        inking = torch.where(inked, functional.softplus(-ink[:, 0]), 1.5 * ink[:, 0].sigmoid())
        return (
            functional.cross_entropy(kinds, kind, label_smoothing=0.02)
            + binary(opinion[:, 0], (kind == KINDS.index(Kind.NOT_SKIN)).float()).mean()
            + (lesion * (2 * binary(faults, strengths).sum(1) + inking)).mean()
        )

    def _readings(self, run: Run, validation: Store) -> dict[Kind, list[dict[str, float]]]:
        rows: dict[Kind, list[dict[str, float]]] = {}
        for case, sample in zip(validation.cases, validation, strict=True):
            size = working_size(whole(sample), self.recipe.size)
            pixels = np.asarray(cv2.resize(sample.pixels, size, interpolation=cv2.INTER_AREA), np.uint8)
            rows.setdefault(self._kind(case), []).append(readings(pixels, run))
        return rows

    def score(self, run: Run, validation: Store) -> dict[str, float]:
        rows = self._readings(run, validation)
        right = {kind.value: float(np.mean([seen[kind.value] for seen in own])) for kind, own in rows.items()}
        return {"mean_probability": float(np.mean(list(right.values()))), **right}

    def finish(self, model: Model, validation: Store) -> Card:
        rows = self._readings(model.run, validation)
        lesions = rows[Kind.DERMOSCOPIC] + rows.get(Kind.CAMERA, [])
        limits = {
            name: max(least, float(np.quantile([seen[name] for seen in lesions], 1 - _REFUSED)))
            for name, least in _LEAST_LIMITS.items()
        }
        limits |= dict.fromkeys(FAULTS, 0.5) | self.limits
        scores = {
            f"{kind.value}_recognised": float(np.mean([decide(seen, limits).kind is kind for seen in own]))
            for kind, own in rows.items()
        }
        return replace(model.card, classes=READINGS, operating_point=limits, scores=scores)
