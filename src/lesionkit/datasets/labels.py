"""From a row's diagnosis cells to one label, naming what is unknown or at odds."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from lesionkit.datasets.names import Problem, listed
from lesionkit.datasets.row import Statement, is_blank
from lesionkit.datasets.vocabulary import (
    BENIGN,
    MALIGNANT,
    MELANOMA,
    NEVUS,
    NOT_MELANOMA,
    SQUAMOUS,
    Label,
    agreed,
    label_named,
    spelling,
)
from lesionkit.files.spreadsheet import plain

_YES_NO = dict.fromkeys(("1", "1.0", "1,0", "true", "yes", "y", "x", "positive"), True) | dict.fromkeys(
    ("0", "0.0", "0,0", "false", "no", "n", "negative"), False
)
_ANSWERS = {"melanoma": (NOT_MELANOMA, MELANOMA), "malignant": (BENIGN, MALIGNANT)}


def yes_no(cell: str) -> bool | None:
    return _YES_NO.get(cell.casefold())


def statements(
    cells: Iterable[tuple[str, str, str]], own_words: Mapping[str, Label]
) -> tuple[Statement, ...]:
    """From each cell's role, header and text. The role of a column that is named after a diagnosis is ""."""
    said, unmarked = [], {}
    for role, header, cell in cells:
        answer = yes_no(cell)
        if not role:
            if answer:
                said.append(Statement(header, cell, label_named(header)))
            elif answer is False:
                unmarked[plain(header)] = Statement(header, cell, NOT_MELANOMA)
        elif role in _ANSWERS and answer is not None:
            said.append(Statement(header, cell, _ANSWERS[role][answer]))
        elif spelling(cell) in own_words or not is_blank(cell):
            said.append(Statement(header, cell, own_words.get(spelling(cell)) or label_named(cell)))
    if unmarked.keys() == {"melanoma", "seborrheickeratosis"} and not said:
        return (unmarked["melanoma"]._replace(label=NEVUS),)  # ISIC 2017 marks its third class by two zeros.
    # Beside "malignant", which may be a melanoma, a zero for melanoma says nothing.
    open_ended = any(one.label == MALIGNANT and plain(one.header) == "maloth" for one in said)
    said += [unmarked[key] for key in ("mel", "melanoma") if key in unmarked and not open_ended]
    if "malignant" in unmarked and "benign" not in unmarked and not any(s.label == BENIGN for s in said):
        said.append(unmarked["malignant"]._replace(label=BENIGN))
    return tuple(said)


@lru_cache(maxsize=4096)
def label_of(said: tuple[Statement, ...]) -> Label | None:
    """None if the cells contradict each other."""
    labels = {one.label for one in said if one.label}
    words = {plain(text) for one in said for text in (one.header, one.cell)}
    if "akiec" in words and any(label.diagnosis == "akiec" for label in labels):
        labels.discard(SQUAMOUS)  # HAM10000's akiec are carcinomas in the ISIC Archive's table.
    label = agreed(labels)
    if label and "benoth" in words:  # MILK10k's benign lesions that are none of its other classes
        return replace(label, diagnosis=None)
    if label and label.diagnosis == "akiec" and label.malignant is None:
        return replace(label, malignant=True)
    return label


def label_problems(said: Mapping[str, Sequence[Statement]]) -> tuple[list[Problem], list[Problem]]:
    """By photo: what is wrong, and the unknown words of photos whose other cells say enough."""
    wrong, needless = defaultdict(list), dict[str, None]()
    for name, own in said.items():
        label = label_of(tuple(own))
        if label is None:
            cells = "; ".join(map(str, own))
            wrong["Photos with conflicting diagnoses, which are ignored"].append(f"{name} ({cells})")
        for one in dict.fromkeys(own):
            if one.label is None and label and label.melanoma is not None:
                needless[one.cell] = None
            elif one.label is None:
                wrong[
                    f'Photos with the unknown diagnosis "{one}", which is ignored until --word maps it'
                ].append(name)
    problems = [problem for what, names in wrong.items() for problem in listed(names, what)]
    return problems, listed(needless, "Unknown words, where other columns give the diagnosis")
