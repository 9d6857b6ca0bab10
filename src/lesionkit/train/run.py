"""A whole run: from a recipe and data sets to one ONNX file with its card."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import numpy as np
from torch import nn

from lesionkit.datasets.case import Case
from lesionkit.datasets.hints import NO_HINTS, Hints
from lesionkit.datasets.read import Dataset, read_dataset
from lesionkit.diagnose.diagnosis import MALIGNANT, NAMES
from lesionkit.errors import InputError
from lesionkit.evaluate.calibrate import FEWEST
from lesionkit.files.outputs import claim_outputs
from lesionkit.files.progress import Progress, silent
from lesionkit.models.card import Card
from lesionkit.models.model import Model, write_card
from lesionkit.train.augment.table import AUGMENTATIONS
from lesionkit.train.calibration import measured
from lesionkit.train.corpus import FOLDER, Corpus, gather
from lesionkit.train.curves import History, write_curves
from lesionkit.train.export import export
from lesionkit.train.folder import CACHE, CHECKPOINT, MEMBERS, claim_folder
from lesionkit.train.loop import fit, processes
from lesionkit.train.members import first_networks, joined, rebuilt
from lesionkit.train.networks.backbone import NORMALISATION
from lesionkit.train.recipe import Recipe, checked, choose, make_recipe, starting_model, teaching_model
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

type Tell = Callable[[Sequence[str]], None]


def make_task(recipe: Recipe) -> Task:
    for name in recipe.augment:
        choose(AUGMENTATIONS, name, "augmentation")
    return checked(
        choose(TASKS, recipe.task, "task"), recipe.settings, "The recipe's [settings]", recipe=recipe
    )


def train(
    recipe: Recipe,
    data: Sequence[str | Path | Dataset],
    folder: str | Path,
    *,
    external: str | Path | Sequence[str | Path] | None = None,
    hints: Hints = NO_HINTS,
    progress: Progress = silent,
    tell: Tell = lambda lines: None,
) -> Model:
    """Train into `folder`, going on from its checkpoint if it has one.

    `external` names data sets that nothing is fitted on. A classifier's card reports on them.
    `tell` gets lines for the user: what was left out of the data, and each validation's figures.
    """
    folder, team = Path(folder), processes()
    path = folder / f"{recipe.name}.onnx"
    if external and recipe.task != "diagnosis":
        raise InputError("Only a diagnosis model is reported on external data. Use `lesionkit evaluate`.")
    if recipe.task == "svm":
        if team.num_processes > 1:
            raise InputError("An SVM is fitted by one process.")
        claim_outputs(folder, [CACHE, path.name])
        return train_svm(recipe, data, folder, hints, progress, tell)
    task, start, teacher = make_task(recipe), starting_model(recipe), teaching_model(recipe)
    parts = team.num_processes * recipe.subdivisions
    if any(part.batch_size % parts or part.batch_size < 2 * parts for part in recipe.parts()):
        raise InputError(
            "The recipe's batch_size must give the same count of photos, two or more, to each subdivision "
            f"of each process. There are {parts} in all."
        )
    learned = frozenset(key for model in (start, teacher) if model for key in model.card.trained_on)
    corpus = gather(data, recipe, task.usable, task.needs, task.lacks, learned, hints)
    melanomas = len({case.group for case in corpus.validation if case.melanoma})
    if recipe.task == "diagnosis" and melanomas < FEWEST:
        corpus.notes.append(
            "Do not rely on this model's probabilities, and it will give no `suspicious`. Both need "
            f"validation melanomas from {FEWEST} patients, and there are {melanomas}."
        )
    if start and recipe.task == "diagnosis":
        shown = np.any([case.possible(MALIGNANT) for case in corpus.train], axis=0)
        if lacking := [NAMES[name] for name, has in zip(MALIGNANT, shown, strict=True) if not has]:
            corpus.notes.append(
                f"The new model will unlearn, and may clear, what no case has: {'; '.join(lacking)}. "
                "`lesionkit calibrate` keeps what a model knows."
            )
    others = [external] if isinstance(external, str | Path) else external or []
    outside = [case for other in others for case in _external_cases(other, task, corpus, learned, hints)]
    with team.main_process_first():
        if team.is_main_process:
            claim_folder(folder, recipe, corpus.train + corpus.validation, start, teacher)
            tell(
                [
                    *corpus.notes,
                    f"{len(corpus.train):,} photos to train on, {len(corpus.validation):,} to validate.",
                ]
            )
        stores = _prepare(task, teacher, corpus, folder / CACHE, progress)

    networks = first_networks(task, stores[0], start)
    guide = (
        rebuilt(make_task(make_recipe(teacher.card.recipe)), stores[0], teacher)
        if teacher and task.taught_each_step
        else None
    )
    for part, network in zip(recipe.parts(), networks, strict=True):
        own = folder / MEMBERS / part.name if recipe.members else folder
        _train_network(replace(task, recipe=part), network, guide, stores, own, progress, tell)
    if team.is_main_process:
        card, uncalibrated = _card(recipe, corpus, start, teacher), folder / CACHE / "uncalibrated.onnx"
        export(joined(networks), card, uncalibrated)
        write_card(uncalibrated, task.finish(Model(uncalibrated), stores[1]), path)
        if outside:
            write_card(path, measured(Model(path), outside), path)
    team.wait_for_everyone()
    return Model(path)


def _train_network(
    task: Task,
    network: nn.Module,
    teacher: nn.Module | None,
    stores: tuple[Store, Store],
    folder: Path,
    progress: Progress,
    tell: Tell,
) -> None:
    recipe, is_main = task.recipe, processes().is_main_process

    def watch(step: int, history: History) -> None:
        if is_main and history and history[-1]["step"] == step:
            write_curves(history, folder)
            tell([", ".join(f"{name} {round(value, 4)}" for name, value in history[-1].items())])

    history = fit(task, network, *stores, folder / CHECKPOINT, watch, teacher, progress)
    if is_main:
        if history[-1]["step"] < recipe.steps:
            tell([f"Stopped early: {recipe.patience} validations in a row brought no gain."])
        write_curves(history, folder)


def _external_cases(
    path: str | Path, task: Task, corpus: Corpus, learned: frozenset[str], hints: Hints
) -> list[Case]:
    """A data set's test split, or all of it where it has none."""
    tag = {FOLDER: Path(path).resolve().name}
    dataset = read_dataset(path, hints=replace(hints, shared=True))
    cases = [replace(case, columns=case.columns | tag) for case in dataset.cases if case.labelled]
    cases = [case for case in cases if case.split == "test"] or cases
    if missing := task.lacks(cases) if cases else f"photo with {task.needs}":
        raise InputError(f"The external data {path} has no {missing}.")
    used = learned | {case.key for case in corpus.train + corpus.validation}
    if shared := [case.name for case in cases if case.key in used]:
        raise InputError(
            f"{path} is not external: the model learns from {shared[0]} ({len(shared):,} in all)."
        )
    return cases


