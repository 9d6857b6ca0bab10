"""Cross-validation: a model for each of k folds by patient, scored on the fold that it never saw."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.analysis.papers import kmeans_svm, yolo_fuzzy
from lesionkit.datasets.folds import deal
from lesionkit.datasets.hints import NO_HINTS, Hints
from lesionkit.datasets.read import Dataset, read_dataset
from lesionkit.errors import InputError
from lesionkit.evaluate.evaluation import evaluate
from lesionkit.evaluate.figures import Scorecard, names_diagnoses, summarise
from lesionkit.evaluate.outcome import Outcome
from lesionkit.files.atomic import write_atomically
from lesionkit.files.outputs import claim_outputs
from lesionkit.files.spreadsheet import csv_text
from lesionkit.models.model import Model
from lesionkit.train.loop import processes
from lesionkit.train.recipe import Recipe
from lesionkit.train.run import Tell, train

SCORES, PREDICTIONS = "folds.csv", "held-out.csv"

# For each task: how its model is run, and what of its answers is scored.
_SCORED: dict[str, tuple[Callable[[Model], Analyzer], str | None]] = {
    "outline": (lambda model: Analyzer(segmenter=model.path), "outlines"),
    "diagnosis": (lambda model: Analyzer(classifier=model.path), "diagnoses"),
    "detection": (lambda model: Analyzer(yolo_fuzzy(model)), None),
    "svm": (lambda model: Analyzer(kmeans_svm(model)), "diagnoses"),
}


def cross_validate(
    recipe: Recipe,
    data: Sequence[str | Path],
    folder: str | Path,
    count: int,
    *,
    hints: Hints = NO_HINTS,
    tell: Tell = lambda lines: None,
    **options: Any,
) -> dict[str, Scorecard]:
    """The figures of each fold, and of "all" together. `options` are those of `train`.

    Each run validates on a part of the other folds. A data set's own test split stays out of every fold.
    """
    if recipe.task not in _SCORED:
        raise InputError(f"Folds are for these tasks: {', '.join(_SCORED)}.")
    folder, is_main = Path(folder), processes().is_main_process
    datasets = [read_dataset(path, hints=replace(hints, shared=len(data) > 1)) for path in data]
    runs = folded(datasets, count)
    analyzer_of, only = _SCORED[recipe.task]
    if is_main:
        claim_outputs(folder, [SCORES, PREDICTIONS])
    summaries, outcomes = {}, list[tuple[str, Outcome]]()
    for number, (given, held) in enumerate(runs, 1):
        tell([f"Fold {number} of {count}"])
        model = train(recipe, given, folder / f"fold-{number}", tell=tell, **options)
        if is_main:
            scored = evaluate(held, analyzer_of(model), split="all", only=only, skip_trained=True)
            tell(scored.notes)
            summaries[str(number)] = scored.summary
            outcomes += [(str(number), one) for one in scored.outcomes]
    if is_main:
        pooled = [one for _, one in outcomes]
        summaries["all"] = summarise(pooled, only != "outlines", names_diagnoses(pooled))
        names = summaries["all"].figures
        rows = [
            {"fold": fold, "images": one.images}
            | {name: one.figures[name].value if name in one.figures else None for name in names}
            for fold, one in summaries.items()
        ]
        write_atomically(folder / SCORES, csv_text(rows))
        write_atomically(folder / PREDICTIONS, csv_text([{**one.to_row(), "fold": k} for k, one in outcomes]))
    return summaries


def folded(datasets: Sequence[Dataset], count: int) -> list[tuple[list[Dataset], Dataset]]:
    """For each fold: the data sets with that fold as a test split, which no run learns from, and the fold."""
    cases = [case for one in datasets for case in one.cases if case.split != "test"]
    if not 2 <= count <= (groups := len({case.group for case in cases})):
        raise InputError(
            f"There can be from 2 to {groups:,} folds, one for each patient or lesion, not {count}."
        )
    folds, runs = deal(cases, count), []
    for fold in range(count):
        marked = (replace(c, split="test" if k == fold else None) for c, k in zip(cases, folds, strict=True))
        given = []
        for one in datasets:
            tests = [case for case in one.cases if case.split == "test"]
            given.append(replace(one, cases=[*islice(marked, len(one.cases) - len(tests)), *tests]))
        held = [case for case, k in zip(cases, folds, strict=True) if k == fold]
        runs.append((given, Dataset(f"fold {fold + 1}", None, held, [])))
    return runs
