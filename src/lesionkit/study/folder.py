"""The folder that `analyze -o` writes, and that the review and training read."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any

from lesionkit.errors import InputError
from lesionkit.files.atomic import WriteError, atomic_file, write_atomically
from lesionkit.files.outputs import claim_outputs
from lesionkit.files.spreadsheet import write_csv
from lesionkit.photo.decode import PhotoError, file_bytes
from lesionkit.photo.masks import mask_name
from lesionkit.photo.photo import Photo
from lesionkit.photo.read import read_photo
from lesionkit.study import corrections
from lesionkit.study.mask_files import digest, remove
from lesionkit.study.store import FORMAT, Store, Stored, Summary, open_store

_RECORD, _TABLE, _REPORT, _STATE = "run.json", "results.csv", "report.html", ".lesionkit"
_NAMES = (_RECORD, _TABLE, _REPORT, _STATE, "report", "masks", "figures", "exports", corrections.FOLDER)
_LOCK_WAIT_S = 5


def is_results_folder(path: str | os.PathLike[str]) -> bool:
    return Path(path, _STATE, "results.sqlite").is_file()


def mask_of(stem: str) -> str:
    """Relative to the results folder."""
    return f"masks/{mask_name(stem)}"


class ResultsFolder:
    """The photos of the last run into `path`, in their order. Threads may share it."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        if not is_results_folder(path):
            raise InputError(f"{path} holds no results. Make them with `lesionkit analyze INPUT -o {path}`.")

    @classmethod
    def create(cls, path: str | os.PathLike[str]) -> ResultsFolder:
        """Open it if it exists. Refused if a file of the user's has a name that the results need."""
        if is_results_folder(path):
            with cls(path).store():  # a newer format is refused before anything is touched
                pass
        claim_outputs(Path(path), _NAMES)
        if not is_results_folder(path):
            write_atomically(Path(path, _STATE, "results.sqlite"), b"")
        return cls(path)

    @property
    def record(self) -> dict[str, Any]:
        """The run's versions, method, models and options."""
        try:
            return json.loads((self.path / _RECORD).read_bytes())
        except (OSError, ValueError) as error:
            raise InputError(
                f"{self.path / _RECORD} cannot be read. Run `lesionkit analyze` again."
            ) from error

    @property
    def exports(self) -> list[str]:
        """The formats that runs into this folder have been asked for."""
        try:
            return self.record["exports"]
        except InputError:
            return []

    def __iter__(self) -> Iterator[Stored]:
        with self.store() as store:
            yield from store

    def annotated(self) -> Iterator[Stored]:
        return (stored for stored in self if stored.annotated)

    def queue(self) -> list[Summary]:
        """Least certain first. A review does not change the order."""
        with self.store() as store:
            return store.queue()

    def get(self, image: str) -> Stored:
        with self.store() as store:
            if stored := store.get(image):
                return stored
        raise InputError(f"The results have no photo named {image}.")

    def photo(self, image: str) -> Photo:
        return read_photo(source_bytes(self.get(image)))

    def reviewed(self) -> Iterator[tuple[str, Path, Path, dict[str, str]]]:
        """The name, photo, mask and table columns of each outline that a person accepted or corrected."""
        for summary in sorted(self.queue()):
            if summary.review in ("accepted", "corrected"):
                stored = self.get(summary.image)
                source_bytes(stored)
                yield (
                    stored.image,
                    stored.source,
                    self.path / corrections.corrected_mask(stored.image),
                    stored.columns,
                )

    def store(self) -> AbstractContextManager[Store]:
        return open_store(self.path, self.path / _STATE / "results.sqlite")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One writer at a time. SQLite's lock works on every system and dies with its process."""
        try:
            lock = sqlite3.connect(self.path / _STATE / "lock", timeout=_LOCK_WAIT_S)
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
            cause = "another lesionkit command is writing to it" if busy else error
            raise WriteError(f"{self.path} cannot be written: {cause}.") from error
        with closing(lock):
            yield

    def write_record(self, record: dict[str, Any]) -> None:
        write_atomically(self.path / _RECORD, json.dumps({"format": FORMAT, **record}, indent=2) + "\n")

    def withdraw_overviews(self) -> None:
        """While a run replaces the masks, no table or report may describe the old ones."""
        remove(self.path / _TABLE)
        remove(self.path / _REPORT)

    def write_table(self) -> None:
        with self.store() as store, atomic_file(self.path / _TABLE) as file:
            write_csv(file, store.header(), store.rows())


def source_bytes(stored: Stored) -> bytes:
    """The photo's file, provided that it is the one that was analysed."""
    again = "Run `lesionkit analyze` again, into the same folder."
    try:
        content = file_bytes(stored.source)
    except PhotoError as error:
        raise InputError(f"{stored.source}: {error} If it has moved: {again}") from error
    if digest(content) != stored.digest:
        raise InputError(f"{stored.source} has changed since it was analysed. {again}")
    return content
