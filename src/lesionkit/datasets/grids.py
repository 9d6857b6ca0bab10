"""A CSV file or a workbook to grids of text, as its author saw them."""

import csv
import datetime
import io
import logging
import zipfile
from collections.abc import Iterator
from pathlib import Path

from lesionkit.errors import InputError

type Grid = list[list[str]]

MAX_TABLE_MB = 300
MAX_LINES = 2_000_000
MAX_CELLS = 30_000_000
MAX_SHEET_CELLS = 10_000_000
DELIMITERS = ",;\t|"
UNCOMPUTED = "#UNCOMPUTED"  # stands for a formula whose result was never stored
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # It remarks on every file that is no text.


def read_bytes(path: Path) -> bytes:
    try:
        _check_size(path, path.stat().st_size)
        if not path.is_file():
            raise InputError(f"{path} is not an ordinary file.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _check_size(path: Path, size: int) -> None:
    if size > MAX_TABLE_MB * 1e6:
        raise InputError(f"{path} is over the limit of {MAX_TABLE_MB} MB for a table, unpacked.")


def check_length(path: Path, data: bytes, delimiter: str) -> None:
    """Refuse a text with too many rows or cells, before any is made."""
    lines = data.count(b"\n") or data.count(b"\r")
    if lines > MAX_LINES or lines + data.count(delimiter.encode()) > MAX_CELLS:
        raise InputError(f"{path} is over the limit of {MAX_LINES:,} lines or {MAX_CELLS:,} cells.")


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLE))


def decode(data: bytes) -> str:
    """What Excel saves: Unicode with a byte order mark, UTF-8, or the Western Windows code page."""
    from bs4.dammit import (
        UnicodeDammit,  # It tries these in order; statistical detectors misread short files.
    )

    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def split_text(path: Path, text: str, delimiter: str, strict: bool = True) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8", newline="")
    del text  # A table of 300 MB is held once, not twice.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            yield list(map(str.strip, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise InputError(
                f"{path}, line {line}: a quotation mark is not closed properly ({error})."
            ) from error


def workbook_grids(path: Path, data: bytes) -> dict[str, Grid | None]:
    """The sheets by name, None for a hidden one. A cell merged over several rows counts for each of them."""
    import python_calamine

    try:
        return _grids(path, data)
    except InputError, KeyboardInterrupt:
        raise
    except python_calamine.PasswordError as error:
        raise InputError(f"{path} has a password. Save a copy without one.") from error
    except BaseException as error:  # A panic in the library's Rust is no Exception.
        raise InputError(
            f"{path} is damaged or not an XLSX, XLS or ODS workbook. Save it as XLSX or CSV."
        ) from error


def _grids(path: Path, data: bytes) -> dict[str, Grid | None]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    from lesionkit.datasets.workbook_xml import Survey, survey

    surveys: dict[str, Survey] = {}
    is_ods = False
    if data.startswith(_ZIP):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_size(
                path, sum(file.file_size for file in archive.infolist() if file.filename.endswith(".xml"))
            )
            surveys, is_ods = survey(archive), "content.xml" in archive.namelist()
    if sum(one.rows * one.columns for one in surveys.values()) > MAX_SHEET_CELLS:
        name, one = max(surveys.items(), key=lambda item: item[1].rows * item[1].columns)
        raise InputError(
            f"{path}, sheet {name}, has values as far as row {one.rows:,} and column {one.columns:,}, "
            f"which is over the limit of {MAX_SHEET_CELLS:,} cells for a workbook."
        )
    grids: dict[str, Grid | None] = {}
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for about in book.sheets_metadata:
        if about.visible != SheetVisibleEnum.Visible or about.typ != SheetTypeEnum.WorkSheet:
            grids[about.name] = None
            continue
        sheet = book.get_sheet_by_name(about.name, load_merged_cells=not is_ods)
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        grid = grids[about.name] = [list(map(_shown, cells)) for cells in rows]
        found = surveys.get(about.name, Survey())
        for (row, column), text in found.shown.items():
            grid += [[] for _ in range(row + 1 - len(grid))]
            grid[row] += [""] * (column + 1 - len(grid[row]))
            grid[row][column] = text
        for (top, column), (bottom, _) in found.merged if is_ods else sheet.merged_cell_ranges:
            for cells in grid[top + 1 : bottom + 1]:
                if column < min(len(cells), len(grid[top])):
                    cells[column] = grid[top][column]
    return grids


def _shown(value: object) -> str:
    match value:
        case str():
            return value.strip()
        case bool():
            return str(value).lower()
        case float() if value.is_integer():
            return str(int(value))
        case datetime.datetime():
            return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    return str(getattr(value, "value", value))  # An error's value is its text, such as #DIV/0!.
