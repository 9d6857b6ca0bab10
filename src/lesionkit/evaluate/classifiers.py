"""The comparison of Banerjee et al. 2020: eleven classifiers on measured features, beside two networks."""

import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.batch.stream import map_in_order
from lesionkit.datasets.case import Case
from lesionkit.datasets.hints import NO_HINTS, Hints
from lesionkit.datasets.read import read_dataset
from lesionkit.diagnose.svm import texture_vector
from lesionkit.errors import InputError
from lesionkit.evaluate.intervals import Figure, estimate
from lesionkit.evaluate.scores import auc, overlap
from lesionkit.evaluate.selection import choose_split, listed_on_cards
from lesionkit.evaluate.text import aligned, cell
from lesionkit.files.progress import Progress, silent
from lesionkit.measure.measurements import measure, working_view
from lesionkit.measure.texture import texture_features
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import Photo
from lesionkit.photo.read import PhotoError, read_photo

FORMAT = 1
_NEIGHBOURS = 10
_tree = partial(DecisionTreeClassifier, random_state=0)
_svm = partial(SVC, gamma="auto", coef0=1, class_weight="balanced")

# The paper gives only their names, which are presets of MATLAB's Classification Learner.
CLASSIFIERS: dict[str, Callable[[], Any]] = {
    "Complex tree": partial(_tree, max_leaf_nodes=101),
    "Simple tree": partial(_tree, max_leaf_nodes=5),
    "Linear SVM": partial(_svm, kernel="linear"),
    "Quadratic SVM": partial(_svm, kernel="poly", degree=2),
    "Cubic SVM": partial(_svm, kernel="poly", degree=3),
    "Medium Gaussian SVM": partial(_svm, kernel="rbf"),
    "Fine kNN": partial(KNeighborsClassifier, 1),
    "Medium kNN": partial(KNeighborsClassifier, _NEIGHBOURS),
    "Cosine kNN": partial(KNeighborsClassifier, _NEIGHBOURS, metric="cosine"),
    "Cubic kNN": partial(KNeighborsClassifier, _NEIGHBOURS, p=3),
    "Weighted kNN": partial(KNeighborsClassifier, _NEIGHBOURS, weights=lambda gaps: 1 / (gaps**2 + 1e-12)),
}
_ABCD = (
    "asymmetry",
    "shape_asymmetry",
    "color_asymmetry",
    "radial_asymmetry",
    "border",
    "compactness",
    "radial_irregularity",
)


@dataclass(frozen=True)
class Standing:
    """Melanoma is called as if both classes were equally common. Times are one core's, given the outline."""

    name: str
    auc: Figure | None
    accuracy: float
    sensitivity: float
    specificity: float
    precision: float | None
    fit_s: float | None
    photo_ms: float


@dataclass(frozen=True)
class League:
    fitted_on: int
    images: int
    rows: list[Standing]
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}

    def lines(self) -> list[str]:
        table = [
            [
                "",
                "Melanoma AUC",
                "Accuracy",
                "Sensitivity",
                "Specificity",
                "Precision",
                "Fit, s",
                "ms a photo",
            ]
        ]
        for row in self.rows:
            numbers = (row.accuracy, row.sensitivity, row.specificity, row.precision, row.fit_s)
            shown = ("-" if number is None else f"{number:.3f}" for number in numbers)
            table.append([row.name, cell(row.auc), *shown, f"{row.photo_ms:.1f}"])
        title = f"Fitted on {self.fitted_on:,} images, scored on {self.images:,}, with yolo-fuzzy's outlines"
        return [title, "", *aligned(table), "", *self.notes]


@dataclass(frozen=True)
class _Lesion:
    """The features, and each network's probability less its prior, with the seconds that each took."""

    case: Case
    features: tuple[np.ndarray, float]
    networks: dict[str, tuple[float, float]]


