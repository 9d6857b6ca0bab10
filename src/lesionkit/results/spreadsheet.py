"""Rows as CSV in which a user's text stays text."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import IO

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?([eE][+-]?\d+)?")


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
