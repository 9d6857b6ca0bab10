"""The data sets of a run, split into training and validation cases."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lesionkit.datasets.case import Case
from lesionkit.datasets.read import read_dataset
from lesionkit.datasets.splits import hold_out
from lesionkit.errors import InputError
from lesionkit.train.recipe import Recipe

FOLDER = "data set folder"
"""The column in which each case carries the name of the folder that it was given in."""


@dataclass(frozen=True)
class Corpus:
    train: list[Case]
    validation: list[Case]
    licence: str


def gather(paths: Sequence[str | Path], recipe: Recipe, usable: Callable[[Case], bool], needs: str) -> Corpus:
    """Validate on each set's validation split and on held-out patients or lesions. Tests stay unread."""
    cases: list[Case] = []
    licences = []
    for path in paths:
        dataset = read_dataset(path)
        tag = {FOLDER: Path(path).resolve().name}
        tagged = (replace(case, columns=case.columns | tag) for case in dataset.cases if case.split != "test")
        if not (found := [case for case in tagged if usable(case)]):
            raise InputError(f"{path} has no photo with {needs} outside its test split.")
        cases += found
        licences.append(f"{dataset.name}: {dataset.licence or 'licence not stated'}")
    validation = [case for case in cases if case.split == "validation"]
    seen = {case.key for case in validation}
    rest = {case.key: case for case in cases if case.key not in seen}
    train, held = hold_out(rest.values(), recipe.hold_out, recipe.seed)
    if not (train and validation + held):
        raise InputError(
            f"The data gives {len(train)} training and {len(validation + held)} validation photos. "
            "Both are needed: add photos, or change the recipe's hold_out."
        )
    return Corpus(train, validation + held, recipe.licence or "; ".join(licences))
