"""Folds for cross-validation that keep a patient's photos together."""

from collections import Counter
from collections.abc import Sequence

from lesionkit.datasets.case import Case


def deal(cases: Sequence[Case], count: int) -> list[int]:
    """Each case's fold, from 0. Groups are dealt out like cards, so that the folds share the melanomas."""
    melanomas = Counter(case.group for case in cases if case.melanoma)
    sizes = Counter(case.group for case in cases)
    groups = sorted(sizes, key=lambda group: (-melanomas[group], -sizes[group], group))
    fold_of = {group: place % count for place, group in enumerate(groups)}
    return [fold_of[case.group] for case in cases]
