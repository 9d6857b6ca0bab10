"""Score methods, or someone's predictions, on data sets."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.batch.stream import map_in_order
from lesionkit.datasets.case import Case
from lesionkit.datasets.check import blank_masks
from lesionkit.datasets.hints import NO_HINTS, Hints
from lesionkit.datasets.names import listed
from lesionkit.datasets.read import Dataset, read_dataset
from lesionkit.errors import InputError
from lesionkit.evaluate.breakdown import broken_down, check_columns
from lesionkit.evaluate.figures import Scorecard, differences, names_diagnoses, summarise, swapped_labels
from lesionkit.evaluate.intervals import Figure
from lesionkit.evaluate.outcome import Outcome, run_method
from lesionkit.evaluate.predictions import Predictions, read_predictions
from lesionkit.evaluate.selection import DATA_SET, choose_split, listed_on_cards
from lesionkit.files.progress import Progress, silent
from lesionkit.study.folder import is_results_folder

FORMAT = 1


@dataclass(frozen=True)
class Evaluation:
    """`by` has a summary for each value of each column. `notes` say what a reader must know.

    `differences` are these figures less those of the first of several that were scored together.
    """

    data: str
    split: str | None
    scored: dict[str, Any]
    outcomes: list[Outcome]
    summary: Scorecard
    by: dict[str, dict[str, Scorecard]]
    notes: list[str]
    differences: dict[str, Figure]

    @property
    def name(self) -> str:
        """The method with its own models, or the predictions' path."""
        settings = self.scored.get("settings", {})
        own = [Path(file).name for file in map(settings.get, ("segmenter", "classifier")) if file]
        return self.scored.get("predictions") or " + ".join([self.scored["method"], *own])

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
            "differences": {name: asdict(figure) for name, figure in self.differences.items()},
            "notes": self.notes,
            "scored": self.scored,
        }


def to_json(evaluations: Sequence[Evaluation]) -> dict[str, Any]:
    if len(evaluations) == 1:
        return evaluations[0].to_dict()
    return {"format": FORMAT, "evaluations": [one.to_dict() for one in evaluations]}


type Data = str | Path | Dataset
type Subject = Analyzer | str | Path


def evaluate(data: Data | Sequence[Data], subject: Subject, **options: Any) -> Evaluation:
    """Score an analyzer, or the predictions at a path. `options` are those of `evaluate_each`."""
    return evaluate_each(data, [subject], **options)[0]


def evaluate_each(
    data: Data | Sequence[Data],
    subjects: Sequence[Subject],
    *,
    split: str | None = None,
    only: Literal["outlines", "diagnoses"] | None = None,
    by: Sequence[str] = (),
    skip_trained: bool = False,
    corrections: bool = False,
    hints: Hints = NO_HINTS,
    progress: Progress = silent,
) -> list[Evaluation]:
    """Score each on the same images, and against the first. `split` may also be "all".

    Images that a model was trained on are refused, or left out for all with `skip_trained`.
    A reviewed results folder is scored by the method's own results, unless `corrections` is true.
    """
    notes: list[str] = []
    paths = [Path(one) for one in subjects if not isinstance(one, Analyzer)]
    datasets = _read([data] if isinstance(data, str | Path | Dataset) else data, paths, hints, notes)
    name, every = " and ".join(one.name for one in datasets), [c for one in datasets for c in one.cases]
    given = {path: read_predictions(path, every, corrections) for path in paths}
    notes += [problem for one in given.values() for problem in one.problems]
    splits = [
        choose_split(one, split, notes, lambda case: all(p.covers(case) for p in given.values()))
        for one in datasets
    ]
    split = " and ".join(dict.fromkeys(chosen for chosen, _ in splits if chosen)) or None
    entries = [_entry(one if isinstance(one, Analyzer) else given[Path(one)], one, only) for one in subjects]
    cases = _with_truth(
        [case for _, some in splits for case in some],
        any(entry.outlines for entry in entries),
        any(entry.diagnoses for entry in entries),
        name,
        notes,
    )
    for subject, entry in zip(subjects, entries, strict=True):
        if isinstance(subject, Analyzer):
            cases = _unseen(cases, subject, entry.outlines, entry.diagnoses, skip_trained, notes)
    check_columns(cases, by)

    scc, labelled = any(case.diagnosis == "scc" for case in cases), any(case.labelled for case in cases)
    evaluations: list[Evaluation] = []
    for entry in entries:
        diagnoses = entry.diagnoses and labelled
        work = partial(entry.work, entry.outlines, diagnoses, scc)
        outcomes = list(progress(map_in_order(work, cases), len(cases)))
        by_diagnosis = names_diagnoses(outcomes)
        summary = summarise(outcomes, diagnoses, by_diagnosis)
        parts = broken_down(outcomes, by, diagnoses, by_diagnosis)
        gains = _gains(evaluations[0], outcomes, summary) if evaluations else {}
        remarks = [*notes, *_remarks(outcomes, summary)]
        evaluations.append(Evaluation(name, split, entry.scored, outcomes, summary, parts, remarks, gains))
    return evaluations


