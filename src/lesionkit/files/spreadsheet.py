"""Rows as CSV in which a user's text stays text."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import IO, Any

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?([eE][+-]?\d+)?")


@lru_cache(maxsize=1024)
def plain(text: str) -> str:
    """Text without its case, spaces and punctuation, so that `Patient ID` is `patient_id`."""
    return re.sub(r"[\W_]+", "", text.casefold())


def with_columns(row: Mapping[str, Any], columns: Mapping[str, str]) -> dict[str, Any]:
    """Our row, then the user's columns. A header that reads as one of ours gets `table_` before it."""
    joined, ours, theirs = dict(row), set(map(plain, row)), set(map(plain, columns))
    for header, cell in columns.items():
        name = header
        while plain(name) in ours or (name != header and plain(name) in theirs):
            name = f"table_{name}"
        joined[name] = cell
    return joined


def write_csv(file: IO[str], columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """An unknown value is empty, and a yes or no is `true` or `false`."""
    writer = csv.writer(file)
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)


def csv_text(rows: Sequence[Mapping[str, object]]) -> str:
    text = io.StringIO()
    write_csv(text, list(dict.fromkeys(column for row in rows for column in row)), rows)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, str):
        # A spreadsheet would run this as a formula; the apostrophe is its own mark for text.
        return f"'{value}" if _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value
    if isinstance(value, bool):
        return "true" if value else "false"
    return None if isinstance(value, float) and math.isnan(value) else value
