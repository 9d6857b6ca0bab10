"""One photo's row of a table, and what it says."""

import datetime
import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

from lesionkit.datasets.case import Kind, Split
from lesionkit.datasets.vocabulary import Label
from lesionkit.errors import InputError
from lesionkit.files.spreadsheet import plain

_BLANKS = {"", "-", "--", "–", "—", "?", "na", "n/a", "n.a.", "#n/a", "nan", "nat", "none", "null", "unknown"}


def is_blank(cell: str) -> bool:
    return cell.casefold() in _BLANKS


def number_in(text: str, place: str, column: str) -> float:
    """With a decimal point or comma, or as a percentage."""
    try:
        value = float(unicodedata.normalize("NFKC", text).removesuffix("%").replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f'{place}: {column} is "{text}", which is not a plain number.')
    return value / 100 if text.endswith("%") else value


class Statement(NamedTuple):
    """What one cell says of the diagnosis. `label` is None for a word that is not known."""

    header: str
    cell: str
    label: Label | None

    def __str__(self) -> str:
        return f"{self.header}={self.cell}"


@dataclass(frozen=True, slots=True)
class Row:
    """`columns` are the cells under the headers as they were written. The rest is None where not given."""

    place: str
    image: str
    columns: dict[str, str]
    said: tuple[Statement, ...] = ()
    patient_id: str | None = None
    lesion_id: str | None = None
    date: datetime.date | None = None
    kind: Kind | None = None
    split: Split | None = None
    skin_tone: str | None = None
    mm_per_pixel: float | None = None

    def get(self, column: str) -> str:
        """A cell, whatever the header's case and spacing; empty if missing, blank or such as `N/A`."""
        wanted = plain(column)
        cells = [self.columns[column]] if column in self.columns else []
        cells = cells or [cell for header, cell in self.columns.items() if plain(header) == wanted]
        return next((cell for cell in cells if not is_blank(cell)), "")

    def number(self, column: str) -> float | None:
        return number_in(text, self.place, column) if (text := self.get(column)) else None


FACTS = tuple(field.name for field in fields(Row)[4:])


def merge_rows(rows: Sequence[Row]) -> tuple[Row, list[str]]:
    """One row from several about the same photo, and the headers on which they disagree, left blank."""
    if len(rows) == 1:
        return rows[0], []
    columns: dict[str, str] = {}
    disputed = []
    for header in dict.fromkeys(header for row in rows for header in row.columns):
        values = [value for row in rows if (value := row.get(header))]
        agreed = len({value.casefold() for value in values}) <= 1 or rows[0].get(header) == rows[0].image
        columns[header] = values[0] if values and agreed else ""
        if not agreed:
            disputed.append(header)
    given = ({getattr(row, fact) for row in rows} - {None} for fact in FACTS)
    facts = (values.pop() if len(values) == 1 else None for values in given)
    said = tuple(dict.fromkeys(statement for row in rows for statement in row.said))
    return Row(rows[0].place, rows[0].image, columns, said, *facts), disputed
