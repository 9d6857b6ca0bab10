"""The one reader of users' tables."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

from lesionkit.datasets.columns import Columns, find_columns
from lesionkit.datasets.dates import read_dates
from lesionkit.datasets.grids import UNCOMPUTED
from lesionkit.datasets.hints import LABEL_ROLES, NO_HINTS, ROLES, Hints
from lesionkit.datasets.labels import statements
from lesionkit.datasets.match import Match, Photos
from lesionkit.datasets.names import Problem, listed
from lesionkit.datasets.row import FACTS, Row, is_blank, number_in
from lesionkit.datasets.sheets import NotATableError, Sheet, read_sheets
from lesionkit.datasets.splits import SPLIT_WORDS
from lesionkit.datasets.traits import kind_named, skin_tone_named
from lesionkit.errors import InputError
from lesionkit.files.spreadsheet import plain
from lesionkit.photo.pairing import folded
from lesionkit.photo.scale import Scale

_SAMPLE = 200  # different cells of a column, by which it is told what the column holds
_SHOWN_HEADERS = 12


@dataclass(frozen=True)
class Table:
    """`roles` has the header that was taken for `image`, `patient_id` and so on.

    `understood` says that in words, and `problems` what is in doubt. `date_problems` are among them.
    """

    path: Path
    columns: tuple[str, ...]
    rows: list[Row]
    roles: dict[str, str] = field(default_factory=dict)
    understood: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def has(self, column: str) -> bool:
        return plain(column) in map(plain, self.columns)

    @property
    def date_problems(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.what.startswith("Dates")]

    def match(self, names: Iterable[str], paths: Mapping[str, str | Path] | None = None) -> Match:
        """Pair rows with photos, given as relative paths. A row may omit the folders and the extension.

        With the photos' whole `paths`, a row for a photo of the same name elsewhere is not taken for one.
        """
        return Photos(names, paths).match(self.path, self.rows, self.problems)


def read_table(path: str | Path, hints: Hints = NO_HINTS) -> Table:
    """Read a CSV, or every visible sheet of an XLSX, XLS or ODS that has a column of photos."""
    table = table_of(Path(path), *read_sheets(Path(path), hints), hints=hints)
    hints.unmet(table.columns)
    if "image" not in table.roles:
        raise NotATableError.lacking_photos(path)
    return table


def table_of(path: Path, sheets: Sequence[Sheet], left: Sequence[str] = (), *, hints: Hints) -> Table:
    """Interpret sheets of cells. `left` are the names of those that were passed over."""
    headers = tuple(dict.fromkeys(header for sheet in sheets for header in sheet.headers))
    table = Table(path, headers, [])
    found = [(sheet, find_columns(_samples(sheet), hints)) for sheet in sheets]
    # Rows that name lesions and no photos are joined to the other tables of a data set.
    key = "image" if any("image" in columns.roles for _, columns in found) else "lesion_id"
    left = [*left, *(sheet.source for sheet, columns in found if key not in columns.roles)]
    if not (found := [(sheet, columns) for sheet, columns in found if key in columns.roles]):
        hints.unmet(headers)
        raise NotATableError.lacking_photos(path)
    ids: dict[str, dict[str, str]] = defaultdict(dict)
    for sheet, columns in found:
        _check_cells(sheet, columns, table.problems)
        table.roles.update({role: own[0] for role, own in columns.roles.items() if role not in table.roles})
        table.understood.append(_in_words(sheet, columns))
        table.problems.extend(
            listed(columns.doubts, f"Columns of {sheet.source} in doubt; --column settles it")
        )
        readers = {
            role: (
                columns.roles[role][0],
                _reader(role, sheet, columns.roles[role][0], hints, table, ids[role]),
            )
            for role in FACTS
            if role in columns.roles
        }
        table.rows.extend(_rows(sheet, columns, readers, hints))
    table.understood.extend(listed(left, "Sheets passed over, as hidden or without photos"))
    return table


def _samples(sheet: Sheet) -> dict[str, list[str]]:
    step = 1 + len(sheet.records) // (10 * _SAMPLE)
    records = sheet.records[::step]
    different = {
        header: dict.fromkeys(cells.get(header, "") for _, cells in records) for header in sheet.headers
    }
    return {
        header: list(islice((cell for cell in cells if not is_blank(cell)), _SAMPLE))
        for header, cells in different.items()
    }


def _used(columns: Columns) -> list[str]:
    return [header for headers in columns.roles.values() for header in headers] + columns.classes


def _check_cells(sheet: Sheet, columns: Columns, problems: list[Problem]) -> None:
    used = _used(columns)
    for header in (header for header in sheet.doubled if header in used):
        raise InputError(f'{sheet.source} has two columns named "{header}". Rename one, or use --column.')
    formulas: Counter[str] = Counter()
    for number, cells in sheet.records:
        if UNCOMPUTED in cells.values():
            for header in (header for header, cell in cells.items() if cell == UNCOMPUTED):
                if header in used:
                    raise InputError(
                        f'{sheet.source}, row {number}: "{header}" is a formula whose result is not stored. '
                        "Open the file in a spreadsheet program and save it again."
                    )
                formulas[header] += 1
                cells[header] = ""
    problems += listed(formulas, f"Columns of {sheet.source} with formulas but no results, left blank")


def _in_words(sheet: Sheet, columns: Columns) -> str:
    taken = [(role, columns.roles[role]) for role in ROLES if role in columns.roles]
    taken += [("a column for each diagnosis", columns.classes)] * bool(columns.classes)
    parts = [
        role if list(map(plain, headers)) == [plain(role)] else f"{role} from {_quoted(headers)}"
        for role, headers in taken
    ]
    rest = [header for header in sheet.headers if header not in _used(columns)]
    return (
        f"{sheet.source}, {len(sheet.records):,} row{'s' * (len(sheet.records) != 1)}: {'; '.join(parts)}."
        + f" Only carried along: {_quoted(rest)}." * bool(rest)
    )


def _quoted(headers: Sequence[str]) -> str:
    more = f" and {len(headers) - _SHOWN_HEADERS} more" * (len(headers) > _SHOWN_HEADERS)
    return ", ".join(f'"{header}"' for header in headers[:_SHOWN_HEADERS]) + more


def _reader(
    role: str, sheet: Sheet, header: str, hints: Hints, table: Table, ids: dict[str, str]
) -> dict[str, Any]:
    """What each different cell of a column means."""
    rows = {
        cell: number
        for number, cells in reversed(sheet.records)
        if not is_blank(cell := cells.get(header, ""))
    }
    cells = sorted(rows, key=rows.__getitem__)
    where = f'under "{header}" in {sheet.source}'
    if role == "date":
        dates, today = read_dates(cells, hints.dates), date.today()
        table.understood.extend([f"Dates {where} are read {dates.order}."] * bool(dates.order))
        fix = "--dates day-first or --dates month-first says which"
        for some, what in (
            (dates.doubtful, f"whose day and month are in doubt; {fix}"),
            (dates.unreadable, "that cannot be read"),
            ([cell for cell, day in dates.by_cell.items() if day > today], "that lie in the future"),
        ):
            table.problems.extend(
                listed([f"{cell} (row {rows[cell]})" for cell in some], f"Dates {where} {what}")
            )
        return dates.by_cell
    if role == "mm_per_pixel":
        return {cell: _scale(cell, f"{sheet.source}, row {rows[cell]}", header) for cell in cells}
    if role.endswith("_id"):
        # A column of numbers with a gap comes back from many tools as 12.0.
        tidy = {cell: re.sub(r"^(\d+)\.0$", r"\1", " ".join(cell.lstrip("'").split())) for cell in cells}
        meanings = {cell: ids.setdefault(folded(text), text) for cell, text in tidy.items()}
        respelled = [f"{cell} = {meanings[cell]}" for cell in cells if meanings[cell] != tidy[cell]]
        table.understood.extend(listed(respelled, f"Ids {where} that differ only in case, taken as one"))
        return meanings
    read: dict[str, Callable[[str], str | None]] = {
        "kind": kind_named,
        "split": lambda cell: SPLIT_WORDS.get(plain(cell)),
        "skin_tone": partial(skin_tone_named, header),
    }
    meanings = {cell: meaning for cell in cells if (meaning := read[role](cell))}
    unknown = [cell for cell in cells if cell not in meanings and cell != "-1"]
    table.problems.extend(listed(unknown, f"Words {where} that are no known {role}, and are ignored"))
    return meanings


def _scale(cell: str, place: str, header: str) -> float:
    """A bad scale is refused now, not hours into a batch."""
    value = number_in(cell, place, header)
    try:
        return Scale(value, "table").mm_per_pixel
    except InputError as error:
        raise InputError(f"{place}: {error}") from error


def _rows(
    sheet: Sheet, columns: Columns, readers: dict[str, tuple[str, dict[str, Any]]], hints: Hints
) -> Iterable[Row]:
    sources = [(role, header) for role in LABEL_ROLES for header in columns.roles.get(role, ())]
    sources += [("", header) for header in columns.classes]
    own_words = hints.labels

    @cache
    def said(*cells: str) -> tuple:
        return statements(((*source, cell) for source, cell in zip(sources, cells, strict=True)), own_words)

    images = columns.roles.get("image") or columns.roles["lesion_id"]
    kinds = {header: kind_named(header) if len(images) > 1 else None for header in images}
    for number, cells in sheet.records:
        facts = {role: meanings.get(cells.get(header, "")) for role, (header, meanings) in readers.items()}
        labels = said(*(cells.get(header, "") for _, header in sources))
        # Where a row has a photo of each kind, each gets a row of its own.
        names = {cells.get(header, ""): kinds[header] for header in reversed(images)}
        for name, kind in names.items():
            if len(names) == 1 or not is_blank(name):
                own: dict[str, Any] = facts | {"kind": facts.get("kind") or kind}
                yield Row(f"{sheet.source}, row {number}", name, cells, labels, **own)
