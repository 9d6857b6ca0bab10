"""Refit a classifier's probabilities, last layer and operating point on a clinic's own cases."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.batch.stream import map_in_order
from lesionkit.datasets.case import Case
from lesionkit.datasets.hints import NO_HINTS, Hints
from lesionkit.datasets.read import Dataset, read_dataset
from lesionkit.diagnose.calibration import MELANOMA_SENSITIVITY
from lesionkit.diagnose.diagnosis import Diagnosis
from lesionkit.diagnose.isic import SEVEN
from lesionkit.errors import InputError
from lesionkit.evaluate.adopt import check_new_model
from lesionkit.evaluate.figures import Scorecard, differences, names_diagnoses, summarise, swapped_labels
from lesionkit.evaluate.intervals import Figure
from lesionkit.evaluate.outcome import Outcome
from lesionkit.evaluate.refit import FEWEST_TO_LEARN, Adjustment, Lesions, Refit, lesions_of, refit
from lesionkit.evaluate.tradeoff import Tradeoff, most_sensitive, tradeoff
from lesionkit.files.progress import Progress, silent
from lesionkit.models.card import Card, PhotoKind
from lesionkit.models.model import Model, write_card

FEWEST = 20  # melanomas, and benign lesions. With fewer, the threshold rests on the one lowest melanoma.
_NOTABLE_LOSS = 0.02
_SHOWN = {
    *("melanoma_auc", "malignant_auc", "calibration_error", "balanced_accuracy"),
    *("melanomas_flagged", "malignant_flagged", "benign_cleared"),
}


@dataclass(frozen=True)
class Refitted:
    """For the answered photos of one kind. `after` is cross-validated by patient, and `gains` are paired."""

    before: Scorecard
    after: Scorecard
    gains: dict[str, Figure]
    tradeoff: Tradeoff
    new_layer: bool
    notes: list[str]


@dataclass(frozen=True)
class Recalibration:
    model: Model
    kinds: dict[PhotoKind, Refitted]
    notes: list[str]


def calibrate(
    data: str | Path | Dataset,
    output: str | Path,
    analyzer: Analyzer | None = None,
    *,
    split: str | None = None,
    sensitivity: float = MELANOMA_SENSITIVITY,
    prevalence: float | None = None,
    kind: PhotoKind | None = None,
    hints: Hints = NO_HINTS,
    progress: Progress = silent,
) -> Recalibration:
    """Write the analyzer's classifier to `output` with a new card. A test split is used only if named.

    `sensitivity` is the share of melanomas to flag, and `prevalence` their share of the clinic's lesions.
    """
    analyzer, output = analyzer or Analyzer(), Path(output)
    source = analyzer.classifier.model
    if source is None or not set(source.card.classes) >= set(SEVEN):
        raise InputError("Only a network that tells seven diagnoses or more can be calibrated.")
    for name, share, least in (("sensitivity", sensitivity, 0.5), ("prevalence", prevalence, 0)):
        if share is not None and not least < share < 1:
            raise InputError(f"The {name} is a share between {least} and 1, not {share:g}.")
    check_new_model(output)
    dataset = data if isinstance(data, Dataset) else read_dataset(data, hints=hints)
    notes = dataset.notes
    cases = _usable(dataset, split, source.card, notes)
    _check_counts(cases, sensitivity, notes)

    def answer(case: Case) -> tuple[PhotoKind, Diagnosis | None]:
        result = analyzer.analyze(case.image, kind=kind or case.kind, read_ruler=False)
        return result.photo_kind or "dermoscopic", result.diagnosis

    answers: dict[PhotoKind, dict[Case, Diagnosis | None]] = defaultdict(dict)
    for case, (found, diagnosis) in zip(
        cases, progress(map_in_order(answer, cases), len(cases)), strict=True
    ):
        answers[found][case] = diagnosis

    card, kinds = source.card, dict[PhotoKind, Refitted]()
    for found, given in sorted(answers.items(), key=lambda pair: -len(pair[1])):
        answered = {case: diagnosis for case, diagnosis in given.items() if diagnosis}
        if withheld := len(given) - len(answered):
            notes.append(
                f"Left out as they get no probability: {withheld:,} of {len(given):,} {found} photos."
            )
        try:
            _check_counts(list(answered), sensitivity, notes)
        except InputError:
            if not kinds:
                raise
            if answered:
                notes.append(
                    f"{len(answered):,} {found} photos are too few to refit: that kind stays as it was."
                )
            continue
        old = card.for_kind(found) or card
        new, kinds[found] = _refitted(old, answered, list(given), sensitivity, prevalence)
        card = replace(
            card.with_kind(found, new), calibrated_on=card.calibrated_on | {c.key for c in answered}
        )
    # The old card's scores were for its old calibration.
    scores = {name: figure.value for name, figure in next(iter(kinds.values())).after.figures.items()}
    write_card(source.path, replace(card, name=f"{card.name}, recalibrated", scores=scores), output)
    return Recalibration(Model(output), kinds, notes)


def _usable(dataset: Dataset, split: str | None, card: Card, notes: list[str]) -> list[Case]:
    cases = dataset.only(split).cases if split else [case for case in dataset.cases if case.split != "test"]
    if not split and len(cases) < len(dataset.cases):
        notes.append("The test split was left out, so that `evaluate` can score the new model on it.")
    for why, wanted in (
        ("not known to be melanoma or not", lambda case: case.melanoma is not None),
        ("training images", lambda case: case.key not in card.trained_on),
    ):
        if len(kept := list(filter(wanted, cases))) < len(cases):
            notes.append(f"Left out as {why}: {len(cases) - len(kept):,} of {len(cases):,} photos.")
        cases = kept
    return cases


def _check_counts(cases: list[Case], sensitivity: float, notes: list[str]) -> None:
    melanomas = len({case.group for case in cases if case.melanoma})
    benign = len({case.group for case in cases if case.presumed_benign})
    if min(melanomas, benign) < FEWEST:
        need = f"Calibration needs melanomas from {FEWEST} patients and benign lesions from {FEWEST}"
        raise InputError("\n".join([f"{need}, but there are {melanomas} and {benign}.", *notes]))
    if sensitivity > most_sensitive(melanomas):
        raise InputError(
            f"A sensitivity of {sensitivity:g} needs melanomas from "
            f"{math.ceil(sensitivity / (1 - sensitivity) - 1e-9):,} patients, but there are {melanomas}."
        )


def _refitted(
    old: Card,
    answered: dict[Case, Diagnosis],
    asked: list[Case],
    sensitivity: float,
    prevalence: float | None,
) -> tuple[Card, Refitted]:
    cases, scc = list(answered), any(case.diagnosis == "scc" for case in answered)
    before = [Outcome(case).with_diagnosis(diagnosis, old, scc) for case, diagnosis in answered.items()]
    if swapped := swapped_labels(before):
        raise InputError(swapped)
    lesions = lesions_of(answered, old.classes)
    done = refit(lesions, sensitivity, prevalence)
    curve = tradeoff(lesions, done, old.operating_point.get("threshold"), sensitivity)
    melanomas, benign = sum(bool(c.melanoma) for c in asked), sum(c.presumed_benign for c in asked)
    measured = {  # Here a withheld answer is a miss.
        "source": "The clinic's own photos, cross-validated",
        "sensitivity": float(done.flagged[lesions.melanoma].sum() / melanomas),
        "specificity": float((~done.flagged)[lesions.benign].sum() / benign),
        "melanomas": melanomas,
        "benign": benign,
    }
    card = replace(
        old,
        calibration=_composed(old, done.adjustment),
        priors=_priors(old, lesions, done),
        operating_point={"threshold": done.threshold, "measured": [measured]},
        population=f"{len(cases):,} photos of the clinic that refitted it, "
        f"where {100 * curve.prevalence:.2g}% of lesions are melanomas",
    )
    after = []
    for case, row, flagged in zip(cases, done.probabilities.tolist(), done.flagged.tolist(), strict=True):
        shares = dict(zip(card.classes, row, strict=True))
        after.append(
            Outcome(case).with_diagnosis(Diagnosis(shares["mel"], shares, suspicious=flagged), card, scc)
        )
    # Probabilities for another prevalence are not meant to match these cases.
    shown, named = _SHOWN - ({"calibration_error"} if prevalence else set()), names_diagnoses(before)
    was, now = (summarise(outcomes, True, named, shown) for outcomes in (before, after))
    gains, layered = differences(before, after, shown, named), done.adjustment.weights is not None
    return card, Refitted(was, now, gains, curve, layered, _notes(lesions, done, gains))


def _composed(old: Card, new: Adjustment) -> dict[str, object]:
    """The adjustment, which reads the old calibration's output, as a calibration that reads the network's."""
    scale = new.scale * old.calibration.get("scale", 1.0)
    bias = new.scale * np.asarray(old.calibration.get("bias", 0.0)) + new.bias
    layer = old.calibration.get("layer")
    if new.weights is not None:
        layer = (np.asarray(layer or 0.0) + new.weights / scale).tolist()
    return {"scale": scale, "bias": bias.tolist(), **({"layer": layer} if layer else {})}


def _priors(old: Card, lesions: Lesions, done: Refit) -> tuple[float, ...]:
    """A diagnosis that the cases lack keeps its prior, as it keeps its probabilities."""
    means = np.average(done.probabilities, 0, done.case_weights)
    priors = np.where(lesions.lacking, np.multiply(old.priors, done.shift) if old.priors else means, means)
    return tuple((priors / priors.sum()).tolist())


def _notes(lesions: Lesions, done: Refit, gains: dict[str, Figure]) -> list[str]:
    if done.layer_gain is None:
        notes = ["This model gives no embedding, so its last layer cannot be refitted."]
    elif done.adjustment.weights is None:
        notes = [
            f"A new last layer showed no clear gain ({done.layer_gain:+.3f} in AUC), so the old one stays."
        ]
    else:
        notes = [f"A new last layer gained {done.layer_gain:.3f} in melanoma AUC, and is kept."]
    if lacking := np.array(lesions.classes)[lesions.lacking].tolist():
        notes.append(
            f"With under {FEWEST_TO_LEARN} cases of each, it keeps what it knew of {', '.join(lacking)}."
        )
    for name, what, remedy in (
        ("melanomas_flagged", "flags fewer melanomas", "A higher --sensitivity flags more"),
        ("benign_cleared", "clears fewer benign lesions", "A lower --sensitivity clears more"),
    ):
        if name in gains and gains[name].value < -_NOTABLE_LOSS:
            notes.append(f"The new model {what} than the old. {remedy}: see the table.")
    return notes
