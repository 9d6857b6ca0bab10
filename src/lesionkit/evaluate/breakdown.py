"""An evaluation's figures for each source, kind of photo, size and skin tone, or any column."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from lesionkit.datasets.case import Case
from lesionkit.errors import InputError
from lesionkit.evaluate.figures import HEADLINES, Scorecard, summarise
from lesionkit.evaluate.outcome import Outcome
from lesionkit.evaluate.selection import DATA_SET, value_in

MAX_VALUES = 50
_SOURCE_COLUMNS = (
    "source",
    "clinic",
    "centre",
    "center",
    "hospital",
    "institution",
    "attribution",
    "dataset",
)


def _source(one: Outcome) -> str:
    within = next(filter(None, (value_in(one.case, column) for column in _SOURCE_COLUMNS)), "")
    return ": ".join(filter(None, (one.case.columns.get(DATA_SET), within)))


def _diameter(one: Outcome) -> str:
    """As measured in the clinic, which the ISIC Archive's column holds."""
    try:
        mm = float(value_in(one.case, "clin_size_long_diam_mm"))
    except ValueError:
        return ""
    return "0 to 6 mm" if mm <= 6 else "6 to 10 mm" if mm <= 10 else "over 10 mm"


USUAL: dict[str, Callable[[Outcome], str]] = {
    "source": _source,
    "kind": lambda one: one.case.kind or one.photo_kind or "",
    "lesion_size": lambda one: value_in(one.case, "lesion_size") or one.lesion_size,
    "diameter": lambda one: value_in(one.case, "diameter") or _diameter(one),
    "skin_tone": lambda one: one.case.skin_tone or "",
}


def check_columns(cases: Sequence[Case], columns: Sequence[str]) -> None:
    """Refuse now what would fail at the end of a long run."""
    for column in columns:
        values = {_reader(column)(Outcome(case)) for case in cases}
        if values == {""} and column not in ("kind", "lesion_size"):  # The method finds these two.
            known = ", ".join(dict.fromkeys(name for case in cases for name in case.columns))
            raise InputError(f'No photo has a value for "{column}". The columns are: {known or "none"}.')
        if len(values) > MAX_VALUES:
            raise InputError(
                f'"{column}" has {len(values):,} values, over the limit of {MAX_VALUES}. Group them first.'
            )


def broken_down(
    outcomes: Sequence[Outcome], asked: Sequence[str], diagnoses: bool, by_diagnosis: bool
) -> dict[str, dict[str, Scorecard]]:
    """All figures for the columns asked for, and the main ones for each usual column whose values differ."""
    parts = {}
    for column in dict.fromkeys([*asked, *USUAL]):
        sharing = defaultdict(list)
        for one in outcomes:
            sharing[_reader(column)(one)].append(one)
        if column in asked or 1 < len(sharing.keys() - {""}) <= MAX_VALUES:
            only = None if column in asked else HEADLINES
            parts[column] = {
                value: summarise(some, diagnoses, by_diagnosis, only)
                for value, some in sorted(sharing.items())
            }
    return parts


def _reader(column: str) -> Callable[[Outcome], str]:
    return USUAL.get(column) or (lambda one: value_in(one.case, column))
