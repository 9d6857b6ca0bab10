"""The data sets of a run, split into training and validation cases."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lesionkit.datasets.case import Case
from lesionkit.datasets.duplicates import drop_duplicates
from lesionkit.datasets.hints import NO_HINTS, Hints
from lesionkit.datasets.names import listed
from lesionkit.datasets.read import Dataset, read_dataset
from lesionkit.datasets.splits import hold_out
from lesionkit.errors import InputError
from lesionkit.train.recipe import Recipe

FOLDER = "data set folder"
"""The column in which each case carries the name of the folder that it was given in."""

_FEWEST_HELD = 5  # photos, which a small data set's held-out share grows to reach
_FEW = 30  # validation photos


@dataclass(frozen=True)
class Corpus:
    """`notes` say what was left out or changed, and why."""

    train: list[Case]
    validation: list[Case]
    licence: str
    notes: list[str]


def gather(
    paths: Sequence[str | Path | Dataset],
    recipe: Recipe,
    usable: Callable[[Case], bool],
    needs: str,
    lacks: Callable[[Sequence[Case]], str] = lambda _: "",
    learned: frozenset[str] = frozenset(),
    hints: Hints = NO_HINTS,
) -> Corpus:
    """Validate on each set's validation split and on held-out patients or lesions.

    Nothing that is in any set's test split is used. `lacks` names what a side of the split must have and
    does not. `learned` are the keys of photos that the network has seen already, which cannot validate it.
    """
    cases: list[Case] = []
    tests: list[Case] = []
    notes: list[str] = []
    licences = []
    hints = replace(hints, shared=len(paths) > 1)

    def keep(cases: list[Case], kept: Iterable[Case], why: str) -> list[Case]:
        left = {id(case): case for case in cases}
        kept = [left.pop(id(case)) for case in kept if id(case) in left]
        notes.extend(listed([case.name for case in left.values()], f"Left out {why}"))
        return kept

    for path in paths:
        dataset = path if isinstance(path, Dataset) else read_dataset(path, hints=hints)
        notes += [*dataset.understood, *dataset.problems]
        tag = {FOLDER: dataset.name if isinstance(path, Dataset) else Path(path).resolve().name}
        tagged = [replace(case, columns=case.columns | tag) for case in dataset.cases if case.split != "test"]
        if not (found := keep(tagged, filter(usable, tagged), f"for want of {needs}")):
            raise InputError(f"{tag[FOLDER]} has no photo with {needs} outside its test split.")
        cases += found
        tests += [case for case in dataset.cases if case.split == "test"]
        licences.append(f"{dataset.name}: {dataset.licence or 'licence not stated'}")

    if recipe.task == "outline":  # Reordering a detector's cases would keep its stored runs from resuming.
        cases.sort(key=lambda case: case.mask is None)  # Of two copies, the first is kept.
    cases = keep(cases, _apart_from(tests, cases), "as a test split has the photo, its patient or its lesion")
    if recipe.drop_duplicates:
        cases = keep(cases, drop_duplicates(tests + cases), "as copies of other photos")
    seen = [case for case in cases if case.key in learned]
    notes += listed(
        [case.name for case in seen],
        "The starting model or the teacher was trained on these, so they cannot validate",
    )
    named = [case for case in _apart_from(seen, cases) if case.split == "validation"]
    chosen = set(named)
    rest = [case for case in cases if case not in chosen]
    rest = keep(
        rest, _apart_from(named, rest), "as a validation split has the photo, its patient or its lesion"
    )
    rest = keep(rest, {case.key: case for case in rest}.values(), "as copies of other photos")

    # A share of a small data set may hold too little, so it grows, up to a half.
    unseen, share = _apart_from(seen, rest), recipe.hold_out
    while True:
        held = hold_out(unseen, share, recipe.seed)[1]
        validation = named + held
        if not 0 < share < 0.5 or (
            len(validation) >= min(_FEWEST_HELD, len(cases) / 4) and not lacks(validation)
        ):
            break
        share += 0.01
    train = _apart_from(held, rest)
    for side, own in (("training", train), ("validation", validation)):
        if missing := lacks(own) if own else "photos":
            raise InputError(
                f"The data gives {len(train):,} training and {len(validation):,} validation photos, and the "
                f"{side} side has no {missing}. Add photos of more patients, or change the recipe's hold_out."
                + "".join(f"\n{note}" for note in notes)
            )
    if share > recipe.hold_out:
        notes.append(f"The recipe's hold_out gave too little to validate on, and was raised to {share:.2f}.")
    if len(validation) < _FEW:
        notes.append(
            f"With under {_FEW} validation photos, the scores and all that is fitted on them are rough."
        )
    return Corpus(train, validation, recipe.licence or "; ".join(licences), notes)


def _apart_from(others: Sequence[Case], cases: Sequence[Case]) -> list[Case]:
    """The cases that share no photo, patient or lesion with `others`. Ids count across data sets."""
    keys = {case.key for case in others}
    groups = {case.patient_id or case.lesion_id for case in others} - {None}
    return [
        case for case in cases if case.key not in keys and (case.patient_id or case.lesion_id) not in groups
    ]
