"""A whole run: from a recipe and data sets to one ONNX file with its card."""

import csv
import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from rich.progress import Progress

from lesionkit.datasets.read import read_dataset
from lesionkit.errors import InputError
from lesionkit.models.card import Card
from lesionkit.models.model import Model, write_card
from lesionkit.train.augment.table import AUGMENTATIONS
from lesionkit.train.corpus import Corpus, gather
from lesionkit.train.export import export
from lesionkit.train.loop import History, fit
from lesionkit.train.networks.backbone import NORMALISATION
from lesionkit.train.recipe import Recipe, checked, choose
from lesionkit.train.store import Store, build_store, fingerprint
from lesionkit.train.svm import train_svm
from lesionkit.train.task import Task
from lesionkit.train.tasks.detection import DetectionTask
from lesionkit.train.tasks.diagnosis import DiagnosisTask
from lesionkit.train.tasks.outline import OutlineTask
from lesionkit.train.tasks.suitability import SuitabilityTask

TASKS: dict[str, type[Task]] = {
    "outline": OutlineTask,
    "diagnosis": DiagnosisTask,
    "suitability": SuitabilityTask,
    "detection": DetectionTask,
}


def make_task(recipe: Recipe) -> Task:
    for name in recipe.augment:
        choose(AUGMENTATIONS, name, "augmentation")
    return checked(
        choose(TASKS, recipe.task, "task"), recipe.settings, "The recipe's [settings]", recipe=recipe
    )


def train(
    recipe: Recipe,
    data: Sequence[str | Path],
    folder: str | Path,
    *,
    external: str | Path | None = None,
    progress: Progress | None = None,
) -> Model:
    """Train into `folder`, going on from its checkpoint if it has one.

    `external` is a data set from other clinics. The finished model is scored on it for the card.
    """
    folder, progress = Path(folder), progress or Progress(disable=True)
    if recipe.task == "svm":
        return train_svm(recipe, data, folder, progress)
    task = make_task(recipe)
    corpus = gather(data, recipe, task.usable, task.needs)
    outside = [case for case in read_dataset(external).cases if task.usable(case)] if external else []
    _claim(folder, recipe, corpus)
    stores = _prepare(task, corpus, folder / "cache", progress)

    bar = progress.add_task("Training", total=recipe.steps)

    def watch(step: int, history: History) -> None:
        progress.update(bar, completed=step)
        if history and history[-1]["step"] == step:
            _write_history(history, folder / "history.csv")
            if not progress.disable:
                progress.console.print(
                    ", ".join(f"{name} {value:.5g}" for name, value in history[-1].items())
                )

    network, _ = fit(task, *stores, folder / "checkpoint.safetensors", watch)
    card = Card(
        name=recipe.name,
        task=recipe.task,
        input_size=recipe.size,
        normalisation=NORMALISATION,
        licence=corpus.licence,
        recipe=asdict(recipe),
        trained_on=frozenset(case.key for case in corpus.train),
    )
    uncalibrated, path = folder / "cache" / "uncalibrated.onnx", folder / f"{recipe.name}.onnx"
    export(network, card, uncalibrated)
    card = task.finish(Model(uncalibrated), stores[1], outside)
    write_card(
        uncalibrated, replace(card, calibrated_on=frozenset(case.key for case in corpus.validation)), path
    )
    return Model(path)


def _claim(folder: Path, recipe: Recipe, corpus: Corpus) -> None:
    """Record what this folder trains, and refuse to resume it with anything else."""
    record = folder / "training.json"
    wanted = json.loads(
        json.dumps({"recipe": asdict(recipe), "data": fingerprint(corpus.train + corpus.validation)})
    )
    if (folder / "checkpoint.safetensors").exists() and record.exists():
        stored = json.loads(record.read_text(encoding="utf-8"))
        changed = [name for name, value in stored["recipe"].items() if wanted["recipe"][name] != value]
        if changed or stored["data"] != wanted["data"]:
            what = f"another {changed[0]} in its recipe" if changed else "other data"
            raise InputError(f"{folder} holds a run with {what}. Choose a new folder.")
    (folder / "cache").mkdir(parents=True, exist_ok=True)
    record.write_text(json.dumps(wanted, indent=1), encoding="utf-8")


def _prepare(task: Task, corpus: Corpus, cache: Path, progress: Progress) -> tuple[Store, Store]:
    bar = progress.add_task("Reading photos", total=len(corpus.train) + len(corpus.validation))
    recipe = task.recipe
    train, validation = (
        build_store(
            cases,
            task.prepare,
            cache / f"{fingerprint(cases, recipe.task, recipe.size, recipe.settings)}.bin",
            lambda count: progress.advance(bar, count),
        )
        for cases in (corpus.train, corpus.validation)
    )
    return train, validation


def _write_history(history: History, path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, history[0])
        writer.writeheader()
        writer.writerows(history)
