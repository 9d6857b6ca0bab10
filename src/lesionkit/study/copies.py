"""corrections/: a file for each decision, from which a lost or damaged store gets its decisions back."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from lesionkit.files.atomic import write_atomically
from lesionkit.study import format_1
from lesionkit.study.decisions import FOLDER, SUFFIX, Decision
from lesionkit.study.store import StudyStore


def write_copy(folder: Path, decision: Decision) -> None:
    path, text = folder / FOLDER / decision.file_name, decision.to_json()
    with suppress(OSError):
        if path.read_bytes() == text.encode():
            return
    write_atomically(path, text, durable=True)


def merge_copies(store: StudyStore) -> list[str]:
    """Give the store and the copies each what the other has. Returns a line on each unreadable copy.

    Decisions are only ever added, so the two cannot disagree.
    """
    known, faults = set(), []
    for decision in store.decisions():
        write_copy(store.folder, decision)
        known.add(decision.file_name)
    for path in (store.folder / FOLDER).rglob("*.json"):
        try:
            if not path.name.endswith(SUFFIX):
                format_1.read_correction(store, path)
            elif path.name not in known:
                decision = Decision.from_json(path.read_bytes())
                datetime.fromisoformat(decision.time)
                store.restore(decision)
        except format_1.UNREADABLE as error:
            faults.append(f"The decision in {path} cannot be read: {error}.")
    return faults
