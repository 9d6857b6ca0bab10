"""Which cases of a data set are scored."""

from collections.abc import Callable, Iterable
from statistics import mean

from lesionkit.datasets.case import Case
from lesionkit.datasets.read import Dataset
from lesionkit.datasets.row import Row
from lesionkit.errors import InputError
from lesionkit.files.spreadsheet import plain

DATA_SET = "given_in"
"""The column that names each case's data set, where several are scored together."""


def choose_split(
    dataset: Dataset, split: str | None, notes: list[str], covers: Callable[[Case], bool] = lambda _: True
) -> tuple[str | None, list[Case]]:
    """Unless one is named: the split that the predictions cover best, and test before validation."""
    held_out = {"test", "validation"} & set(dataset.splits)
    if split is None and held_out:
        ranked = [name for name in ("test", "validation", "train") if name in dataset.splits]
        split = max(ranked, key=lambda name: mean(map(covers, dataset.only(name).cases)))
        count = f"{dataset.splits[split]:,} of {len(dataset.cases):,} photos"  # type: ignore[index]
        notes.append(f"No split was named, so this is the {split} split: {count}. --split chooses.")
    cases = dataset.cases if split in (None, "all") else dataset.only(split).cases
    if not any(map(covers, cases)):
        raise InputError(f"None of the predictions is for the {split} split.")
    return split, cases


def listed_on_cards(cases: Iterable[Case], keys: frozenset[str]) -> list[Case]:
    return [case for case in cases if case.key in keys]


def value_in(case: Case, column: str) -> str:
    """A cell of the case's table. `diagnosis`, `split`, `kind` and `skin_tone` work under any header."""
    own = {"diagnosis": case.diagnosis, "split": case.split, "kind": case.kind, "skintone": case.skin_tone}
    return own.get(plain(column)) or Row("", case.id, case.columns).get(column)
