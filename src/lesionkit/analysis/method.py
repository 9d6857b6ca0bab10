"""What a method is made of."""

from collections.abc import Callable
from dataclasses import dataclass

from lesionkit.diagnose.diagnosis import Diagnosis
from lesionkit.models.model import Model
from lesionkit.photo.geometry import Box
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import Photo

Point = tuple[float, float]


@dataclass(frozen=True)
class Target:
    """Where a method looks: in `region`, for the lesion at `point` or else for the main one."""

    region: Box
    point: Point | None = None


@dataclass(frozen=True, eq=False)
class Found:
    """What a method's outlining gives. A detector adds its `box`."""

    outline: Outline | None
    confidence: float | None = None
    warnings: tuple[str, ...] = ()
    box: Box | None = None


@dataclass(frozen=True)
class Classifier:
    """A method's diagnosis. `model` holds its calibration."""

    diagnose: Callable[[Photo, Outline], Diagnosis]
    model: Model | None = None


@dataclass(frozen=True)
class Method:
    """A way to outline a lesion and a way to diagnose it. Without a classifier, the default one serves.

    `models` are those that `outline` runs, for the record of a run and the check against training images.
    """

    name: str
    outline: Callable[[Photo, Target], Found]
    classifier: Classifier | None = None
    models: tuple[Model, ...] = ()
