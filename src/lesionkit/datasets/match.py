"""Pair a table's rows with photos, in time that grows with their number and not its square."""

import filecmp
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from lesionkit.datasets.case import public_id
from lesionkit.datasets.labels import label_of, label_problems
from lesionkit.datasets.names import Name, Problem, listed
from lesionkit.datasets.row import Row, merge_rows
from lesionkit.datasets.vocabulary import Label
from lesionkit.photo.pairing import folded

_MOST_COPIES = 50


@dataclass(frozen=True)
class Match:
    """Each photo's row, and what could not be paired.

    `unused` are the rows that got no photo. `moved` rows name a folder that is nowhere to be found, and
    were paired by the rest of their path.
    """

    table: str
    doubts: Sequence[Problem] = ()
    rows: dict[str, Row] = field(default_factory=dict)
    unused: list[Row] = field(default_factory=list)
    unmatched_rows: list[str] = field(default_factory=list)
    unmatched_photos: list[str] = field(default_factory=list)
    ambiguous: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    moved: list[str] = field(default_factory=list)

    @property
    def row_problems(self) -> list[Problem]:
        name = self.table
        return [
            *self.doubts,
            *listed(self.unmatched_rows, f"Rows of {name} without a photo"),
            *listed(self.ambiguous, f"Rows of {name} that fit several photos; write the whole path"),
            *listed(self.conflicts, f"Photos whose rows in {name} disagree; those cells are left blank"),
            *listed(self.moved, f"Rows of {name} whose folder is not here, paired by the rest of the path"),
        ]

    @property
    def problems(self) -> list[Problem]:
        return self.row_problems + listed(self.unmatched_photos, f"Photos without a row in {self.table}")

    def lines(self) -> list[str]:
        """Every problem, and how many photos got a row and a diagnosis."""
        said = {name: row.said for name, row in self.rows.items()}
        known = sum(label_of(own) not in (None, Label()) for own in said.values())
        total = len(self.rows) + len(self.unmatched_photos)
        count = f"Photos: {total:,}; with a row: {len(self.rows):,}; with a diagnosis: {known:,}."
        return [*self.problems, *label_problems(said)[0], count]


class _Photo(NamedTuple):
    """`folders` run outward from the photo: first the `own` ones of its name, then the rest of its path."""

    name: str
    parsed: Name
    folders: tuple[str, ...]
    path: str

    @property
    def own(self) -> int:
        return len(self.parsed.folders)


class _Pool:
    """Photos of one stem that share their `depth` nearest folders. Each narrowing is worked out once."""

    __slots__ = ("_parts", "depth", "photos")

    def __init__(self, depth: int = 0) -> None:
        self.photos: list[_Photo] = []
        self.depth = depth
        self._parts: dict[Callable, dict[object, _Pool]] = {}

    def having(self, trait: Callable[[_Photo, int], Iterable[object]], value: object) -> _Pool | None:
        if (parts := self._parts.get(trait)) is None:
            parts = defaultdict(lambda: _Pool(self.depth + (trait is _next_folder)))
            for photo in self.photos:
                for own in trait(photo, self.depth):
                    parts[own].photos.append(photo)
            if len(self.photos) > 1:
                self._parts[trait] = parts
        return parts.get(value)

    def preferring(self, trait: Callable[[_Photo, int], Iterable[object]], value: object) -> _Pool:
        return (len(self.photos) > 1 and self.having(trait, value)) or self


def _next_folder(photo: _Photo, depth: int) -> Iterable[str]:
    return photo.folders[depth : depth + 1]


def _any_folder(photo: _Photo, depth: int) -> Iterable[str]:
    return set(photo.parsed.folders)


def _suffix(photo: _Photo, depth: int) -> Iterable[str]:
    return [photo.parsed.suffix]


def _name_used(photo: _Photo, depth: int) -> Iterable[str]:
    return ["exactly"] * (photo.own == depth) + ["wholly"] * (photo.own <= depth)


