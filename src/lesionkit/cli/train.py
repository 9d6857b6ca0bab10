"""`lesionkit train`"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from lesionkit.cli.batches import say
from lesionkit.cli.options import PATH
from lesionkit.cli.progress import with_progress
from lesionkit.cli.tables import table_options
from lesionkit.datasets.hints import Hints
from lesionkit.errors import InputError, needs_extra
from lesionkit.files.progress import silent


@click.command
@click.argument("recipe", help="A TOML file, or the name of a bundled recipe such as `outline`.")
@click.argument(
    "data",
    nargs=-1,
    required=True,
    type=PATH,
    help="Data sets. Nothing in their test splits is learned from.",
)
@click.option(
    "-o", "--output", type=PATH, required=True, metavar="DIR", help="For the model and checkpoints."
)
@click.option(
    "--set",
    "changes",
    multiple=True,
    metavar="KEY=VALUE",
    help="Change the recipe, as in steps=200. May be repeated.",
)
@click.option(
    "--external",
    multiple=True,
    type=PATH,
    metavar="DATA",
    help="Test photos, on which a finished classifier is reported. May be repeated.",
)
@click.option(
    "--folds",
    type=int,
    metavar="K",
    help="Train K models, and score each on the patients that it did not see.",
)
@table_options
def train(
    recipe: str,
    data: Sequence[Path],
    output: Path,
    changes: Sequence[str],
    external: Sequence[Path],
    folds: int | None,
    hints: Hints,
) -> None:
    """Train a model from a recipe. The same command goes on after an interruption.

    A recipe with a list of values for a setting trains a model for each, and prints a table.
    """
    from lesionkit.train.recipe import read_values

    values = read_values(recipe, changes)
    with needs_extra("train"):
        from lesionkit.evaluate.text import aligned, side_by_side
        from lesionkit.train import ablation, loop, run
        from lesionkit.train.folds import cross_validate

    recipes, is_main = ablation.variants(values), loop.processes().is_main_process

    def tell(lines: Sequence[str]) -> None:
        say(lines if is_main else (), aside=True)

    options: dict[str, Any] = {
        "external": external,
        "hints": hints,
        "progress": with_progress if is_main else silent,
        "tell": tell,
    }
    if folds is not None:
        if len(recipes) > 1:
            raise InputError("--folds takes a recipe with one value for each setting.")
        scores = cross_validate(recipes["baseline"], data, output, folds, **options)
        pooled = side_by_side([("all folds", scores["all"])]) if is_main else []
        lines = [
            f"Wrote {output / 'folds.csv'}. Each photo is scored by the model that did not see it:",
            *pooled,
        ]
    elif len(recipes) == 1:
        model = run.train(recipes["baseline"], data, output, **options)
        lines = [f"Wrote {model.path}. On validation data:"]
        lines += [f"  {name}: {value:.4g}" for name, value in model.card.scores.items()]
    else:
        rows = ablation.ablate(recipes, data, output, **options)
        cells = [[f"{v:.4f}" if isinstance(v, float) else str(v) for v in row.values()] for row in rows]
        lines = [
            f"Wrote {output / ablation.TABLE}. On validation data:",
            *aligned([list(rows[0]), *cells]),
        ]
    say(lines if is_main else ())
