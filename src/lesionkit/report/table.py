"""results.csv."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, starmap
from typing import Annotated, Any, Literal

from lesionkit.analysis.result import COLUMNS
from lesionkit.files.atomic import atomic_file
from lesionkit.files.fields import About, columns_of
from lesionkit.files.spreadsheet import with_columns, write_csv
from lesionkit.study.folder import ResultsFolder
from lesionkit.study.records import Stored
from lesionkit.study.stale import TABLE
from lesionkit.study.store import StudyStore

_KEPT_IF_EXCLUDED = ("status", "message", "warnings", "method")


@dataclass(frozen=True)
class Filing:
    """What a results folder knows of a photo besides its result."""

    image: Annotated[
        str, About("The path within its input folder, after as many parent folders as tell two inputs apart.")
    ]
    review: Annotated[
        Literal["accepted", "corrected", "excluded"] | None,
        About("A person's decision. An excluded row keeps its status and loses its figures."),
    ]
    mask: Annotated[str, About("The mask that the row describes, relative to the results folder.")]
    given_mask: Annotated[str, About("The file of `--masks` that was measured.")]


def write_table(folder: ResultsFolder) -> None:
    with folder.store() as store, atomic_file(folder.path / TABLE) as file:
        write_csv(file, _header(store), starmap(_row, store.cells()))


def update_row(folder: ResultsFolder, before: Stored, after: Stored) -> bool:
    """Copy the table with one row changed, far faster than writing all. False if it lacks the old row."""
    with folder.store() as store:
        header = _header(store)
    old, new = (_line(header, stored) for stored in (before, after))
    try:
        content = memoryview(whole := (folder.path / TABLE).read_bytes())
    except OSError:
        return False
    if (start := whole.find(old)) >= 0:
        with atomic_file(folder.path / TABLE, "wb") as file:
            file.writelines([content[:start], new, content[start + len(old) :]])
    return start >= 0


def rows_of(folder: ResultsFolder) -> Iterator[dict[str, Any]]:
    with folder.store() as store:
        yield from starmap(_row, store.cells())


def row_of(stored: Stored) -> dict[str, Any]:
    filing = {name: getattr(stored, name) for name in columns_of(Filing)}
    return _row(filing, stored.result.to_row(), stored.columns)


def _row(filing: dict[str, Any], cells: dict[str, Any], columns: dict[str, str]) -> dict[str, Any]:
    if filing["review"] == "excluded":
        cells = {name: cell if name in _KEPT_IF_EXCLUDED else None for name, cell in cells.items()}
    return with_columns({"image": filing["image"], **dict.fromkeys(COLUMNS), **cells, **filing}, columns)


def _header(store: StudyStore) -> list[str]:
    """That of an outlined photo, since only those have texture features."""
    return list(next(starmap(_row, chain(store.cells(outlined=True), store.cells())), ["image"]))


def _line(header: list[str], stored: Stored) -> bytes:
    """With the line break before it."""
    write_csv(names := io.StringIO(), header, [])
    write_csv(text := io.StringIO(), header, [row_of(stored)])
    return text.getvalue()[names.tell() - 1 :].encode(errors="backslashreplace")
