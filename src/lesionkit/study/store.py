"""The database that holds every photo's result, so that memory stays flat and a kill loses nothing."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from lesionkit.analysis.result import Result
from lesionkit.errors import InputError
from lesionkit.files.spreadsheet import with_columns
from lesionkit.study.corrections import corrected_mask

FORMAT = 1
_COMMIT_EVERY_S = 1.0
# `position` is null for a photo of an earlier run that the last run was not given.
_SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS photos (
        image TEXT PRIMARY KEY, position INTEGER, status TEXT, confidence REAL, review TEXT, stem TEXT,
        digest TEXT, key TEXT, mask TEXT, given_mask TEXT,
        source TEXT, columns TEXT, cells TEXT, original TEXT, reviewed TEXT
    );
    CREATE INDEX IF NOT EXISTS in_order ON photos (position);
    PRAGMA user_version = {FORMAT};
"""
_KEPT_IF_EXCLUDED = ("status", "message", "warnings", "method")


@dataclass(frozen=True)
class Stored:
    """One photo of a results folder. `result` is `original` until a person changes the outline or scale.

    `key` stands for everything that the result depends on, `mask` is the original's file, and
    `given_mask` the name of the user's own that it was taken from.
    """

    folder: Path
    image: str
    source: Path
    stem: str
    digest: str
    key: str
    original: Result
    result: Result
    review: str
    mask: str
    given_mask: str
    columns: dict[str, str]

    @property
    def figure(self) -> Path | None:
        return figure_path(self.folder, self.stem) if self.result.size else None

    @property
    def annotated(self) -> bool:
        """A photo of skin with no lesion is an annotation too: an empty one."""
        return self.review != "excluded" and self.result.status in ("ok", "no_lesion")

    def row(self) -> dict[str, Any]:
        return _row(self.image, self.result.to_row(), self.review, self.mask, self.given_mask, self.columns)


class Summary(NamedTuple):
    image: str
    status: str
    outline_confidence: float | None
    review: str


class Known(NamedTuple):
    """What a run needs to know of an earlier result."""

    stem: str
    key: str
    mask: str


def figure_path(folder: Path, stem: str) -> Path:
    return folder / "figures" / f"{stem}.svg"


def _row(
    image: str, cells: dict[str, Any], review: str, mask: str, given_mask: str, columns: dict[str, str]
) -> dict[str, Any]:
    if review == "excluded":
        cells = {name: cell if name in _KEPT_IF_EXCLUDED else None for name, cell in cells.items()}
    row = {"image": image, **cells, "review": review}
    row |= {"mask": corrected_mask(image) if review else mask, "given_mask": given_mask}
    return with_columns(row, columns)


class Store:
    """One connection, for one thread."""

    def __init__(self, folder: Path, connection: sqlite3.Connection) -> None:
        self._folder, self._db = folder, connection
        self._committed = time.monotonic()

    def begin_run(self) -> None:
        self._db.executescript(_SCHEMA)
        self._db.execute("UPDATE photos SET position = NULL")

    def known(self, image: str) -> Known | None:
        found = self._db.execute("SELECT stem, key, mask FROM photos WHERE image = ?", [image]).fetchone()
        return found and Known(*found)

    def keep(self, image: str, position: int, source: Path, columns: dict[str, str]) -> tuple[str, str]:
        """Take an earlier result into this run. Returns its status and review."""
        self._db.execute(
            "UPDATE photos SET position = ?, source = ?, columns = ? WHERE image = ?",
            [position, json.dumps(str(source)), json.dumps(columns), image],
        )
        return self._db.execute("SELECT status, review FROM photos WHERE image = ?", [image]).fetchone()

    def put(self, stored: Stored, position: int | None = None) -> None:
        """Without a position, the photo keeps its place."""
        result = stored.result
        reviewed = None if result is stored.original else result.to_dict()
        documents = (str(stored.source), stored.columns, result.to_row(), stored.original.to_dict(), reviewed)
        self._db.execute(
            "INSERT OR REPLACE INTO photos VALUES "
            f"(?, coalesce(?, (SELECT position FROM photos WHERE image = ?)){', ?' * 13})",
            [
                *(stored.image, position, stored.image, result.status, stored.original.outline_confidence),
                *(stored.review, stored.stem, stored.digest, stored.key, stored.mask, stored.given_mask),
                *map(json.dumps, documents),
            ],
        )
        if time.monotonic() - self._committed > _COMMIT_EVERY_S:
            self._db.commit()
            self._committed = time.monotonic()

    def get(self, image: str) -> Stored | None:
        found = self._db.execute("SELECT * FROM photos WHERE image = ?", [image]).fetchone()
        return found and self._stored(found)

    def __iter__(self) -> Iterator[Stored]:
        return map(self._stored, self._current("*"))

    def header(self) -> list[str]:
        """That of an outlined photo, since only those have texture features."""
        return list(next(self.rows("status != 'ok', position LIMIT 1"), ["image"]))

    def rows(self, order: str = "position") -> Iterator[dict[str, Any]]:
        fields = "image, cells, review, mask, given_mask, columns"
        for image, cells, review, mask, given_mask, columns in self._current(fields, order):
            yield _row(image, json.loads(cells), review, mask, given_mask, json.loads(columns))

    def queue(self) -> list[Summary]:
        """Least certain first: no lesion found, then by confidence, then what has none to check."""
        order = (
            "status = 'error', status = 'unsuitable', status != 'no_lesion', confidence IS NULL, confidence"
        )
        found = self._current("image, status, confidence, review", f"{order}, position")
        return [Summary(*row) for row in found]

    def count_earlier(self) -> tuple[int, int]:
        """The photos of earlier runs only, and how many of them a person has reviewed."""
        query = "SELECT count(*), count(nullif(review, '')) FROM photos WHERE position IS NULL"
        return self._db.execute(query).fetchone()

    def _current(self, fields: str, order: str = "position") -> sqlite3.Cursor:
        return self._db.execute(f"SELECT {fields} FROM photos WHERE position IS NOT NULL ORDER BY {order}")

    def _stored(self, found: sqlite3.Row) -> Stored:
        original = Result.from_dict(json.loads(found["original"]))
        reviewed = json.loads(found["reviewed"])
        return Stored(
            folder=self._folder,
            source=Path(json.loads(found["source"])),
            columns=json.loads(found["columns"]),
            original=original,
            result=Result.from_dict(reviewed) if reviewed else original,
            **{
                name: found[name]
                for name in ("image", "stem", "digest", "key", "review", "mask", "given_mask")
            },
        )


@contextmanager
def open_store(folder: Path, path: Path) -> Iterator[Store]:
    """What was stored is kept even if the block fails."""
    try:
        with closing(sqlite3.connect(path, timeout=60)) as connection:
            connection.row_factory = sqlite3.Row
            if (version := connection.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
                raise InputError(f"{folder} has format {version}: it needs a newer lesionkit.")
            try:
                yield Store(folder, connection)
            except BaseException:
                with suppress(sqlite3.Error):
                    connection.commit()
                raise
            connection.commit()
    except sqlite3.Error as error:
        raise InputError(
            f"{path} cannot be used: {error}. If the disk is full, make room and run again."
        ) from error
