"""Photos' names, compared the way people mean them."""

from collections.abc import Collection
from typing import NamedTuple

from lesionkit.datasets.case import original_stem, public_id
from lesionkit.photo.find import PHOTO_SUFFIXES
from lesionkit.photo.pairing import folded


class Name(NamedTuple):
    """A relative path without its letter case. The suffix is empty unless it is a photo's."""

    folders: tuple[str, ...]
    stem: str
    suffix: str

    @classmethod
    def parse(cls, text: str) -> Name:
        # An apostrophe is how spreadsheets keep a cell as text.
        text = folded(text).replace("\N{NO-BREAK SPACE}", " ").replace("\\", "/").lstrip("'").strip()
        *folders, name = text.split("/")
        stem, dot, suffix = name.rpartition(".")
        if not stem or dot + suffix not in PHOTO_SUFFIXES:
            stem, suffix = name, ""
        return cls(tuple(folder for folder in folders if folder.strip(".")), stem, suffix)

    @property
    def original(self) -> str:
        return original_stem(self.stem).lower()


def names_a_photo(cell: str) -> bool:
    return cell[cell.rfind(".") :].lower() in PHOTO_SUFFIXES or public_id(cell) == cell


class Problem(str):
    """A line about some names: it counts them and shows the first few. `names` has them all."""

    what: str
    names: tuple[str, ...]


def listed(names: Collection[str], what: str, shown: int = 5) -> list[Problem]:
    """One problem about these names, or none if there are no names."""
    if not names:
        return []
    everything = tuple(names)
    problem = Problem(
        f"{what} ({len(names):,}): {', '.join(everything[:shown])}{', ...' * (len(names) > shown)}"
    )
    problem.what, problem.names = what, everything
    return [problem]
