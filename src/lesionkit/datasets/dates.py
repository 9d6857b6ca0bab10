"""A column of dates, however it is written. Day and month are told apart by the whole column."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from lesionkit.datasets.hints import DateOrder

_TIME = r"(?:[ T,]+\d{1,2}[:.]?\d\d.*)?"
_YEAR_FIRST = re.compile(
    rf"(\d{{4}})[-/.:年] ?(\d\d?)[-/.:月] ?(\d\d?)[.日]?{_TIME}|(\d{{4}})(\d\d)(\d\d){_TIME}"
)
_YEAR_LAST = re.compile(rf"(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{{4}}|\d\d){_TIME}")
_SERIAL = re.compile(r"([2-7]\d{4})([.,]\d+)?")  # a spreadsheet's days, from 1954 on
_SERIAL_ZERO = date(1899, 12, 30)
_YEARS = range(1900, 2200)
_LONGEST = 60


@dataclass(frozen=True)
class Dates:
    """`order` is how cells such as 01/02/2026 were read. `doubtful` ones could be either, so are not."""

    by_cell: dict[str, date]
    order: DateOrder | None
    doubtful: list[str]
    unreadable: list[str]


def read_dates(cells: Iterable[str], order: DateOrder | None = None) -> Dates:
    """With no `order`, the cells that have only one reading decide. If none does, dots mean day first."""
    readings = {cell: _readings(cell) for cell in dict.fromkeys(cells)}
    either = [cell for cell, ways in readings.items() if len(set(ways.values())) > 1]
    shown = {way for ways in readings.values() if len(ways) == 1 for way in ways if way}
    if not order and len(shown) == 1:
        order = shown.pop()
    elif not (order or shown) and either and all(re.match(r"\d+\.", cell) for cell in either):
        order = "day-first"
    dates = Dates({}, order if either else None, [], [])
    for cell, ways in readings.items():
        fitting = {day for way, day in ways.items() if not (order and way) or way == order}
        if len(fitting) == 1:
            dates.by_cell[cell] = fitting.pop()
        else:
            (dates.doubtful if fitting else dates.unreadable).append(cell)
    return dates


def _readings(cell: str) -> dict[DateOrder | None, date]:
    ways: dict[DateOrder | None, date | None] = {}
    if len(cell) > _LONGEST:
        return {}
    if found := _YEAR_FIRST.fullmatch(cell):
        ways[None] = _date(*map(int, filter(None, found.groups())))
    elif found := _YEAR_LAST.fullmatch(cell):
        first, second, year = int(found[1]), int(found[3]), int(found[4])
        year += 0 if len(found[4]) == 4 else 2000 if year < 69 else 1900
        ways = {"day-first": _date(year, second, first), "month-first": _date(year, first, second)}
    elif found := _SERIAL.fullmatch(cell):
        ways[None] = _SERIAL_ZERO + timedelta(int(found[1]))
    elif re.search(r"(?i)jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", cell):
        ways[None] = _in_words(cell)
    return {way: day for way, day in ways.items() if day and day.year in _YEARS}


def _date(year: int, month: int, day: int) -> date | None:
    with suppress(ValueError):
        return date(year, month, day)
    return None


def _in_words(cell: str) -> date | None:
    """The parser fills in what a cell lacks, so a whole date is one that two fillings leave the same."""
    from dateutil import parser

    with suppress(ValueError, ArithmeticError):
        fillings = datetime(2000, 1, 1), datetime(2004, 3, 2)
        one, other = (parser.parse(cell, default=filling, ignoretz=True).date() for filling in fillings)
        return one if one == other else None
    return None