def _prepare(
    task: Task, teacher: Model | None, corpus: Corpus, cache: Path, progress: Progress
) -> tuple[Store, Store]:
    def stored(cases: list[Case], teacher: Model | None) -> Store:
        facts = [
            task.recipe.task,
            task.recipe.size,
            task.recipe.settings,
            *([teacher.sha256] if teacher else []),
        ]
        prepare = partial(task.taught, teacher) if teacher else task.prepare
        path = cache / f"{fingerprint(cases, *facts)}.bin"
        return build_store(cases, prepare, path, progress)

    return stored(corpus.train, teacher), stored(corpus.validation, None)


def _card(recipe: Recipe, corpus: Corpus, start: Model | None, teacher: Model | None) -> Card:
    """All that is known before validation. A model has also seen what its start and its teacher have."""
    card = Card(
        name=recipe.name,
        task=recipe.task,
        input_size=recipe.size,
        normalisation=NORMALISATION,
        licence=corpus.licence,
        # The model may be passed on, and its card should not give away the folders of this machine.
        recipe=asdict(
            replace(recipe, start_from=Path(recipe.start_from).name, teacher=Path(recipe.teacher).name)
        ),
        trained_on=frozenset(case.key for case in corpus.train),
        calibrated_on=frozenset(case.key for case in corpus.validation),
    )
    for relation, source in (("fine-tuned from", start), ("taught by", teacher)):
        if source:
            card = replace(
                card,
                licence=f"{card.licence}; {relation} {source.card.name}: {source.card.licence}",
                trained_on=card.trained_on | source.card.trained_on,
                calibrated_on=card.calibrated_on | source.card.calibrated_on,
            )
    return card
