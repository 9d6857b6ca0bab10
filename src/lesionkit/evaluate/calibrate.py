"""Refit a classifier's probabilities and operating point on a clinic's own cases."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.batch.stream import map_in_order
from lesionkit.datasets.case import Case
from lesionkit.datasets.read import read_dataset
from lesionkit.diagnose.calibration import read_logits
from lesionkit.diagnose.diagnosis import DIAGNOSES, MALIGNANT, Diagnosis
from lesionkit.errors import InputError
from lesionkit.evaluate.figures import Summary, names_diagnoses, summarise
from lesionkit.evaluate.logits import fit_to_cases
from lesionkit.evaluate.outcome import Outcome
from lesionkit.files.progress import Progress, silent
from lesionkit.models.card import Card
from lesionkit.models.model import Model, write_card

FEWEST = 20  # melanomas, and benign lesions. With fewer, the threshold rests on the one lowest melanoma.
FOLDS = 5


@dataclass(frozen=True)
class Recalibration:
    """`after` is cross-validated by patient: no case is scored by a fit that it took part in."""

    model: Model
    before: Summary
    after: Summary
    notes: list[str]


def calibrate(
    data: str | Path,
    output: str | Path,
    analyzer: Analyzer | None = None,
    *,
    split: str | None = None,
    progress: Progress = silent,
) -> Recalibration:
    """Write the analyzer's classifier to `output` with a new card. A test split is used only if named."""
    analyzer, output = analyzer or Analyzer(), Path(output)
    source = analyzer.classifier.model
    if source is None or source.card.classes != DIAGNOSES:
        raise InputError("Only a network for the seven diagnoses can be calibrated.")
    _check_output(output)
    dataset = read_dataset(data, split)
    notes: list[str] = list(dataset.problems)

    def keep(cases: list[Case], kept: list[Case], why: str) -> list[Case]:
        if len(kept) < len(cases):
            notes.append(f"Left out {why}: {len(cases) - len(kept):,} of {len(cases):,} photos.")
        _check_counts(kept, notes)
        return kept

    cases = [case for case in dataset.cases if split or case.split != "test"]
    if len(cases) < len(dataset.cases):
        notes.append("The test split was left out, so that `evaluate` can score the new model on it.")
    cases = keep(
        cases, [case for case in cases if case.melanoma is not None], "as not known to be melanoma or not"
    )
    cases = keep(
        cases, [case for case in cases if case.key not in source.card.trained_on], "as training images"
    )
    found = progress(map_in_order(partial(_diagnosis, analyzer), cases), len(cases))
    given = {case: diagnosis for case, diagnosis in zip(cases, found, strict=True) if diagnosis}
    cases = keep(cases, list(given), "because they get no probability")

    # Starting from the present probabilities keeps what the clinic's cases say nothing about.
    logits = np.log(
        [[max((given[case].probabilities or {})[name], 1e-30) for name in DIAGNOSES] for case in cases]
    )
    before = _summary([Outcome(case).with_diagnosis(given[case], source.card) for case in cases])
    after = _summary(_cross_validated(source.card, cases, logits))
    card = _described(_composed(source.card, fit_to_cases(source.card, cases, logits)), cases, after)
    if all(case.diagnosis for case in cases) and (
        lacking := set(MALIGNANT) - {case.diagnosis for case in cases}
    ):
        notes.append(f"No case is {' or '.join(sorted(lacking))}, so the new model will seldom suspect that.")
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        write_card(source.path, card, output)
    except OSError as error:
        raise InputError(f"{output} cannot be written: {error.strerror}.") from error
    return Recalibration(Model(output), before, after, notes)


def _check_output(output: Path) -> None:
    if output.suffix != ".onnx" or output.is_dir():
        raise InputError(f"The output is one model file, such as clinic.onnx, not {output}.")
    if output.exists():
        raise InputError(f"{output} exists. Remove it, or choose another name.")


def _check_counts(cases: list[Case], notes: list[str]) -> None:
    melanomas = len({case.group for case in cases if case.melanoma})
    benign = len({case.group for case in cases if case.presumed_benign})
    if min(melanomas, benign) < FEWEST:
        need = f"Calibration needs melanomas from {FEWEST} patients and benign lesions from {FEWEST}"
        raise InputError("\n".join([f"{need}, but there are {melanomas} and {benign}.", *notes]))


def _diagnosis(analyzer: Analyzer, case: Case) -> Diagnosis | None:
    return analyzer.analyze(case.image).diagnosis


def _composed(old: Card, new: Card) -> Card:
    """The new calibration, which reads the old one's output, as one that reads the network's."""
    scale = new.calibration["scale"]
    bias = scale * np.asarray(old.calibration.get("bias", 0.0)) + new.calibration["bias"]
    return replace(
        new, calibration={"scale": scale * old.calibration.get("scale", 1.0), "bias": bias.tolist()}
    )


def _cross_validated(card: Card, cases: list[Case], logits: np.ndarray) -> list[Outcome]:
    melanomas = Counter(case.group for case in cases if case.melanoma)
    # Dealt out like cards, by their count of melanomas, so that every fold has its share of them.
    groups = sorted({case.group for case in cases}, key=lambda group: (-melanomas[group], group))
    fold_of = {group: place % FOLDS for place, group in enumerate(groups)}
    folds = np.array([fold_of[case.group] for case in cases])
    cards = [
        fit_to_cases(card, [cases[i] for i in np.flatnonzero(folds != k)], logits[folds != k])
        for k in range(FOLDS)
    ]
    return [
        Outcome(case).with_diagnosis(read_logits(row, cards[fold]), cards[fold])
        for case, row, fold in zip(cases, logits, folds, strict=True)
    ]


def _summary(outcomes: list[Outcome]) -> Summary:
    return summarise(outcomes, True, names_diagnoses(outcomes))


def _described(card: Card, cases: list[Case], after: Summary) -> Card:
    """The old card's scores were for its old calibration, so they give way to the cross-validated ones."""
    scores = {name: figure.value for name, figure in after.figures.items()}
    measured = {"sensitivity": scores["melanomas_flagged"], "specificity": scores["benign_cleared"]}
    melanomas = np.mean([case.melanoma is True for case in cases])
    return replace(
        card,
        name=f"{card.name}, recalibrated",
        population=f"{len(cases):,} photos of the clinic that refitted it, {melanomas:.0%} of them melanomas",
        operating_point={**card.operating_point, "familiar": card.operating_point["familiar"] | measured},
        scores=scores,
        calibrated_on=card.calibrated_on | {case.key for case in cases},
    )
