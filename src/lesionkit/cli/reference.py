"""The manual's references, written from the code: `python -m lesionkit.cli.reference docs`."""

import ast
import inspect
import json
import sys
from collections.abc import Iterator
from dataclasses import MISSING, fields
from itertools import pairwise, takewhile
from pathlib import Path
from typing import Any

import click

from lesionkit.cli.main import app
from lesionkit.evaluate.figures import WORDS
from lesionkit.files.atomic import write_atomically
from lesionkit.report.reference import columns_page, markdown_table
from lesionkit.train.augment.ashraf import SETS
from lesionkit.train.augment.table import AUGMENTATIONS
from lesionkit.train.recipe import RECIPES, Recipe
from lesionkit.train.run import TASKS
from lesionkit.train.svm import SvmSettings

GENERATED = "<!-- Written by `python -m lesionkit.cli.reference docs`. Edit the code, not this page. -->\n"


def pages() -> dict[str, str]:
    made = {"columns.md": columns_page(), "commands.md": _commands_page(), "recipes.md": _recipes_page()}
    return {name: f"{text}\n{GENERATED}" for name, text in made.items()}


def _commands_page() -> str:
    parts = ["# Commands\n\nThis is what `lesionkit COMMAND --help` prints.\n"]
    for name, command in app.commands.items():
        context = click.Context(
            command, info_name=f"lesionkit {name}", terminal_width=110, **app.context_settings
        )
        parts.append(f"## {name}\n\n```text\n{command.get_help(context)}\n```\n")
        if name == "evaluate":
            parts.append(markdown_table(("JSON key", "figure"), ((f"`{k}`", v) for k, v in WORDS.items())))
    return "\n".join(parts)


def _recipes_page() -> str:
    parts = [
        "# Recipes\n\n[Training](training.md) says how to run one.\n",
        "## Bundled recipes\n",
        markdown_table(("recipe", "what it trains"), _bundled()),
        "## Fields\n",
        markdown_table(("field", "default", "meaning"), _fields(Recipe)),
    ]
    for task, settings in {**TASKS, "svm": SvmSettings}.items():
        parts.append(f"## Settings of {task}\n")
        parts += [f"Besides those of `{name}`:\n" for name, one in TASKS.items() if one in settings.__bases__]
        parts.append(markdown_table(("setting", "default", "meaning"), _fields(settings)))
    parts += ["## Augmentations\n", markdown_table(("name", "chance in sets", "meaning"), _augmentations())]
    return "\n".join(parts)


def _bundled() -> Iterator[tuple[str, str]]:
    for path in sorted(RECIPES.glob("*.toml"), key=lambda path: path.stem):
        opening = takewhile(lambda line: line.startswith("#"), path.read_text("utf-8").splitlines())
        yield f"`{path.stem}`", " ".join(line.removeprefix("# ") for line in opening)


def _fields(record: Any) -> Iterator[tuple[str, str, str]]:
    """Those that a recipe can set and that the class itself declares, each with the docstring under it."""
    (source,) = ast.parse(inspect.getsource(record)).body
    assert isinstance(source, ast.ClassDef)
    meanings = {
        ast.unparse(node.target): " ".join(ast.literal_eval(below.value).split())
        for node, below in pairwise(source.body)
        if isinstance(node, ast.AnnAssign) and isinstance(below, ast.Expr)
    }
    for one in fields(record):
        if one.init and one.name in inspect.get_annotations(record):
            default = {} if one.default_factory is dict else one.default
            shown = "required" if default is MISSING else f"`{json.dumps(default)}`"
            yield f"`{one.name}`", shown, meanings.get(one.name, "")


def _augmentations() -> Iterator[tuple[str, str, str]]:
    for name, change in AUGMENTATIONS.items():
        sets = ", ".join(f"`{title}`" for title, chances in SETS.items() if name in chances)
        yield f"`{name}`", sets and f"{SETS['ten'][name]} in {sets}", " ".join((change.__doc__ or "").split())


if __name__ == "__main__":
    for name, text in pages().items():
        write_atomically(Path(sys.argv[1], name), text)
