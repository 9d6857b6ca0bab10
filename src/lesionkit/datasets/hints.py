"""The user's word on what a table means, which outranks every guess."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import dropwhile
from pathlib import Path
from typing import Literal

from lesionkit.datasets.vocabulary import Label, label_named, spelling
from lesionkit.errors import InputError
from lesionkit.files.spreadsheet import plain

type DateOrder = Literal["day-first", "month-first"]

LABEL_ROLES = ("diagnosis", "melanoma", "malignant")
ROLES = (
    "image",
    "patient_id",
    "lesion_id",
    "date",
    "kind",
    "split",
    "mm_per_pixel",
    "skin_tone",
    *LABEL_ROLES,
)


@dataclass(frozen=True)
class Hints:
    """`columns` has a header for a role, or "" for none. `words` has a known diagnosis for a user's word.

    A header that no table has is refused, unless the hints are `shared` by several data sets.
    """

    columns: dict[str, str] = field(default_factory=dict)
    words: dict[str, str] = field(default_factory=dict)
    dates: DateOrder | None = None
    shared: bool = False

    def __post_init__(self) -> None:
        for role in self.columns:
            if role not in ROLES:
                raise InputError(f'A column cannot be "{role}". It can be: {", ".join(ROLES)}.')
        for word, meaning in self.words.items():
            if meaning and label_named(meaning) is None:
                raise InputError(
                    f'"{word}" cannot mean "{meaning}". Use mel, nv, bcc, akiec, bkl, df, vasc, scc, '
                    "benign, malignant, not-melanoma or unknown."
                )

    @classmethod
    def parse(
        cls, columns: Iterable[str] | None, words: Iterable[str] | None, dates: DateOrder | None = None
    ) -> Hints:
        """From `ROLE=HEADER` and `WORD=DIAGNOSIS`. In place of a word may stand a CSV file of such pairs."""
        roles = {plain(role): role for role in ROLES} | {"patient": "patient_id", "lesion": "lesion_id"}
        headers: dict[str, str] = {}
        for text in columns or ():
            role, equals, header = map(str.strip, text.partition("="))
            role = roles.get(plain(role), role)
            if not equals or role in headers:
                raise InputError(f'--column takes ROLE=HEADER, once for each role, not "{text}".')
            headers[role] = header
        return cls(headers, dict(pair for text in words or () for pair in _pairs(text)), dates)

    @property
    def labels(self) -> dict[str, Label]:
        return {spelling(word): label_named(meaning) or Label() for word, meaning in self.words.items()}

    def unmet(self, headers: Collection[str]) -> list[str]:
        """The columns that were named and are not among these headers."""
        present = set(map(plain, headers))
        missing = [header for header in self.columns.values() if header and plain(header) not in present]
        if missing and not self.shared:
            raise InputError(f'There is no column "{missing[0]}". There are: {", ".join(headers) or "none"}.')
        return missing


NO_HINTS = Hints()


def _pairs(text: str) -> list[tuple[str, str]]:
    if "=" in text:
        word, _, meaning = text.rpartition("=")
        return [(word.strip(), meaning.strip())]
    if not (path := Path(text)).is_file():
        raise InputError(f'--word takes WORD=DIAGNOSIS, or a CSV file of such pairs, not "{text}".')
    from lesionkit.datasets.grids import decode, read_bytes, split_text

    content = decode(read_bytes(path))
    delimiter = max(",;\t=", key=lambda mark: sum(mark in line for line in content.splitlines()))
    pairs = [(cells[0], "".join(cells[1:2])) for cells in split_text(path, content, delimiter) if any(cells)]
    pairs = max(pairs, [pair[::-1] for pair in pairs], key=lambda way: sum(map(_is_known, way)))
    # What stands above the first known diagnosis is a title or a header.
    pairs = list(dropwhile(lambda pair: not _is_known(pair), pairs))
    if not any(word for word, _ in pairs):
        raise InputError(f"{path} has no row of your word and a known diagnosis, such as Muttermal,nv.")
    return pairs


def _is_known(pair: tuple[str, str]) -> bool:
    return label_named(pair[1]) is not None