@dataclass(frozen=True)
class _Entry:
    """What is scored, how, and whether for its outlines and its diagnoses."""

    scored: dict[str, Any]
    work: Callable[..., Outcome]
    outlines: bool
    diagnoses: bool


def _entry(source: Analyzer | Predictions, subject: Subject, only: str | None) -> _Entry:
    outlines, diagnoses = only != "diagnoses", only != "outlines"
    if isinstance(source, Analyzer):
        return _Entry(source.record(), partial(run_method, source), outlines, diagnoses)
    outlines, diagnoses = outlines and bool(source.masks), diagnoses and bool(source.rows)
    return _Entry({"predictions": str(subject)}, source.outcome, outlines, diagnoses)


def _read(data: Sequence[Data], predictions: list[Path], hints: Hints, notes: list[str]) -> list[Dataset]:
    datasets = []
    hints = replace(hints, shared=len(data) > 1)
    for one in data:
        dataset = one if isinstance(one, Dataset) else read_dataset(one, not_truth=predictions, hints=hints)
        notes += dataset.notes
        if not isinstance(one, Dataset) and is_results_folder(Path(one)):
            notes.append(
                "Of a results folder, only the reviewed photos count. "
                "An accepted outline is the model's own, so it flatters that model."
            )
        if len(data) > 1:
            cases = [replace(case, columns=case.columns | {DATA_SET: dataset.name}) for case in dataset.cases]
            dataset = replace(dataset, cases=cases)
        datasets.append(dataset)
    return datasets


def _gains(first: Evaluation, outcomes: list[Outcome], summary: Scorecard) -> dict[str, Figure]:
    names = first.summary.figures.keys() & summary.figures.keys()
    if _classes(first.outcomes) != _classes(outcomes):
        names.discard("balanced_accuracy")
    return differences(first.outcomes, outcomes, names, names_diagnoses(outcomes))


def _classes(outcomes: list[Outcome]) -> str:
    """What balanced accuracy is over."""
    if not names_diagnoses(outcomes):
        return "melanoma and the rest"
    names = {one.case.diagnosis for one in outcomes if one.case.diagnosis}
    if "scc" in names and not any(one.tells_scc for one in outcomes):
        names = names - {"scc", "akiec"} | {"akiec with scc"}
    return ", ".join(sorted(names))


def _remarks(outcomes: list[Outcome], summary: Scorecard) -> list[str]:
    errors = [f"{one.case.id} ({one.message})" for one in outcomes if one.status == "error"]
    notes: list[str] = [*listed(errors, "Errors")]
    notes += blank_masks((one.case, one.lesion_share) for one in outcomes if one.overlap)
    if "balanced_accuracy" in summary.figures:
        notes.append(f"Balanced accuracy is over {_classes(outcomes)}.")
    return [*notes, *filter(None, [swapped_labels(outcomes)])]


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
