"""The database of a results folder, so that memory stays flat and a kill loses nothing."""

import json
import sqlite3
import time
import zlib
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from lesionkit.analysis.result import Result
from lesionkit.errors import InputError
from lesionkit.files.hashes import checksum_in
from lesionkit.study.decisions import FOLDER, Decision
from lesionkit.study.records import Lesion, Missing, Queued, Stored, Visit

FORMAT = 2
_COMMIT_EVERY_S = 1.0
_PAGE = 100
_MISSING = "missing"
_DAMAGE = sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR  # the last, for a missing table
# A visit is one photo. Its `position` is null unless the last run has done it, and its `stem` is empty once
# its files are gone. Names of files and users' text are JSON, which can hold what is not UTF-8.
SCHEMA = (
    """CREATE TABLE visits (
        image TEXT PRIMARY KEY, position INTEGER, stem TEXT,
        patient_id TEXT, lesion_id TEXT, date TEXT, date_source TEXT, source TEXT, columns TEXT)""",
    """CREATE TABLE results (
        image TEXT PRIMARY KEY, digest TEXT, key TEXT, basis TEXT, decided TEXT, review TEXT, mask TEXT,
        status TEXT, confidence REAL, given_mask TEXT, options TEXT,
        cells BLOB, original BLOB, reviewed BLOB)""",
    """CREATE TABLE decisions (
        digest TEXT, time TEXT, image TEXT, review TEXT, document TEXT, PRIMARY KEY (digest, time))""",
    "CREATE TABLE notes (topic TEXT, name TEXT, basis TEXT, value BLOB, PRIMARY KEY (topic, name))",
    """CREATE VIEW lesions AS
        SELECT patient_id, lesion_id, count(*) visits, min(nullif(date, '')), max(nullif(date, ''))
        FROM visits WHERE position IS NOT NULL AND lesion_id != '' GROUP BY patient_id, lesion_id""",
    """CREATE VIEW patients AS
        SELECT DISTINCT patient_id FROM visits WHERE position IS NOT NULL AND patient_id != ''""",
    "CREATE INDEX in_turn ON visits (position)",
    "CREATE INDEX by_lesion ON visits (patient_id, lesion_id, date)",
    "CREATE INDEX by_content ON results (digest)",
    f"PRAGMA user_version = {FORMAT}",
)
_PHOTOS = "visits JOIN results USING (image)"
_CURRENT = f"{_PHOTOS} WHERE position IS NOT NULL"


class DamagedStoreError(InputError):
    """A run can make all of it again, since each decision has a copy."""

    def __init__(self, folder: Path, cause: object) -> None:
        self.cause = cause
        super().__init__(
            f"{store_path(folder)} is damaged: {cause}. `lesionkit analyze` into the same folder makes it "
            f"again, with the decisions in {FOLDER}/."
        )


class Known(NamedTuple):
    """An earlier result, without its figures."""

    image: str
    stem: str
    digest: str
    key: str
    basis: str
    decided: str
    review: str
    mask: str
    status: str