def compare_classifiers(
    data: str | Path,
    *,
    train: str | Path | None = None,
    split: str | None = None,
    hints: Hints = NO_HINTS,
    progress: Progress = silent,
) -> League:
    """Fit on the training split of `train`, or else of `data`, and score on a split of `data`."""
    hints = replace(hints, shared=bool(train))
    dataset = read_dataset(data, hints=hints)
    source = read_dataset(train, hints=hints) if train else dataset
    notes = dataset.notes + source.notes * bool(train)
    networks = {"YOLOv3": Analyzer("yolo-fuzzy"), "default": Analyzer()}
    scored = [case for case in choose_split(dataset, split, notes)[1] if case.melanoma is not None]
    cards = [model.card for analyzer in networks.values() for model in analyzer.diagnosis_models]
    if seen := {case for card in cards for case in listed_on_cards(scored, card.trained_on)}:
        notes.append(f"Left out as training images of a network: {len(seen):,} of {len(scored):,}.")
        scored = [case for case in scored if case not in seen]
    known = {mark for case in scored for mark in (case.key, source is dataset and case.group)}
    fitting = [
        case
        for case in source.cases
        if case.split in ("train", None)
        and case.melanoma is not None
        and known.isdisjoint((case.key, case.group))
    ]
    _check(fitting, scored)

    def lesions(cases: list[Case], wanted: dict[str, Analyzer]) -> list[_Lesion]:
        found = progress(map_in_order(partial(_lesion, networks["YOLOv3"], wanted), cases), len(cases))
        return [lesion for lesion in found if lesion]

    fitted, tested = lesions(fitting, {}), lesions(scored, networks)
    if len(tested) < len(scored):
        notes.append(
            f"Left out for lack of an outline in colour: {len(scored) - len(tested):,} of {len(scored):,}."
        )
    _check([lesion.case for lesion in fitted], cases := [lesion.case for lesion in tested])
    rows = [_fitted_row(name, build(), fitted, tested) for name, build in CLASSIFIERS.items()]
    for name in networks:
        margins, seconds = np.transpose([lesion.networks[name] for lesion in tested])
        rows.append(_row(name, cases, margins, None, seconds.mean()))
    return League(len(fitted), len(tested), rows, notes)


def _check(fitting: Sequence[Case], scored: Sequence[Case]) -> None:
    if len({case.melanoma for case in scored}) < 2:
        raise InputError("Scoring needs melanomas and other lesions that no network was trained on.")
    if len(fitting) < _NEIGHBOURS or len({case.melanoma for case in fitting}) < 2:
        raise InputError(
            f"Fitting needs {_NEIGHBOURS} other photos or more, with melanomas and other lesions. "
            "Give the data a training split, or name other data with --train."
        )


def _lesion(outliner: Analyzer, networks: dict[str, Analyzer], case: Case) -> _Lesion | None:
    try:
        photo = read_photo(case.image)
    except PhotoError:
        return None
    outline = outliner.segment(photo).outline
    if outline is None or photo.greyscale:
        return None
    margins = {name: _timed(_margin, analyzer, photo, outline) for name, analyzer in networks.items()}
    return _Lesion(case, _timed(_features, photo, outline), margins)


def _features(photo: Photo, outline: Outline) -> np.ndarray:
    """ABCD and texture. Public data has no scale, so the diameter is a share of the field's."""
    view = working_view(photo, outline)
    measured = measure(view, outline, photo.field, None, greyscale=False)
    colours = [len(measured.colors or ()), *(measured.color_shares or {}).values()]
    diameter = measured.diameter_px / max(photo.field.width, photo.field.height)
    abcd = [*(getattr(measured, name) for name in _ABCD), *colours, diameter]
    return np.concatenate([abcd, texture_vector(texture_features(view, outline))])


def _margin(analyzer: Analyzer, photo: Photo, outline: Outline) -> float:
    card = analyzer.diagnosis_models[0].card
    diagnosis = analyzer.classifier.diagnose(photo, outline)
    return (diagnosis.melanoma_probability if diagnosis else 0.0) - card.priors[card.classes.index("mel")]


def _fitted_row(name: str, classifier: Any, fitted: list[_Lesion], tested: list[_Lesion]) -> Standing:
    known, unknown = (np.array([lesion.features[0] for lesion in part]) for part in (fitted, tested))
    scale, melanoma = (
        StandardScaler().fit(known).transform,
        np.array([lesion.case.melanoma for lesion in fitted]),
    )
    _, fit_s = _timed(classifier.fit, scale(known), melanoma)
    if isinstance(classifier, SVC):
        margins, seconds = _timed(classifier.decision_function, scale(unknown))
    else:
        shares, seconds = _timed(classifier.predict_proba, scale(unknown))
        margins = shares[:, 1] - melanoma.mean()
    seconds += sum(lesion.features[1] for lesion in tested)
    return _row(name, [lesion.case for lesion in tested], margins, fit_s, seconds / len(tested))


def _row(name: str, cases: list[Case], margins: np.ndarray, fit_s: float | None, photo_s: float) -> Standing:
    truth, called = np.array([case.melanoma for case in cases]), margins > 0
    counts = overlap(truth, called)
    return Standing(
        name,
        estimate(auc, [case.group for case in cases], truth, margins),
        counts.accuracy,
        counts.sensitivity,
        counts.specificity,
        counts.precision if called.any() else None,
        fit_s,
        1000 * float(photo_s),
    )


def _timed(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    start = time.thread_time()
    return function(*arguments), time.thread_time() - start
