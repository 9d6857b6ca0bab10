"""Score a method, or someone's predictions, on a data set."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.batch.stream import map_in_order
from lesionkit.datasets.case import Case
from lesionkit.datasets.names import listed
from lesionkit.datasets.read import Dataset, read_dataset
from lesionkit.errors import InputError
from lesionkit.evaluate.figures import Summary, names_diagnoses, summarise
from lesionkit.evaluate.outcome import Outcome, run_method
from lesionkit.evaluate.predictions import read_predictions
from lesionkit.evaluate.selection import choose_split, listed_on_cards, value_in
from lesionkit.study.folder import is_results_folder

FORMAT = 1
MAX_VALUES = 50
SIZE = "lesion_size"

type Progress = Callable[[Iterable[Any], int], Iterable[Any]]
"""Passes on a stream of items of known length, and shows how far it has come."""


@dataclass(frozen=True)
class Evaluation:
    """`by` has a summary for each value of each column asked for. `notes` say what a reader must know."""

    data: str
    split: str | None
    scored: dict[str, Any]
    outcomes: list[Outcome]
    summary: Summary
    by: dict[str, dict[str, Summary]]
    notes: list[str]

    @property
    def mask_size(self) -> str | None:
        """The commonest size at which outlines were scored."""
        sizes = Counter(one.size for one in self.outcomes if one.size)
        return "{}×{}".format(*sizes.most_common(1)[0][0]) if sizes else None

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "data": self.data,
            "split": self.split,
            "mask_size": self.mask_size,
            **self.summary.to_dict(),
            "by": {
                column: {v: part.to_dict() for v, part in parts.items()} for column, parts in self.by.items()
            },
            "notes": self.notes,
            "scored": self.scored,
        }


def evaluate(
    data: str | Path | Dataset,
    subject: Analyzer | str | Path,
    *,
    split: str | None = None,
    only: Literal["outlines", "diagnoses"] | None = None,
    by: Sequence[str] = (),
    skip_trained: bool = False,
    progress: Progress = lambda items, _: items,
) -> Evaluation:
    """Score an analyzer, or the predictions at a path. `split` may also be "all".

    Images that a model was trained on are refused, or left out with `skip_trained`.
    """
    stored = None if isinstance(subject, Analyzer) else Path(subject)
    dataset = data if isinstance(data, Dataset) else read_dataset(data, not_truth=stored)
    notes: list[str] = list(dataset.problems)
    if not isinstance(data, Dataset) and is_results_folder(Path(data)):
        notes.append(
            "Of a results folder, only the reviewed photos count. "
            "An accepted outline is the model's own, so it flatters that model."
        )
    outlines, diagnoses = only != "diagnoses", only != "outlines"
    if isinstance(subject, str | Path):
        given = read_predictions(Path(subject), dataset.cases)
        notes += given.problems
        split, cases = choose_split(dataset, split, notes, given.covers)
        outlines, diagnoses = outlines and bool(given.masks), diagnoses and bool(given.rows)
        scored, work = {"predictions": str(subject)}, given.outcome
    else:
        split, cases = choose_split(dataset, split, notes)
        scored, work = subject.record(), partial(run_method, subject)
    cases = _with_truth(cases, outlines, diagnoses, dataset.name, notes)
    if isinstance(subject, Analyzer):
        cases = _unseen(cases, subject, outlines, diagnoses, skip_trained, notes)
    diagnoses = diagnoses and any(case.labelled for case in cases)
    # A table's own column of that name comes first.
    by_size = {SIZE} if not any(value_in(case, SIZE) for case in cases) else set()
    for column in by:
        if column not in by_size:
            _check_column(cases, column)

    outcomes = list(progress(map_in_order(partial(work, outlines, diagnoses), cases), len(cases)))
    notes += listed([f"{one.case.id} ({one.message})" for one in outcomes if one.status == "error"], "Errors")
    by_diagnosis = names_diagnoses(outcomes)
    parts: dict[str, dict[str, Summary]] = {}
    for column in by:
        sharing = defaultdict(list)
        for one in outcomes:
            sharing[one.lesion_size if column in by_size else value_in(one.case, column)].append(one)
        parts[column] = {v: summarise(some, diagnoses, by_diagnosis) for v, some in sorted(sharing.items())}
    summary = summarise(outcomes, diagnoses, by_diagnosis)
    if "balanced_accuracy" in summary.figures:
        classes = sorted({case.diagnosis for case in cases if case.diagnosis})
        notes.append(
            f"Balanced accuracy is over {', '.join(classes) if by_diagnosis else 'melanoma and the rest'}."
        )
    return Evaluation(dataset.name, split, scored, outcomes, summary, parts, notes)


def _with_truth(
    cases: list[Case], outlines: bool, diagnoses: bool, name: str, notes: list[str]
) -> list[Case]:
    kept = [case for case in cases if (outlines and case.mask) or (diagnoses and case.labelled)]
    wanted = " or ".join(["a true mask"] * outlines + ["a diagnosis"] * diagnoses)
    if not wanted:
        raise InputError("The predictions hold nothing of the kind that --only names.")
    if not kept:
        hint = "If a table holds the diagnoses, give that table in place of the folder."
        raise InputError(
            " ".join(
                [f"None of the {len(cases):,} photos of {name} has {wanted}.", *[hint] * diagnoses, *notes]
            )
        )
    if len(kept) < len(cases):
        notes.append(f"Left out for lack of {wanted}: {len(cases) - len(kept):,} of {len(cases):,} photos.")
    return kept


def _unseen(
    cases: list[Case], analyzer: Analyzer, outlines: bool, diagnoses: bool, skip: bool, notes: list[str]
) -> list[Case]:
    """Each model answers only for the images that it is scored on."""
    tasks = [
        ([case for case in cases if outlines and case.mask], analyzer.outline_models),
        ([case for case in cases if diagnoses and case.labelled], analyzer.diagnosis_models),
    ]
    cards = [(some, model.card) for some, models in tasks if some for model in models]
    seen = [(card.name, found) for some, card in cards if (found := listed_on_cards(some, card.trained_on))]
    trained = {case for _, found in seen for case in found}
    if trained:
        names = " and ".join(dict.fromkeys(name for name, _ in seen))
        count = f"{len(trained):,} of these {len(cases):,} images"
        if not skip or len(trained) == len(cases):
            way_out = "Choose other data or another --split" if skip else "--skip-trained leaves them out"
            raise InputError(f"The model {names} was trained on {count}, which would flatter it. {way_out}.")
        notes.append(f"Left out as training images of {names}: {count}.")
    for some, card in cards:
        if tuned := set(listed_on_cards(some, card.calibrated_on)) - trained:
            notes.append(
                f"{card.name} was calibrated on {len(tuned):,} of these images, which may flatter it."
            )
    return [case for case in cases if case not in trained]


def _check_column(cases: list[Case], column: str) -> None:
    values = {value_in(case, column) for case in cases}
    if values == {""}:
        known = ", ".join(dict.fromkeys(name for case in cases for name in case.columns))
        raise InputError(f'No photo has a value for "{column}". The columns are: {known or "none"}.')
    if len(values) > MAX_VALUES:
        raise InputError(
            f'"{column}" has {len(values):,} values, over the limit of {MAX_VALUES}. Group them first.'
        )
