"""The folder that `analyze -o` writes, and that the review and training read."""

import json
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from lesionkit.errors import InputError
from lesionkit.files.atomic import WriteError, remove, write_atomically
from lesionkit.files.hashes import digest
from lesionkit.files.outputs import claim_outputs, listed_outputs
from lesionkit.photo.decode import PhotoError, file_bytes
from lesionkit.photo.photo import Photo
from lesionkit.photo.read import read_photo
from lesionkit.study import decisions, format_1
from lesionkit.study.mask_files import show_mask
from lesionkit.study.records import Queued, Stored
from lesionkit.study.stale import LESIONS, MARK, REPORT, SHEETS, TABLE, VIEWS, mark_stale
from lesionkit.study.store import FORMAT, SCHEMA, DamagedStoreError, StudyStore, open_store, store_path

_RECORD, _STATE = "run.json", ".lesionkit"
_NAMES = (_RECORD, TABLE, MARK, _STATE, REPORT, SHEETS, "masks", "figures", "exports", decisions.FOLDER)
_LOCK_WAIT_S = 5
_AGAIN = "Run `lesionkit analyze` again, into the same folder."


def is_results_folder(path: str | os.PathLike[str]) -> bool:
    return store_path(Path(path)).is_file()


class ResultsFolder:
    """The photos of the last run into `path`, in their order. Threads may share it."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        if not is_results_folder(path):
            raise InputError(f"{path} holds no results. Make them with `lesionkit analyze INPUT -o {path}`.")
        with self.store() as store:
            if store.format == 1:
                self._migrate(store)

    @classmethod
    def create(cls, path: str | os.PathLike[str]) -> ResultsFolder:
        """Open it if it exists. Refused if a file of the user's has a name that the results need."""
        path = Path(path)
        if is_results_folder(path):
            cls(path)  # a newer format is refused before anything is touched
        claim_outputs(path, _NAMES)
        if not is_results_folder(path):
            write_atomically(store_path(path), b"")
        with _locked(path), open_store(path) as store:
            if store.format == 0:
                store.db.executescript(";".join(["BEGIN", *SCHEMA, "COMMIT"]))
            store.check()
        return cls(path)

    @classmethod
    def renew(cls, path: str | os.PathLike[str]) -> None:
        """Put a damaged store aside, and begin a new one with the decisions that it still gives."""
        path = Path(path)
        aside = store_path(path).with_name(f"damaged-{time.time_ns()}.sqlite")
        with _locked(path):
            store_path(path).replace(aside)
        with cls.create(path).store() as store, suppress(DamagedStoreError), open_store(path, aside) as old:
            for decision in old.decisions():
                store.restore(decision)

    @property
    def record(self) -> dict[str, Any]:
        """The run's versions, method, models and options."""
        with self.store() as store:
            if record := store.note("run"):
                return record
        raise InputError(f"{self.path / _RECORD} cannot be read. {_AGAIN}")

    @property
    def exports(self) -> list[str]:
        """The formats that runs into this folder have been asked for."""
        with self.store() as store:
            return (store.note("run") or self._record_file()).get("exports", [])

    def __iter__(self) -> Iterator[Stored]:
        with self.store() as store:
            yield from store

    def annotated(self) -> Iterator[Stored]:
        return (stored for stored in self if stored.annotated)

    def queue(self) -> list[Queued]:
        """Least certain first."""
        with self.store() as store:
            return store.queue()

    def get(self, image: str) -> Stored:
        with self.store() as store:
            if stored := store.get(image):
                return stored
        raise InputError(f"The results have no photo named {image}.")

    def history(self, image: str) -> list[decisions.Decision]:
        """Every decision on this photo, oldest first."""
        with self.store() as store:
            return store.history(self.get(image).digest, image)

    def photo(self, image: str) -> Photo:
        return read_photo(source_bytes(self.get(image)))

    def reviewed(self) -> Iterator[tuple[str, Path, Path, dict[str, str]]]:
        """The name, photo, mask and table columns of each outline that a person accepted or corrected."""
        for queued in sorted(self.queue()):
            if queued.review in ("accepted", "corrected"):
                stored = self.get(queued.image)
                source_bytes(stored)
                show_mask(stored, self.history(stored.image)[-1])
                yield stored.image, stored.source, self.path / stored.mask, stored.columns

    def store(self) -> AbstractContextManager[StudyStore]:
        return open_store(self.path)

    def locked(self) -> AbstractContextManager[None]:
        """One writer at a time."""
        return _locked(self.path)

    def write_record(self, record: dict[str, Any]) -> None:
        with self.store() as store:
            store.put_note("run", record)
        write_atomically(self.path / _RECORD, json.dumps({**record, "format": FORMAT}, indent=2) + "\n")

    def withdraw_overviews(self) -> None:
        """While a run replaces the masks, no table or report may describe the old ones."""
        for table in listed_outputs(self.path) & {TABLE, LESIONS}:
            remove(self.path / table)
        mark_stale(self.path, VIEWS)
        remove(self.path / REPORT)

    def _record_file(self) -> dict[str, Any]:
        with suppress(OSError, ValueError):
            if isinstance(record := json.loads((self.path / _RECORD).read_bytes()), dict):
                return record if record.keys() >= {"method", "settings", "options", "exports"} else {}
        return {}

    def _migrate(self, store: StudyStore) -> None:
        with self.locked():
            if store.format == 1:
                claim_outputs(self.path, _NAMES)
                format_1.migrate(store, self._record_file())


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """SQLite's lock works on every system and dies with its process."""
    try:
        lock = sqlite3.connect(folder / _STATE / "lock", timeout=_LOCK_WAIT_S)
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        cause = "another lesionkit command is writing to it" if busy else error
        raise WriteError(f"{folder} cannot be written: {cause}.") from error
    with closing(lock):
        yield


def source_bytes(stored: Stored) -> bytes:
    """The photo's file, provided that it is the one that was analysed."""
    try:
        content = file_bytes(stored.source)
    except PhotoError as error:
        raise InputError(f"{stored.source}: {error} It may have moved. {_AGAIN}") from error
    if not digest(content).startswith(stored.digest):
        raise InputError(f"{stored.source} has changed since it was analysed. {_AGAIN}")
    return content
