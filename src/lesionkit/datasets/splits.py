"""Splits that keep a patient's or a lesion's photos together."""

import hashlib
import re
from collections.abc import Iterable
from functools import lru_cache

from lesionkit.datasets.case import Case, Split

SPLIT_WORDS: dict[str, Split] = {
    "train": "train",
    "training": "train",
    "val": "validation",
    "valid": "validation",
    "validation": "validation",
    "test": "test",
    "testing": "test",
}


@lru_cache(maxsize=1024)
def split_named_in(folders: str) -> Split | None:
    """The first split that a path's folders name, such as `val` or `ISIC-2017_Test_v2_Data`."""
    words = re.split(r"[\W_]+", folders.lower())
    return next((SPLIT_WORDS[word] for word in words if word in SPLIT_WORDS), None)


def hold_out(cases: Iterable[Case], share: float, seed: int = 0) -> tuple[list[Case], list[Case]]:
    """Set aside about `share` of the groups, as (kept, held).

    A group's side follows from its name and the seed alone, so adding cases moves none.
    """
    kept: list[Case] = []
    held: list[Case] = []
    for case in cases:
        digest = hashlib.sha256(f"{seed}:{case.group}".encode()).digest()
        (held if int.from_bytes(digest[:8]) / 2**64 < share else kept).append(case)
    return kept, held
