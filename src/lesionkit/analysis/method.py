"""What a method is made of."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from lesionkit.diagnose.diagnosis import Diagnosis
from lesionkit.errors import InputError
from lesionkit.models.model import Model
from lesionkit.photo.geometry import Box
from lesionkit.photo.grid import Grid
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import Photo

Point = tuple[float, float]

SWITCHES = {"hair_removal": "hair removal", "tta": "test-time augmentation", "crf": "the CRF"}


@dataclass(frozen=True)
class Target:
    """Where a method looks: in `region`, for the lesion at `point` or else for the main one."""

    region: Box
    point: Point | None = None


@dataclass(frozen=True, eq=False)
class Found:
    """What a method's outlining gives. A detector adds its `box`, and a network its `map`, from 0 to 255."""

    outline: Outline | None
    confidence: float | None = None
    warnings: tuple[str, ...] = ()
    box: Box | None = None
    map: Grid | None = None


@dataclass(frozen=True)
class Classifier:
    """A method's diagnosis. `model` holds its calibration. `camera` is the same for camera photos.

    Either gives None where it does not serve that kind of photo.
    """

    diagnose: Callable[[Photo, Outline], Diagnosis | None]
    model: Model | None = None
    camera: Callable[[Photo, Outline], Diagnosis | None] = lambda photo, outline: None


@dataclass(frozen=True)
class Method:
    """A way to outline a lesion and a way to diagnose it. Without a classifier, the default one serves.

    `models` are those that `outline` runs, for the record of a run and the check against training images.
    `switches` are those of `SWITCHES` that `outline` takes as keywords.
    """

    name: str
    outline: Callable[[Photo, Target], Found]
    classifier: Classifier | None = None
    models: tuple[Model, ...] = ()
    switches: tuple[str, ...] = ()

    def switched(self, **switches: bool | None) -> Method:
        """The method with these stages on or off. None leaves a stage as it is."""
        given = {name: on for name, on in switches.items() if on is not None}
        if unsuited := [SWITCHES[name] for name in given if name not in self.switches]:
            raise InputError(f"The method {self.name} has no switch for {' or '.join(unsuited)}.")
        for model in self.models if given.get("crf") else ():
            if "crf" not in model.card.settings:
                raise InputError(
                    f"{model.path.name} has no weights for the CRF. `lesionkit train` fits them."
                )
        return replace(self, outline=partial(self.outline, **given)) if given else self