class StudyStore:
    """One connection, for one thread."""

    def __init__(self, folder: Path, connection: sqlite3.Connection) -> None:
        self.folder, self.db = folder, connection
        self._committed = time.monotonic()
        self._about = lru_cache(maxsize=64)(self._read_decisions)

    @property
    def format(self) -> int:
        return self.db.execute("PRAGMA user_version").fetchone()[0]

    def check(self) -> None:
        if self.db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
            raise DamagedStoreError(self.folder, "some of its pages are wrong")

    def commit(self, *, unless_recent: bool = False) -> None:
        if not unless_recent or time.monotonic() - self._committed > _COMMIT_EVERY_S:
            self.db.commit()
            self._committed = time.monotonic()

    def begin_run(self, stems: Mapping[str, str]) -> None:
        """No photo is done yet, and those that are not to keep their stem give up their files."""
        self.db.create_function("planned", 1, stems.get)
        self.db.execute("UPDATE visits SET position = NULL, stem = iif(stem = planned(image), stem, '')")

    def place(self, image: str, position: int | None, stem: str, source: Path, visit: Visit) -> None:
        facts = visit.patient_id, visit.lesion_id, visit.date, visit.date_source
        self._put("visits", image, position, stem, *facts, json.dumps(str(source)), json.dumps(visit.columns))

    def put(self, stored: Stored) -> None:
        """The results of a photo that has its `place`."""
        original, result = stored.original, stored.result
        self._put(
            "results",
            *(stored.image, stored.digest, stored.key, stored.basis, stored.decided, stored.review),
            *(stored.mask, result.status, original.outline_confidence, stored.given_mask),
            json.dumps(stored.options),
            _packed(result.to_row()),
            _packed(original.to_dict(arrays=True)),
            None if result is original else _packed(result.to_dict(arrays=True)),
        )

    def known(self, image: str) -> Known | None:
        return next(self._known("image = ?", image), None)

    def with_files(self) -> Iterator[Known]:
        return self._known("stem != ''")

    def get(self, image: str, *, earlier: bool = False) -> Stored | None:
        """`earlier` also finds a photo that the last run has not done."""
        query = f"SELECT * FROM {_PHOTOS} WHERE image = ? AND (position IS NOT NULL OR ?)"
        found = self.db.execute(query, [image, earlier]).fetchone()
        return found and self._stored(found)

    def __iter__(self) -> Iterator[Stored]:
        return map(self._stored, self._in_turn("*"))

    def __len__(self) -> int:
        return self.db.execute("SELECT count(position) FROM visits").fetchone()[0]

    def cells(self, *, outlined: bool = False) -> Iterator[tuple[dict[str, Any], ...]]:
        """Each photo's filing, its result's row and its columns of the user's table."""
        filing = "image", "review", "mask", "given_mask"
        where = "status = 'ok'" if outlined else "1"
        for found in self._in_turn(f"position, cells, columns, {', '.join(filing)}", where):
            cells, columns = _unpacked(found["cells"]), _parsed(found["columns"])
            yield {name: found[name] for name in filing}, cells, columns

    def queue(self) -> list[Queued]:
        """Least certain first: no lesion found, then by confidence, then what has none to check."""
        order = "status = 'error', status = 'unsuitable', status != 'no_lesion', confidence NULLS LAST"
        fields = "image, status, confidence, review, patient_id, lesion_id"
        query = f"SELECT {fields} FROM {_CURRENT} ORDER BY {order}, position"
        return [Queued(*row) for row in self.db.execute(query)]

    def patients(self) -> list[str]:
        return [name for (name,) in self.db.execute("SELECT * FROM patients ORDER BY 1")]

    def lesions(self, patient_id: str | None = None) -> list[Lesion]:
        """Those with a photo, of one patient or of all."""
        where, given = ("1", []) if patient_id is None else ("patient_id = ?", [patient_id])
        found = self.db.execute(f"SELECT * FROM lesions WHERE {where} ORDER BY 1, 2", given)
        return [Lesion(*row) for row in found]

    def put_missing(self, missing: Missing) -> None:
        self.drop_notes([_MISSING], ())
        for lesion, photos in missing.items():
            self.put_note(_MISSING, photos, json.dumps(lesion))

    def missing(self, patient_id: str, lesion_id: str) -> list[tuple[str, str]]:
        return self.note(_MISSING, json.dumps([patient_id, lesion_id])) or []

    def lesion_ids(self, patient_id: str | None = None) -> list[tuple[str, str]]:
        """The same as `lesions`, and those whose photos are all missing. Each has its patient's id first."""
        start = "[" if patient_id is None else json.dumps([patient_id])[:-1] + ","
        query = "SELECT name FROM notes WHERE topic = ? AND name BETWEEN ? AND ?"
        missing = {tuple(_parsed(name)) for (name,) in self.db.execute(query, [_MISSING, start, f"{start}~"])}
        return sorted(missing | {lesion[:2] for lesion in self.lesions(patient_id)})

    def visits(self, patient_id: str, lesion_id: str) -> list[Stored]:
        """By date, with the undated first."""
        query = f"SELECT * FROM {_CURRENT} AND patient_id = ? AND lesion_id = ? ORDER BY date, position"
        return [self._stored(found) for found in self.db.execute(query, [patient_id, lesion_id])]

    def count_earlier(self) -> int:
        """The photos of earlier runs that the last has under no name."""
        query = f"SELECT digest FROM {_PHOTOS} EXCEPT SELECT digest FROM {_CURRENT}"
        return self.db.execute(f"SELECT count(*) FROM ({query}) WHERE digest != ''").fetchone()[0]

    def history(self, digest: str, image: str) -> list[Decision]:
        """The decisions on a photo, oldest first."""
        return [decision for decision in self._about(digest) if not decision.spares(image)]

    def decision(self, digest: str, image: str) -> Decision:
        """The one in force. Where there is none, it has no time and decides nothing."""
        return next((one for one in reversed(self._about(digest)) if not one.spares(image)), Decision(digest))

    def append(self, decision: Decision, image: str) -> Decision:
        """After all others on that content, even if the clock has been put back."""
        times = [datetime.fromisoformat(one.time) for one in self._about(decision.digest)]
        now = max([datetime.now(UTC), *(earlier + timedelta(microseconds=1) for earlier in times)])
        decision = replace(
            decision, image=image, time=time_text(now), spared=self.copies(decision.digest, image)
        )
        self.restore(decision)
        return decision

    def copies(self, digest: str, image: str) -> tuple[str, ...]:
        """The other photos with this content."""
        query = f"SELECT image FROM {_CURRENT} AND digest = ? AND image != ?"
        return tuple(name for (name,) in self.db.execute(query, [digest, image]))

    def restore(self, decision: Decision) -> None:
        """Take a decision with its own time, unless it is here."""
        values = decision.digest, decision.time, decision.image, decision.review, decision.to_json()
        self.db.execute("INSERT OR IGNORE INTO decisions VALUES (?, ?, ?, ?, ?)", values)
        self._about.cache_clear()

    def decisions(self) -> Iterator[Decision]:
        return (_decision(text) for (text,) in self.db.execute("SELECT document FROM decisions"))

    def unapplied(self) -> list[str]:
        """The last names of the reviewed photos whose content is not among the results."""
        latest = "SELECT digest start, image name, review word, max(time) FROM decisions GROUP BY digest"
        present = f"SELECT 1 FROM {_CURRENT} AND digest BETWEEN start AND start || '~'"
        query = f"SELECT name FROM ({latest}) WHERE word != '' AND NOT EXISTS ({present}) ORDER BY name"
        return [name for (name,) in self.db.execute(query)]

    def note(self, topic: str, name: str = "", basis: str = "") -> Any:
        """What was noted under this name from the same `basis`, or None."""
        query = "SELECT value FROM notes WHERE topic = ? AND name = ? AND basis = ?"
        found = self.db.execute(query, [topic, name, basis]).fetchone()
        return found and _unpacked(found[0])

    def put_note(self, topic: str, value: Any, name: str = "", basis: str = "") -> None:
        """Keep anything that JSON can hold and that a run can make again."""
        self._put("notes", topic, name, basis, _packed(value))

    def drop_notes(self, topics: Iterable[str], keep: Container[str] | None = None) -> None:
        """But for the names in `keep`, or else for those that are names of present photos, one a line."""
        present = {image for (image,) in self.db.execute("SELECT image FROM visits WHERE position NOT NULL")}
        for topic in topics:
            for (name,) in self.db.execute("SELECT name FROM notes WHERE topic = ?", [topic]).fetchall():
                if not (present.issuperset(name.split("\n")) if keep is None else name in keep):
                    self.db.execute("DELETE FROM notes WHERE topic = ? AND name = ?", [topic, name])

    def _put(self, table: str, *values: Any) -> None:
        self.db.execute(f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(values))})", values)

    def _known(self, where: str, *values: str) -> Iterator[Known]:
        query = f"SELECT {', '.join(Known._fields)} FROM {_PHOTOS} WHERE {where}"
        return (Known(*row) for row in self.db.execute(query, values))

    def _in_turn(self, fields: str, where: str = "1") -> Iterator[sqlite3.Row]:
        """A page at a time, since an open query would keep every other connection from writing."""
        query = f"SELECT {fields} FROM {_PHOTOS} WHERE position > ? AND {where} ORDER BY position LIMIT ?"
        last = -1
        while page := self.db.execute(query, [last, _PAGE]).fetchall():
            yield from page
            last = page[-1]["position"]

    def _read_decisions(self, digest: str) -> list[Decision]:
        query = "SELECT document FROM decisions WHERE digest IN (?, ?) ORDER BY time"
        return [_decision(text) for (text,) in self.db.execute(query, [digest, checksum_in(digest)])]

    def _stored(self, found: sqlite3.Row) -> Stored:
        original = Result.from_dict(_unpacked(found["original"]))
        facts = (found[name] for name in ("patient_id", "lesion_id", "date", "date_source"))
        same = "image", "stem", "digest", "key", "given_mask", "review", "decided"
        return Stored(
            folder=self.folder,
            source=Path(_parsed(found["source"])),
            visit=Visit(*facts, columns=_parsed(found["columns"])),  # type: ignore[misc]
            options=_parsed(found["options"]),
            original=original,
            result=Result.from_dict(_unpacked(found["reviewed"])) if found["reviewed"] else original,
            **{name: found[name] for name in same},
        )


