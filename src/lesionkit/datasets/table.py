"""The one reader of users' tables, and the matching of their rows to photos."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from lesionkit.datasets.case import public_id
from lesionkit.datasets.names import Name, Problem, listed
from lesionkit.datasets.sheets import Grid, decode, read_bytes, split_text, workbook_grids
from lesionkit.errors import InputError
from lesionkit.files.spreadsheet import plain
from lesionkit.photo.scale import Scale

# Best first: "name" and "id" are the photo's only in a table that has nothing clearer.
IMAGE_COLUMNS = (
    *("image", "image_path", "image_file", "image_name", "image_id", "img_id", "isic_id"),
    *(
        "file_path",
        "file_name",
        "file",
        "path",
        "photo",
        "photo_id",
        "picture",
        "img",
        "lesion_id",
        "name",
        "id",
    ),
)
_BLANKS = {"", "-", "--", "–", "?", "na", "n/a", "#n/a", "nan", "none", "null", "unknown"}
_HEADER_WITHIN_ROWS = 50


class NotATableError(InputError):
    """The file is no table of photos at all, as opposed to one with a fault in it."""


@dataclass(frozen=True)
class Row:
    """One photo's cells, under the headers as they were written."""

    place: str
    image: str
    columns: dict[str, str]

    @cached_property
    def _values(self) -> dict[str, str]:
        return {plain(name): cell for name, cell in self.columns.items() if cell.casefold() not in _BLANKS}

    def get(self, column: str) -> str:
        """A cell, whatever the header's case and spacing; empty if missing, blank or such as `N/A`."""
        return self._values.get(plain(column), "")

    def number(self, column: str) -> float | None:
        """A cell as a number, with a decimal point or comma, or as a percentage."""
        if not (text := self.get(column)):
            return None
        try:
            value = float(text.removesuffix("%").replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise InputError(f'{self.place}: {column} is "{text}", which is not a plain number.')
        return value / 100 if text.endswith("%") else value

    @property
    def mm_per_pixel(self) -> float | None:
        if (value := self.number("mm_per_pixel")) is None:
            return None
        try:
            return Scale(value, "table").mm_per_pixel
        except InputError as error:
            raise InputError(f"{self.place}: {error}") from error


def merge_rows(rows: Sequence[Row]) -> tuple[Row, list[str]]:
    """One row from several about the same photo, and the headers on which they disagree, left blank."""
    if len(rows) == 1:
        return rows[0], []
    columns: dict[str, str] = {}
    disputed = []
    for header in dict.fromkeys(header for row in rows for header in row.columns):
        values = list(dict.fromkeys(value for row in rows if (value := row.get(header))))
        agreed = len({value.casefold() for value in values}) <= 1 or rows[0].get(header) == rows[0].image
        columns[header] = values[0] if values and agreed else ""
        if not agreed:
            disputed.append(header)
    return Row(rows[0].place, rows[0].image, columns), disputed


def _fit(wanted: Name, photo: Name) -> tuple[int, bool, bool] | None:
    """How closely a row names a photo of the same stem; None if their folders differ."""
    shared = list(zip(reversed(wanted.folders), reversed(photo.folders), strict=False))
    if any(mine != its for mine, its in shared):
        return None
    return len(shared), wanted.suffix == photo.suffix, wanted.folders == photo.folders


@dataclass(frozen=True)
class Match:
    """Each photo's row, and what could not be paired."""

    table: str
    rows: dict[str, Row]
    unmatched_rows: list[str]
    unmatched_photos: list[str]
    ambiguous: list[str]
    conflicts: list[str]

    @property
    def row_problems(self) -> list[Problem]:
        return [
            *listed(self.unmatched_rows, f"Rows of {self.table} without a photo"),
            *listed(self.ambiguous, f"Rows of {self.table} that fit several photos; write the whole path"),
            *listed(
                self.conflicts, f"Photos whose rows in {self.table} disagree; those cells are left blank"
            ),
        ]

    @property
    def problems(self) -> list[Problem]:
        return self.row_problems + listed(self.unmatched_photos, f"Photos without a row in {self.table}")


@dataclass(frozen=True)
class Table:
    path: Path
    columns: tuple[str, ...]
    rows: list[Row]

    def has(self, column: str) -> bool:
        return plain(column) in map(plain, self.columns)

    @property
    def of_lesions(self) -> bool:
        """Whether its rows name lesions, and no photos."""
        return all(row.image == row.get("lesion_id") for row in self.rows)

    def match(self, names: Iterable[str]) -> Match:
        """Pair rows with photos, given as relative paths. A row may omit the folders and the extension."""
        photos = {name: Name.parse(name) for name in names}
        by_stem = defaultdict(list)
        for name, photo in photos.items():
            by_stem[photo.stem].append(name)
        offers = defaultdict(list)
        unmatched, ambiguous, conflicts = [], [], []
        for row in self.rows:
            wanted = Name.parse(row.image)
            fits = {name: fit for name in by_stem[wanted.stem] if (fit := _fit(wanted, photos[name]))}
            best = [name for name, fit in fits.items() if fit == max(fits.values())]
            if not best:
                unmatched.append(row.image or f"({row.place})")
            elif len(best) > 1 and not public_id(wanted.stem):
                ambiguous.append(row.image)
            else:
                for name in best:
                    # A row that spells out another folder or extension yields to one that does not.
                    stray = wanted.suffix not in ("", photos[name].suffix)
                    offers[name].append(((fits[name][0], -stray, -len(wanted.folders)), row))
        rows = {}
        for name, offered in offers.items():
            closest = max(rank for rank, _ in offered)
            unmatched += [row.image for rank, row in offered if rank != closest]
            rows[name], disputed = merge_rows([row for rank, row in offered if rank == closest])
            if disputed:
                conflicts.append(f"{name} ({', '.join(disputed)})")
        return Match(
            self.path.name, rows, unmatched, [n for n in photos if n not in rows], ambiguous, conflicts
        )


class _Header(NamedTuple):
    """A row that names an image column. A title or a row of data may say "photo" too, but ranks lower."""

    several_cells: bool
    only_words: bool
    clear: bool
    width: int
    row: int
    image_column: int

    @property
    def rank(self) -> tuple[int, ...]:
        return self[:4]


def _find_header(grid: Iterable[list[str]]) -> _Header | None:
    found = []
    for number, cells in enumerate(islice(grid, _HEADER_WITHIN_ROWS)):
        names = [plain(cell) for cell in cells]
        if known := next((name for name in map(plain, IMAGE_COLUMNS) if name in names), None):
            width = sum(map(bool, cells))
            only_words = not any(re.fullmatch(r"[\d.,]+|.+\.(?i:jpe?g|png)", cell) for cell in cells)
            clear = known not in ("name", "id", "lesionid")
            found.append(_Header(width > 1, only_words, clear, width, number, names.index(known)))
    return max(found, key=lambda header: header.rank, default=None)


def _rows(source: str, grid: Grid, header: _Header, ragged: bool) -> list[Row]:
    written = grid[header.row]
    if twice := [name for name, n in Counter(map(plain, written)).items() if name and n > 1]:
        name = next(cell for cell in written if plain(cell) == twice[0])
        raise InputError(f'{source} has two columns named "{name}". Rename one.')
    body = list(enumerate(grid[header.row + 1 :], header.row + 2))
    used = {index for _, cells in body for index, cell in enumerate(cells) if cell}
    headers = {i: name or f"column {i + 1}" for i, name in enumerate(written) if name or i in used}
    rows = []
    for number, cells in body:
        if ragged and any(cells[len(written) :]):
            raise InputError(
                f"{source}, row {number} has more cells than the header. "
                "A value with the separator in it, such as 0,02, needs quotation marks."
            )
        if any(cells) and cells != written:
            cells = [cell for cell, _ in zip_longest(cells, written, fillvalue="")]
            columns = {name: cells[index] for index, name in headers.items()}
            rows.append(Row(f"{source}, row {number}", cells[header.image_column], columns))
    return rows


def _text_grid(path: Path, data: bytes, header: Sequence[str]) -> Grid:
    text = decode(data)

    def header_rank(delimiter: str) -> tuple[int, ...]:
        found = _find_header(split_text(path, text, delimiter, strict=False))
        return found.rank if found else ()

    return [list(header)] * bool(header) + list(split_text(path, text, max(",;\t|", key=header_rank)))


def read_table(path: str | Path, header: Sequence[str] = ()) -> Table:
    """Read a CSV or every sheet of an XLSX that has a column of photos. `header` is for a CSV without one."""
    path = Path(path)
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise NotATableError(f"{path}: {path.suffix} files are not read. Save it as XLSX or CSV.")
    data = read_bytes(path)
    is_text = path.suffix.lower() != ".xlsx" and not data.startswith(b"PK\x03\x04")
    if is_text:
        grids = {path.name: _text_grid(path, data, header)}
    else:
        grids = {f"{path.name}, sheet {name}": grid for name, grid in workbook_grids(path, data).items()}
    headers = {source: found for source, grid in grids.items() if (found := _find_header(grid))}
    if not headers:
        raise NotATableError(f'{path} has no column that names the photos. Give it the header "image".')
    # A sheet of patients by "name" or "id" is not about photos when another sheet clearly is.
    clear = {source: found for source, found in headers.items() if found.clear} or headers
    rows = [row for source, found in clear.items() for row in _rows(source, grids[source], found, is_text)]
    if not rows:
        raise NotATableError(f"{path} has a header but no rows.")
    for row in rows:
        _ = row.mm_per_pixel  # A bad scale is refused now, not hours into a batch.
    return Table(path, tuple(dict.fromkeys(name for row in rows for name in row.columns)), rows)
