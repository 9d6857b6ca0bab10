"""Fitting the SVM of `kmeans-svm`. It takes one solve rather than a loop of steps."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np
import onnx
from sklearn.svm import SVC

from lesionkit.analysis.method import Target
from lesionkit.batch.stream import map_in_order
from lesionkit.datasets.case import Case
from lesionkit.datasets.hints import Hints
from lesionkit.datasets.read import Dataset
from lesionkit.diagnose.calibration import calibrated, fit_calibration
from lesionkit.diagnose.diagnosis import DIAGNOSES
from lesionkit.diagnose.svm import svm_features
from lesionkit.errors import InputError
from lesionkit.evaluate.scores import auc, balanced_accuracy, calibration_error
from lesionkit.files.atomic import atomic_file
from lesionkit.files.progress import Progress
from lesionkit.methods.kmeans import kmeans_outline
from lesionkit.models.card import Card
from lesionkit.models.model import Model, write_card
from lesionkit.photo.read import read_photo
from lesionkit.train.corpus import FOLDER, gather
from lesionkit.train.recipe import Recipe, checked
from lesionkit.train.store import fingerprint

_MOST_DEVIATIONS = 4.0  # one odd feature must not put a lesion far from every other

# The seven machines share most support vectors, which ONNX's own SVM operator would store seven times.
_GRAPH = """
<ir_version: 9, opset_import: ["": 18]>
svm (float[batch, features] x) => (float[batch, classes] margins) {
    centred = Sub(x, mean)
    scaled = Div(centred, deviation)
    clipped = Clip(scaled, least, most)
    column = Unsqueeze(clipped, one)
    differences = Sub(column, support)
    distances = ReduceSumSquare<keepdims = 0>(differences, two)
    exponents = Mul(distances, minus_gamma)
    kernel = Exp(exponents)
    margins = Gemm(kernel, weights, intercepts)
}
"""


@dataclass(frozen=True)
class SvmSettings:
    penalty: float = 1.0
    """The SVM's C."""
    gamma: float = 1.0
    """The Gaussian kernel's, times the count of features, which are standardised."""
    most_per_class: int = 1000
    """Training photos of each diagnosis and data set. The model's size grows with them."""
    population: str = "validation photos of the data that it was trained on"
    """The words that describe the validation photos, on the card and in reports."""

    def __post_init__(self) -> None:
        if not (self.penalty > 0 and self.gamma > 0 and self.most_per_class > 0):
            raise InputError("The recipe's penalty, gamma and most_per_class must be above zero.")


def train_svm(
    recipe: Recipe,
    data: Sequence[str | Path | Dataset],
    folder: Path,
    hints: Hints,
    progress: Progress,
    tell: Callable[[Sequence[str]], None],
) -> Model:
    """Fit on the features of k-means's outlines, and calibrate on the validation cases."""
    settings = checked(SvmSettings, recipe.settings, "The recipe's [settings]")
    corpus = gather(data, recipe, lambda case: case.diagnosis in DIAGNOSES, "an exact diagnosis", hints=hints)
    tell(corpus.notes)
    (folder / "cache").mkdir(parents=True, exist_ok=True)
    train, features, labels = _features(_capped(corpus.train, settings.most_per_class), folder, progress)
    validation, held_features, truth = _features(corpus.validation, folder, progress)
    if not all(0 < np.sum(kinds == 0) < len(kinds) for kinds in (labels, truth)):
        raise InputError("The training and the validation photos each need melanomas and other lesions.")
    card = Card(
        name=recipe.name,
        task=recipe.task,
        input_size=recipe.size,
        classes=DIAGNOSES,
        population=f"{len(truth):,} {settings.population}, {np.mean(truth == 0):.0%} of them melanomas",
        licence=corpus.licence,
        recipe={key: asdict(recipe)[key] for key in ("name", "task", "size", "hold_out", "seed", "settings")},
        trained_on=frozenset(case.key for case in train),
        calibrated_on=frozenset(case.key for case in validation),
    )
    uncalibrated, path = folder / "cache" / "uncalibrated.onnx", folder / f"{recipe.name}.onnx"
    onnx.save(fit_svm(features, labels, settings), uncalibrated)
    write_card(uncalibrated, card, uncalibrated)
    model = Model(uncalibrated)
    margins = np.concatenate([model.run(row[None]) for row in held_features])
    card = fit_calibration(card, margins, truth[:, None] == np.arange(len(DIAGNOSES)))
    probabilities = calibrated(margins, card)
    scores = {
        "melanoma_auc": auc(truth == 0, probabilities[:, 0]),
        "balanced_accuracy": balanced_accuracy(truth, (probabilities / card.priors).argmax(axis=1)),
        "calibration_error": calibration_error(truth == 0, probabilities[:, 0]),
    }
    write_card(uncalibrated, replace(card, scores=scores), path)
    return Model(path)


