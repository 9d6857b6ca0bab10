"""A recipe with a list of values for some settings: a run for each value, and a table of their scores."""

import typing
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from lesionkit.datasets.hints import NO_HINTS, Hints
from lesionkit.errors import InputError
from lesionkit.files.atomic import write_atomically
from lesionkit.files.outputs import claim_outputs
from lesionkit.files.progress import Progress, silent
from lesionkit.files.spreadsheet import csv_text
from lesionkit.train.loop import processes
from lesionkit.train.recipe import Recipe, make_recipe, with_value
from lesionkit.train.run import TASKS, Tell, make_task, train
from lesionkit.train.svm import SvmSettings

TABLE = "ablation.csv"


def variants(values: Mapping[str, Any]) -> dict[str, Recipe]:
    """The baseline, which takes the first value of each list, and a recipe for each other value alone.

    Unless the steps are listed too, they change with the batch size, so that all see as many examples.
    """
    lists = _lists(values)
    for key, options in lists.items():
        values = with_value(values, key, options[0])
    baseline = make_recipe(values)
    recipes = {"baseline": baseline}
    for key, options in lists.items():
        for option in options[1:]:
            recipe = make_recipe(with_value(values, key, option))
            if "steps" not in lists:
                ratio = baseline.batch_size / recipe.batch_size
                steps, every = (
                    max(round(ratio * count), 1) for count in (recipe.steps, recipe.validate_every)
                )
                recipe = replace(recipe, steps=steps, validate_every=every)
            text = "×".join(map(str, option)) if isinstance(option, list) else str(option)
            recipes[f"{key} = {text.lower() if isinstance(option, bool) else text}"] = recipe
    return recipes


def ablate(
    recipes: Mapping[str, Recipe],
    data: Sequence[str | Path],
    folder: str | Path,
    *,
    external: str | Path | Sequence[str | Path] | None = None,
    hints: Hints = NO_HINTS,
    progress: Progress = silent,
    tell: Tell = lambda lines: None,
) -> list[dict[str, Any]]:
    """Train each recipe in a numbered subfolder. The rows, also in ablation.csv, hold validation scores."""
    folder, is_main = Path(folder), processes().is_main_process
    for recipe in recipes.values():
        if recipe.task != "svm":
            make_task(recipe)  # A mistake in the last one must not wait for the others to be trained.
    if is_main:
        claim_outputs(folder, [TABLE])
    rows = []
    for number, (label, recipe) in enumerate(recipes.items(), 1):
        tell([f"Run {number} of {len(recipes)}: {label}"])
        model = train(
            recipe,
            data,
            folder / f"{number:02}",
            external=external,
            hints=hints,
            progress=progress,
            tell=tell,
        )
        rows.append({"run": f"{number:02}", "change": label, **model.card.scores})
        if is_main:
            write_atomically(folder / TABLE, csv_text(rows))
    return rows


def _lists(values: Mapping[str, Any]) -> dict[str, list[Any]]:
    """The lists of alternatives, by dotted key. A setting such as `size` is a list itself."""
    hints = typing.get_type_hints(Recipe)
    task = typing.get_type_hints(TASKS.get(str(values.get("task")), SvmSettings))
    hints |= {f"settings.{name}": hint for name, hint in task.items()}
    flat = dict(values)
    for table in ("settings", "augment"):
        if isinstance(values.get(table), dict):
            flat |= {f"{table}.{name}": value for name, value in values[table].items()}
    lists = {
        key: value
        for key, value in flat.items()
        if isinstance(value, list)
        and value
        and (typing.get_origin(hints.get(key)) is not tuple or isinstance(value[0], list))
    }
    for key, options in lists.items():
        if len(set(map(repr, options))) < len(options):
            raise InputError(f"The recipe lists one value of {key} twice.")
    return lists