class Photos:
    """Photos by name, ready to be paired with any number of tables."""

    def __init__(self, names: Iterable[str], paths: Mapping[str, str | Path] | None = None) -> None:
        self._names = list(names)
        self._pools: dict[str, _Pool] = defaultdict(_Pool)
        outward = cache(lambda folder: Name.parse(os.path.abspath(folder) + "/").folders[::-1])  # noqa: PTH100
        for name in self._names:
            parsed, path = Name.parse(name), str(paths[name]) if paths else ""
            folders = parsed.folders[::-1]
            whole = outward(os.path.dirname(path)) if path else ()  # noqa: PTH120
            photo = _Photo(name, parsed, whole if whole[: len(folders)] == folders else folders, path)
            for stem in {parsed.stem, parsed.original}:
                self._pools[stem].photos.append(photo)

    def _fitting(self, row: Row, wanted: Name) -> _Pool | None:
        pool = self._pools.get(wanted.stem) or self._pools.get(wanted.original)
        for folder in reversed(wanted.folders):
            if not (pool and (deeper := pool.having(_next_folder, folder))):
                # The rest of the row's path may be where the photos' own folder used to be.
                pool = pool and pool.having(_name_used, "wholly")
                break
            pool = deeper
        if not pool:
            return None
        for own_id in filter(None, (row.patient_id, row.lesion_id)):  # "1.jpg", in its patient's folder
            pool = pool.preferring(_any_folder, folded(own_id))
        pool = pool.preferring(_suffix, wanted.suffix)
        return pool if public_id(wanted.stem) and not pool.depth else pool.preferring(_name_used, "exactly")

    def match(self, table: Path, rows: Sequence[Row], doubts: Sequence[Problem] = ()) -> Match:
        match = Match(table.name, doubts)
        offers, strays = defaultdict(list), []
        # How far beyond the photos' own folders the table is known to agree with their whole paths.
        confirmed: dict[tuple[str, ...], int] = defaultdict(int)
        ambiguous = set()
        for index, row in enumerate(rows):
            wanted = Name.parse(row.image)
            if not (pool := self._fitting(row, wanted)):
                continue
            # Copies of one picture share its row: another edition's, or a Roboflow export's.
            copies = public_id(wanted.stem) or pool.photos[0].parsed.stem != wanted.stem
            if len(pool.photos) > (_MOST_COPIES if copies else 1):
                ambiguous.add(index)
                continue
            for photo in pool.photos:
                outer, beyond = photo.folders[photo.own :], pool.depth - photo.own
                confirmed[outer] = max(confirmed[outer], beyond)
                # A row that spells out another folder or extension yields to one that does not.
                rank = (
                    wanted.stem == photo.parsed.stem,
                    pool.depth,
                    folded(row.patient_id or "/") in photo.folders[: photo.own + 1],
                    wanted.suffix in ("", photo.parsed.suffix),
                    -len(wanted.folders),
                )
                if pool.depth < min(len(wanted.folders), len(photo.folders)) and not public_id(wanted.stem):
                    strays.append((photo, pool.depth, rank, index))
                else:
                    offers[photo.name].append((rank, index))
        moved = set()
        for photo, depth, rank, index in strays:
            outdone = depth - photo.own < confirmed[photo.folders[photo.own :]]
            if not (outdone or _is_elsewhere(rows[index].image, table.parent, Path(photo.path), depth)):
                offers[photo.name].append((rank, index))
                moved.add(index)
        used = set()
        for name, offered in offers.items():
            closest = max(offered)[0]
            chosen = sorted(index for rank, index in offered if rank == closest)
            used.update(chosen)
            match.rows[name], disputed = merge_rows([rows[index] for index in chosen])
            if disputed:
                match.conflicts.append(f"{name} ({', '.join(disputed)})")
        for index, row in enumerate(rows):
            if index not in used:
                match.unused.append(row)
                (match.ambiguous if index in ambiguous else match.unmatched_rows).append(
                    row.image or f"({row.place})"
                )
            elif index in moved:
                match.moved.append(row.image)
        match.unmatched_photos.extend(name for name in self._names if name not in match.rows)
        return match


def _is_elsewhere(written: str, table_folder: Path, photo: Path, depth: int) -> bool:
    """Whether the path in a row leads to another picture, from the table or from where the paths part."""
    parts = written.replace("\\", "/").split("/")
    places = (
        table_folder / "/".join(parts),
        photo.absolute().parents[depth].parent.joinpath(*parts[-depth - 2 :]),
    )
    for place in places:
        file = place if Name.parse(place.name).suffix else place.with_name(f"{place.name}{photo.suffix}")
        if os.path.isfile(file):  # noqa: PTH113
            return not filecmp.cmp(file, photo, shallow=False)
    return False