def fit_svm(features: np.ndarray, labels: np.ndarray, settings: SvmSettings) -> onnx.ModelProto:
    """A graph from features to the margin of each diagnosis against the rest. One without cases gets −1."""
    mean, deviation = features.mean(axis=0), features.std(axis=0) + 1e-6
    points = ((features - mean) / deviation).clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)
    gamma = settings.gamma / points.shape[1]
    weights, intercepts = np.zeros((len(points), len(DIAGNOSES))), np.full(len(DIAGNOSES), -1.0)
    for kind in np.unique(labels):
        machine = SVC(C=settings.penalty, gamma=gamma, class_weight="balanced").fit(points, labels == kind)
        weights[machine.support_, kind], intercepts[kind] = machine.dual_coef_[0], machine.intercept_[0]
    used = weights.any(axis=1)
    numbers = {
        **{"mean": mean, "deviation": deviation, "least": -_MOST_DEVIATIONS, "most": _MOST_DEVIATIONS},
        **{
            "support": points[used],
            "minus_gamma": -gamma,
            "weights": weights[used],
            "intercepts": intercepts,
        },
    }
    arrays: dict[str, np.ndarray] = {name: np.asarray(value, np.float32) for name, value in numbers.items()}
    arrays |= {"one": np.array([1], np.int64), "two": np.array([2], np.int64)}
    model = onnx.parser.parse_model(_GRAPH)
    model.graph.initializer.extend(
        onnx.numpy_helper.from_array(array, name) for name, array in arrays.items()
    )
    return model


def _capped(cases: Sequence[Case], most: int) -> list[Case]:
    """A fixed random choice of at most so many cases of each diagnosis in each data set."""
    seen: Counter[tuple[str, str | None]] = Counter()
    kept = []
    for index in np.random.default_rng(0).permutation(len(cases)):
        kind = cases[index].columns[FOLDER], cases[index].diagnosis
        seen[kind] += 1
        if seen[kind] <= most:
            kept.append(cases[index])
    return kept


def _features(
    cases: list[Case], folder: Path, progress: Progress
) -> tuple[list[Case], np.ndarray, np.ndarray]:
    """The cases in which k-means finds a lesion, with their features and labels."""
    cache = folder / "cache" / f"{fingerprint(cases)}.npz"
    if not cache.exists():
        rows = list(progress(map_in_order(_measured, cases), len(cases), "Measuring photos"))
        with atomic_file(cache, "wb") as file:
            np.savez(
                file, found=[row is not None for row in rows], rows=[row for row in rows if row is not None]
            )
    with np.load(cache) as stored:
        cases, features = list(compress(cases, stored["found"])), stored["rows"]
    return cases, features, np.array([DIAGNOSES.index(str(case.diagnosis)) for case in cases])


def _measured(case: Case) -> np.ndarray | None:
    photo = read_photo(case.image)
    outline = kmeans_outline(photo, Target(photo.field)).outline
    return None if outline is None else svm_features(photo, outline)
