"""A file's sheets as cells under headers: find the header, and leave titles and empty rows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from lesionkit.datasets.columns import header_clues
from lesionkit.datasets.grids import (
    DELIMITERS,
    check_length,
    decode,
    is_workbook,
    read_bytes,
    split_text,
    workbook_grids,
)
from lesionkit.datasets.hints import Hints
from lesionkit.datasets.names import names_a_photo
from lesionkit.errors import InputError
from lesionkit.files.spreadsheet import plain

MAX_COLUMNS = 2_000
_HEADER_WITHIN_ROWS = 50
_HEAD_BYTES = 200_000


class NotATableError(InputError):
    """The file is no table of photos at all, as opposed to one with a fault in it."""

    @classmethod
    def lacking_photos(cls, path: object) -> NotATableError:
        return cls(
            f'{path} has no column that names the photos. Give it the header "image", '
            "or name it with --column image=HEADER."
        )


@dataclass(frozen=True)
class Sheet:
    """`records` are the rows with their numbers. `doubled` headers stand twice; the second has a (2)."""

    source: str
    headers: Sequence[str]
    records: list[tuple[int, dict[str, str]]]
    doubled: Sequence[str] = ()

    @classmethod
    def of(cls, source: str, records: Iterable[dict[str, str]]) -> Sheet:
        numbered = list(enumerate(records, 1))
        return cls(source, list(dict.fromkeys(key for _, cells in numbered for key in cells)), numbered)


class _Header(NamedTuple):
    """A row that may be the header. A title or a row of data may say "photo" too, but ranks lower."""

    several_cells: bool
    only_words: bool
    clear: int
    known: int
    width: int
    body: int  # the index of the first row under it
    cells: list[str]  # empty where the data has no header

    @property
    def rank(self) -> tuple[int, ...]:
        return self[:5]


def _find_header(grid: Iterable[list[str]], hints: Hints) -> _Header | None:
    """A row that names a column of photos, or else the row above the first photo's name."""
    found, above, seen_photo = [], None, False
    for number, cells in enumerate(islice(grid, _HEADER_WITHIN_ROWS), 1):
        if not (filled := [cell for cell in cells[: MAX_COLUMNS + 1] if cell]):
            continue
        has_photo = any(map(names_a_photo, filled))
        only_words = not (has_photo or any(re.fullmatch(r"[\d.,]+", cell) for cell in filled))
        row = _Header(len(filled) > 1, only_words, *header_clues(filled, hints), len(filled), number, cells)
        if row.clear and not has_photo:
            found.append(row)
        if has_photo and not seen_photo:
            headless = _Header(row.several_cells, False, 0, 0, row.width, number - 1, [])
            found += [above, headless] if above else [headless] * (not found)
        seen_photo, above = seen_photo or has_photo, row
    named = [header for header in found if header.clear]
    # Data under a header of one cell is ragged, not without a header.
    found = [header for header in found if header.cells or not named]
    return max(found, key=lambda header: header.rank, default=None)


def _sheet(source: str, grid: Iterable[list[str]], header: _Header, ragged: bool) -> Sheet:
    body = islice(grid, header.body, None)
    first = next(body, [])
    written = header.cells or [""] * len(first)
    if len(written) > MAX_COLUMNS:
        raise InputError(f"{source} is over the limit of {MAX_COLUMNS:,} columns.")
    headers, doubled, counts = [], [], Counter[str]()
    firsts: dict[str, str] = {}
    for index, name in enumerate(written, 1):
        name = name or f"column {index}"
        counts[key := plain(name) or name] += 1
        doubled += [firsts.setdefault(key, name)] * (counts[key] == 2)
        headers.append(name if counts[key] == 1 else f"{name} ({counts[key]})")
    records = []
    for number, cells in enumerate(chain([first], body), header.body + 1):
        if ragged and any(cells[len(written) :]):
            raise InputError(
                f"{source}, row {number} has more cells than the header. "
                "A value with the separator in it, such as 0,02, needs quotation marks."
            )
        if any(cells) and cells != header.cells:
            records.append((number, dict(zip(headers, cells, strict=False))))
    for name, text in zip(list(headers), written, strict=True):
        if not text and not any(cells.get(name) for _, cells in records):
            headers.remove(name)
            for _, record in records:
                record.pop(name, None)
    return Sheet(source, headers, records, doubled)


def _delimiter(path: Path, head: bytes, hints: Hints) -> str | None:
    """The one under which the start of a text shows the best header."""
    text = decode(head if len(head) < _HEAD_BYTES else head[: (head.rfind(b"\n") + 1) // 2 * 2 or None])
    headers = {mark: _find_header(split_text(path, text, mark, strict=False), hints) for mark in DELIMITERS}
    ranks = {mark: header.rank for mark, header in headers.items() if header}
    return max(ranks, key=ranks.__getitem__, default=None)


def starts_like_table(path: Path, hints: Hints) -> bool:
    """For a file whose name does not tell. Prose may say "image" too, but not above a photo's name."""
    try:
        with path.open("rb") as file:
            head = file.read(8192) if path.is_file() else b""
    except OSError:
        return False
    if is_workbook(head):
        return not path.suffix and (b"xl/" in head or b"spreadsheet" in head)
    if not (mark := _delimiter(path, head, hints)):
        return False
    grid = list(islice(split_text(path, decode(head), mark, strict=False), _HEADER_WITHIN_ROWS))
    header = _find_header(grid, hints)
    return bool(
        header and header.width > 1 and grid[header.body :] and len(grid[header.body]) >= header.width
    )


def read_sheets(path: Path, hints: Hints, header: Sequence[str] = ()) -> tuple[list[Sheet], list[str]]:
    """The sheets that have a header and rows, and the others' names. `header` is for a CSV with none."""
    if path.suffix.lower() == ".numbers":
        raise NotATableError(f"{path}: .numbers files are not read. Export it as XLSX or CSV.")
    data = read_bytes(path)
    mark = None if is_workbook(data) else "," if header else _delimiter(path, data[:_HEAD_BYTES], hints)
    # Many clinic systems export text under the name .xls.
    if is_workbook(data) or path.suffix.lower() in (".xlsx", ".xlsm", ".ods", *[".xls"] * (not mark)):
        grids = {f"{path.name}, sheet {name}": grid for name, grid in workbook_grids(path, data).items()}
        headers = {name: found for name, grid in grids.items() if (found := _find_header(grid or [], hints))}
        # A sheet of patients by "name" or "id" is not about photos when another sheet clearly is.
        clear = {name: found for name, found in headers.items() if found.clear != 1} or headers
        sheets = [_sheet(name, grids[name] or [], found, False) for name, found in clear.items()]
        left = [name for name, grid in grids.items() if name not in clear and grid != []]
    elif mark:
        check_length(path, data, mark)
        lines = chain([list(header)] * bool(header), split_text(path, decode(data), mark))
        del data
        start = list(islice(lines, _HEADER_WITHIN_ROWS))
        found = _find_header(start, hints)
        sheets, left = [_sheet(path.name, chain(start, lines), found, True)] if found else [], []
    else:
        sheets = []
    if not sheets:
        raise NotATableError.lacking_photos(path)
    if not any(sheet.records for sheet in sheets):
        raise NotATableError(f"{path} has a header but no rows.")
    return [sheet for sheet in sheets if sheet.records], left
