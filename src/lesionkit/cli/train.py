"""`lesionkit train`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lesionkit.errors import needs_extra


def train(
    recipe: Annotated[str, Argument(help="A TOML file, or the name of a bundled recipe such as `outline`.")],
    data: Annotated[list[Path], Argument(help="Data sets. Their test splits are never read.")],
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="For the model and checkpoints.")],
    external: Annotated[
        Path | None,
        Option(metavar="DATA", help="Photos from other clinics, on which the finished model is reported."),
    ] = None,
) -> None:
    """Train a model from a recipe. The same command goes on after an interruption."""
    from rich.console import Console
    from rich.progress import Progress

    from lesionkit.train.recipe import read_recipe

    settings = read_recipe(recipe)
    with needs_extra("train"):
        from lesionkit.train import run

    with Progress(console=Console(stderr=True)) as progress:
        model = run.train(settings, data, output, external=external, progress=progress)
    print(f"Wrote {model.path}. On validation data:")
    for name, value in model.card.scores.items():
        print(f"  {name}: {value:.4g}")
