"""A CSV or XLSX file to grids of text, as its author saw them."""

import csv
import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lesionkit.errors import InputError

type Grid = list[list[str]]

MAX_TABLE_MB = 200


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_TABLE_MB * 1e6:
            raise InputError(f"{path} is over the limit of {MAX_TABLE_MB} MB for a table.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def decode(data: bytes) -> str:
    """What Excel saves: Unicode with a byte order mark, UTF-8, or the Western Windows code page."""
    from bs4.dammit import (
        UnicodeDammit,  # It tries these in order; statistical detectors misread short files.
    )

    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def split_text(path: Path, text: str, delimiter: str, strict: bool = True) -> Iterator[list[str]]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for cells in reader:
            yield [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: a quotation mark is not closed properly ({error})."
        ) from error


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, int | float) and value == int(value):
        # Excel keeps an id such as 007 as the number 7 with the format 000.
        return str(int(value)).zfill(len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 0)
    return "" if value is None else str(value).strip()


def workbook_grids(path: Path, data: bytes) -> dict[str, Grid]:
    """The visible sheets by name. A cell merged over several rows counts for each of them."""
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # openpyxl remarks on styles that it drops.
            book = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
    except (zipfile.BadZipFile, KeyError, OSError, ValueError, SyntaxError) as error:
        raise InputError(f"{path} is damaged or not an XLSX workbook. Save it as XLSX or CSV.") from error
    grids = {}
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            grid = grids[sheet.title] = [[_shown(cell) for cell in cells] for cells in sheet.iter_rows()]
            for merged in sheet.merged_cells.ranges:
                for cells in grid[merged.min_row : merged.max_row]:
                    cells[merged.min_col - 1] = grid[merged.min_row - 1][merged.min_col - 1]
    return grids
