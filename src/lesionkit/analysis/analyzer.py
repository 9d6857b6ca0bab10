"""One photo through a method: read, judge, outline, measure, diagnose."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, wraps
from pathlib import Path
from typing import Any, Concatenate

import numpy as np

import lesionkit
from lesionkit.analysis.method import Found, Method
from lesionkit.analysis.methods import METHODS
from lesionkit.analysis.result import NONE_FOUND, NONE_THERE, Result, Status
from lesionkit.errors import InputError
from lesionkit.gate import suitability
from lesionkit.gate.advice import LEAST_CONFIDENCE, advice
from lesionkit.gate.familiarity import is_unfamiliar
from lesionkit.gate.quality import FEWEST_PIXELS_ACROSS, SHARPNESS_SIDE_PX, has_glare, is_blurred
from lesionkit.gate.suitability import Kind, Verdict
from lesionkit.measure.measurements import measure, working_view
from lesionkit.measure.ruler.find import find_ruler
from lesionkit.measure.stolz import check_structures
from lesionkit.methods.aim import checked_aim, outline_aimed
from lesionkit.methods.default import network_classifier, network_method
from lesionkit.methods.own_outline import OwnOutline, own_outline
from lesionkit.models.card import Card, PhotoKind
from lesionkit.models.model import Model, bundled
from lesionkit.photo.again import way_back
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import Photo
from lesionkit.photo.read import PhotoError, PhotoSource, read_photo
from lesionkit.photo.scale import Scale, is_implausible
from lesionkit.photo.steps import recorded

_REFUSALS: dict[Kind, tuple[Status, str]] = {
    Kind.NOT_SKIN: ("unsuitable", "This does not look like a photo of skin."),
    Kind.TOO_POOR: ("unsuitable", "The photo is too blurred or too small to read."),
    Kind.PLAIN_SKIN: ("no_lesion", NONE_FOUND),
}
_DOUBTS = {Kind.NOT_SKIN: "unfamiliar", Kind.TOO_POOR: "poor_quality", Kind.PLAIN_SKIN: "no_clear_lesion"}
_PHOTO_KINDS: dict[Kind, PhotoKind] = {Kind.DERMOSCOPIC: "dermoscopic", Kind.CAMERA: "camera"}


def _with_its_photo[**P](
    run: Callable[Concatenate[Analyzer, PhotoSource, P], Result],
) -> Callable[Concatenate[Analyzer, PhotoSource, P], Result]:
    @wraps(run)
    def remembering(self: Analyzer, photo: PhotoSource, *more: P.args, **options: P.kwargs) -> Result:
        result = run(self, photo, *more, **options)
        return replace(result, reread=way_back(photo)) if result.size else result

    return remembering


class Analyzer:
    """A method with its models. It loads them once, and threads may share it.

    `method` is a name from `lesionkit methods`, or a `Method` of your own. `segmenter` and `classifier`
    are ONNX files from `lesionkit train` that replace the default's. `texture` adds the texture features.
    `hair_removal`, `tta` (test-time augmentation) and `crf` switch a stage of the outline on or off.
    `judge` says what kind of picture a photo is, and how well it was taken.
    """

    def __init__(
        self,
        method: str | Method = "default",
        *,
        segmenter: str | Path | None = None,
        classifier: str | Path | None = None,
        hair_removal: bool | None = None,
        tta: bool | None = None,
        crf: bool | None = None,
        texture: bool = False,
        judge: Callable[[Photo], Verdict] = suitability.judge,
    ) -> None:
        if isinstance(method, str) and method not in METHODS:
            raise InputError(f"There is no method {method!r}. Choose from: {', '.join(METHODS)}.")
        if segmenter and method != "default":
            raise InputError("A segmenter replaces the outline of the default method only.")
        self._given, self._judge = method, judge
        self._settings: dict[str, Any] = {
            "segmenter": segmenter and str(Path(segmenter).absolute()),
            "classifier": classifier and str(Path(classifier).absolute()),
            "hair_removal": hair_removal,
            "tta": tta,
            "crf": crf,
            "texture": texture,
        }
        self.texture = texture
        self.method = METHODS[method].build() if isinstance(method, str) else method
        if segmenter:
            self.method = network_method("default", _own_model(segmenter, "outline"))
        self.method = self.method.switched(hair_removal=hair_removal, tta=tta, crf=crf)
        self.classifier = self.method.classifier or network_classifier(bundled("diagnosis"))
        if classifier:
            self.classifier = network_classifier(_own_model(classifier, "diagnosis"))

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Analyzer, judge=self._judge, **self._settings), (self._given,)

    @property
    def outline_models(self) -> tuple[Model, ...]:
        return self.method.models

    @property
    def diagnosis_models(self) -> tuple[Model, ...]:
        return (self.classifier.model,) if self.classifier.model else ()

    @property
    def diagnosis_card(self) -> Card | None:
        return self.classifier.model.card if self.classifier.model else None

    def record(self, *, diagnose: bool = True) -> dict[str, Any]:
        """All that decides this analyzer's results, or its outlines alone."""
        models = (bundled("suitability"), *self.outline_models, *self.diagnosis_models * diagnose)
        return {
            "lesionkit": lesionkit.__version__,
            "method": self.method.name,
            "settings": self._settings,
            "models": [{"file": model.path.name, "sha256": model.sha256} for model in models],
        }

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Analyzer:
        return cls(record["method"], **record["settings"])

    def steps(self, photo: PhotoSource, **aim: Sequence[float] | None) -> dict[str, np.ndarray]:
        """The pictures that the method passes through as it outlines, in order. `aim` is as for `segment`."""
        with recorded() as pictures:
            self.segment(photo, **aim)
        return pictures

    @_with_its_photo
    def segment(
        self, photo: PhotoSource, *, point: Sequence[float] | None = None, box: Sequence[float] | None = None
    ) -> Result:
        """The outline alone. `point` (x, y) or `box` (x0, y0, x1, y1) picks one of several lesions."""
        _load_ahead(self.outline_models)
        try:
            photo = read_photo(photo)
        except PhotoError as error:
            return self.failed(str(error))
        return self._outline(photo, self._judge(photo), point, box, None)

    @_with_its_photo
    def analyze(
        self,
        photo: PhotoSource,
        *,
        mm_per_pixel: float | None = None,
        scale: Scale | None = None,
        point: Sequence[float] | None = None,
        box: Sequence[float] | None = None,
        outline: OwnOutline | None = None,
        structures: int | None = None,
        read_ruler: bool = True,
        kind: PhotoKind | None = None,
    ) -> Result:
        """The outline, its measurements and the diagnosis. An unreadable photo gives the status `error`.

        `outline` is your own, to measure in place of the method's: a result's outline, a list of (x, y)
        points, or a mask. `structures` is the count of dermoscopic structures that completes Stolz's score.
        With `read_ruler`, a ruler in the photo gives the scale where there is no other, and checks any other.
        `kind` is your word for what the photo is. It never overrides "not skin" or "too poor".
        """
        check_structures(structures)
        if kind not in (None, *_PHOTO_KINDS.values()):
            raise InputError(f"The kind of photo is dermoscopic or camera, not {kind!r}.")
        scale = scale if mm_per_pixel is None else Scale(mm_per_pixel)
        _load_ahead(self.diagnosis_models + self.outline_models * (outline is None))
        try:
            photo = read_photo(photo)
        except PhotoError as error:
            return self.failed(str(error))
        own, verdict = None if outline is None else own_outline(outline, photo), self._judge(photo)
        result = self._outline(photo, verdict, point, box, own)
        result = replace(result, photo_kind=kind or result.photo_kind, scale=scale or photo.scale)
        if (outline := result.outline) is None:
            return result
        if read_ruler and (ruler := find_ruler(photo, result.photo_kind != "camera")):
            result = replace(result, ruler=ruler, scale=result.scale or ruler.scale)
        view = working_view(photo, outline)
        measurements = measure(
            view,
            outline,
            photo.field,
            result.scale.mm_per_pixel if result.scale else None,
            greyscale=photo.greyscale,
            structures=structures,
        )
        confidence = result.outline_confidence
        seen = {
            "greyscale": photo.greyscale,
            "cut_off": measurements.cut_off,
            "poor_quality": verdict.fault,
            "unfamiliar": verdict.strange,
            "doubtful_outline": confidence is not None and confidence < LEAST_CONFIDENCE,
            "blur": is_blurred(photo.view(SHARPNESS_SIDE_PX).pixels),
            "glare": has_glare(view.pixels, outline.mask_in(view)),
            "low_resolution": measurements.diameter_px < FEWEST_PIXELS_ACROSS,
            "ruler_disagrees": result.ruler and result.ruler.contradicts(result.scale),
            "implausible_scale": is_implausible(measurements.diameter_mm),
        }
        warnings = (*result.warnings, *(code for code, there in seen.items() if there))
        result = replace(result, measurements=measurements, warnings=warnings)
        if self.texture:
            from lesionkit.measure.texture import texture_features

            result = replace(result, texture=texture_features(view, outline))
        if not advice(warnings):
            result = self._diagnosed(photo, outline, result)
        return replace(result, advice=advice(result.warnings, verdict.fault))

    def _diagnosed(self, photo: Photo, outline: Outline, result: Result) -> Result:
        camera, card = result.photo_kind == "camera", self.diagnosis_card
        diagnosis = (self.classifier.camera if camera else self.classifier.diagnose)(photo, outline)
        if diagnosis is None or is_unfamiliar(diagnosis.embedding, card):
            return replace(
                result, warnings=(*result.warnings, "unfamiliar" if diagnosis else "not_dermoscopic")
            )
        calibration = (card.for_kind(result.photo_kind) or card).calibration if card else {}
        doubts = (f"{doubt}_classifier" for doubt in ("rough", "foreign") if calibration.get(doubt))
        return replace(result, diagnosis=diagnosis, warnings=(*result.warnings, *doubts))

    def failed(self, message: str) -> Result:
        """The result for a photo that could not be analysed."""
        return Result("error", message, method=self.method.name)

    def _outline(
        self,
        photo: Photo,
        verdict: Verdict,
        point: Sequence[float] | None,
        box: Sequence[float] | None,
        own: Outline | None,
    ) -> Result:
        aim = checked_aim(photo, point, box)
        result = Result(
            "ok", method=self.method.name, size=photo.size, photo_kind=_PHOTO_KINDS.get(verdict.kind)
        )
        kind = verdict.kind
        # A person's outline is always measured, and a person may point at a lesion too faint for the judge.
        overruled = own or (any(aim) and kind is Kind.PLAIN_SKIN)
        if kind in _REFUSALS and not overruled:
            status, message = _REFUSALS[kind]
            return replace(result, status=status, message=message, advice=advice([_DOUBTS[kind]]))
        found = Found(own) if own else outline_aimed(self.method, photo, *aim)
        if found.outline is None:
            message = NONE_THERE if any(aim) else NONE_FOUND
            return replace(
                result,
                status="no_lesion",
                message=message,
                warnings=found.warnings,
                advice=advice(["no_clear_lesion"]),
            )
        # A hundredth of a pixel is far below any outline's error, and keeps the JSON short.
        outline = own or Outline(np.round(found.outline.points, 2), photo.size)
        warnings = (_DOUBTS[kind], *found.warnings) if kind in _DOUBTS else found.warnings
        warnings += ("ink",) * verdict.inked
        return replace(
            result,
            outline=outline,
            outline_confidence=found.confidence,
            box=found.box,
            outline_map=found.map,
            warnings=warnings,
        )


def analyze(photo: PhotoSource, method: str | Method = "default", **options: Any) -> Result:
    """Analyse a path, bytes, a PIL image or an RGB array. `options` are those of `Analyzer.analyze`."""
    return Analyzer(method).analyze(photo, **options)


def _load_ahead(models: Sequence[Model]) -> None:
    """They load while the first photo is read and judged."""
    for model in models:
        model.load_ahead()


def _own_model(path: str | Path, task: str) -> Model:
    model = Model(path, task)
    _ = model.card  # A wrong file is refused now, not once for every photo.
    return model