def time_text(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def store_path(folder: Path) -> Path:
    return folder / ".lesionkit" / "results.sqlite"


@contextmanager
def open_store(folder: Path, path: Path | None = None) -> Iterator[StudyStore]:
    """What the block stored is committed if it ends well."""
    path = path or store_path(folder)
    try:
        with closing(sqlite3.connect(path, timeout=60)) as connection:
            connection.row_factory = sqlite3.Row
            store = StudyStore(folder, connection)
            if store.format > FORMAT:
                raise InputError(f"{folder} has format {store.format}: it needs a newer lesionkit.")
            yield store
            connection.commit()
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF in _DAMAGE:
            raise DamagedStoreError(folder, error) from error
        advice = "If the disk is full, make room and run again."
        raise InputError(f"{path} cannot be used: {error}. {advice}") from error


def _packed(value: Any) -> bytes:
    """zlib's checksum also shows damage that SQLite cannot see."""
    return zlib.compress(json.dumps(value).encode(), 1)


def _unpacked(packed: bytes) -> Any:
    try:
        return json.loads(zlib.decompress(packed))
    except (zlib.error, TypeError) as error:
        raise sqlite3.DatabaseError("a result cannot be read") from error


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, TypeError) as error:
        raise sqlite3.DatabaseError("a photo's record cannot be read") from error


def _decision(text: str) -> Decision:
    try:
        return Decision.from_json(text)
    except (ValueError, LookupError, TypeError) as error:
        raise sqlite3.DatabaseError("a decision cannot be read") from error
