"""One photo through a method: read, judge, outline, measure, diagnose."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import lesionkit
from lesionkit.analysis.aim import check_aim, outline_aimed
from lesionkit.analysis.default import network_classifier, network_method
from lesionkit.analysis.method import Found, Method
from lesionkit.analysis.methods import METHODS
from lesionkit.analysis.result import NONE_FOUND, Result
from lesionkit.errors import InputError
from lesionkit.measure.measurements import measure, working_view
from lesionkit.measure.stolz import check_structures
from lesionkit.models.card import Card
from lesionkit.models.model import Model, bundled
from lesionkit.photo.geometry import Box
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import Photo
from lesionkit.photo.read import PhotoError, PhotoSource, read_photo
from lesionkit.photo.scale import Scale


class Analyzer:
    """A method with its models. It loads them once, and threads may share it.

    `method` is a name from `lesionkit methods`, or a `Method` of your own. `segmenter` and `classifier`
    are ONNX files from `lesionkit train` that replace the default's. `texture` adds the texture features.
    """

    def __init__(
        self,
        method: str | Method = "default",
        *,
        segmenter: str | Path | None = None,
        classifier: str | Path | None = None,
        texture: bool = False,
    ) -> None:
        if isinstance(method, str) and method not in METHODS:
            raise InputError(f"There is no method {method!r}. Choose from: {', '.join(METHODS)}.")
        if segmenter and method != "default":
            raise InputError("A segmenter replaces the outline of the default method only.")
        self._given = method
        self._settings: dict[str, Any] = {
            "segmenter": segmenter and str(Path(segmenter).absolute()),
            "classifier": classifier and str(Path(classifier).absolute()),
            "texture": texture,
        }
        self.texture = texture
        self.method = METHODS[method].build() if isinstance(method, str) else method
        if segmenter:
            self.method = network_method("default", _own_model(segmenter, "outline"))
        self.classifier = self.method.classifier or network_classifier(bundled("diagnosis"))
        if classifier:
            self.classifier = network_classifier(_own_model(classifier, "diagnosis"))

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Analyzer, **self._settings), (self._given,)

    @property
    def outline_models(self) -> tuple[Model, ...]:
        return self.method.models

    @property
    def diagnosis_models(self) -> tuple[Model, ...]:
        return (self.classifier.model,) if self.classifier.model else ()

    @property
    def diagnosis_card(self) -> Card | None:
        return self.classifier.model and self.classifier.model.card

    def record(self) -> dict[str, Any]:
        """All that decides this analyzer's results."""
        models = (*self.outline_models, *self.diagnosis_models)
        return {
            "lesionkit": lesionkit.__version__,
            "method": self.method.name,
            "settings": self._settings,
            "models": [{"file": model.path.name, "sha256": model.sha256} for model in models],
        }

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Analyzer":
        return cls(record["method"], **record["settings"])

    def segment(
        self, photo: PhotoSource, *, point: Sequence[float] | None = None, box: Sequence[float] | None = None
    ) -> Result:
        """The outline alone. `point` (x, y) or `box` (x0, y0, x1, y1) picks one of several lesions."""
        try:
            photo = read_photo(photo)
        except PhotoError as error:
            return self.failed(str(error))
        return self._outline(photo, point, box, None)[0]

    def analyze(
        self,
        photo: PhotoSource,
        *,
        mm_per_pixel: float | None = None,
        scale: Scale | None = None,
        point: Sequence[float] | None = None,
        box: Sequence[float] | None = None,
        outline: Outline | None = None,
        structures: int | None = None,
    ) -> Result:
        """The outline, its measurements and the diagnosis. An unreadable photo gives the status `error`.

        `outline` is your own, to measure in place of the method's. `structures` is the count of
        dermoscopic structures that completes Stolz's score.
        """
        check_structures(structures)
        scale = scale if mm_per_pixel is None else Scale(mm_per_pixel)
        try:
            photo = read_photo(photo)
        except PhotoError as error:
            return self.failed(str(error))
        result, found = self._outline(photo, point, box, outline)
        result = replace(result, scale=scale or photo.scale)
        if result.outline is None:
            return result
        view = working_view(photo, result.outline)
        measurements = measure(
            view,
            result.outline,
            photo.field,
            result.scale and result.scale.mm_per_pixel,
            greyscale=photo.greyscale,
            structures=structures,
        )
        seen = {"greyscale": photo.greyscale, "cut_off": measurements.cut_off}
        warnings = tuple(dict.fromkeys([*result.warnings, *(code for code, there in seen.items() if there)]))
        result = replace(result, measurements=measurements, warnings=warnings)
        if self.texture:
            from lesionkit.measure.texture import texture_features

            result = replace(result, texture=texture_features(view, found.outline))
        if {"not_dermoscopic", "greyscale"}.isdisjoint(warnings):
            result = replace(result, diagnosis=self.classifier.diagnose(photo, found))
        return result

    def failed(self, message: str) -> Result:
        """The result for a photo that could not be analysed."""
        return Result("error", message, method=self.method.name)

    def _outline(
        self, photo: Photo, point: Sequence[float] | None, box: Sequence[float] | None, own: Outline | None
    ) -> tuple[Result, Found]:
        aim = (
            (None if point is None else (float(point[0]), float(point[1]))),
            None if box is None else Box(*box),
        )
        check_aim(photo, *aim)
        if own and own.size != photo.size:
            raise InputError(
                "The outline is for {} × {} pixels, but the photo has {} × {}.".format(*own.size, *photo.size)
            )
        result = Result("ok", method=self.method.name, size=photo.size)
        found = Found(own) if own else outline_aimed(self.method, photo, *aim)
        if found.outline is None:
            return replace(result, status="no_lesion", message=NONE_FOUND, warnings=found.warnings), found
        if not own:
            # A hundredth of a pixel is far below any outline's error, and keeps the JSON short.
            found = replace(found, outline=Outline(np.round(found.outline.points, 2), photo.size))
        return replace(
            result,
            outline=found.outline,
            outline_confidence=found.confidence,
            box=found.box,
            warnings=found.warnings,
        ), found


def analyze(photo: PhotoSource, method: str | Method = "default", **options: Any) -> Result:
    """Analyse one photo: a path, bytes, a PIL image or an RGB array. `options` are those of `Analyzer.analyze`."""
    return Analyzer(method).analyze(photo, **options)


def _own_model(path: str | Path, task: str) -> Model:
    model = Model(path, task)
    _ = model.card  # A wrong file is refused now, not once for every photo.
    return model
