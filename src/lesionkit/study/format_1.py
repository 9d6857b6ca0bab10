"""From a results folder of format 1, which had one table, and a photo's last decision in corrections/."""

import json
import os
import shutil
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from lesionkit.analysis.result import Result
from lesionkit.errors import InputError
from lesionkit.files.atomic import atomic_file, remove
from lesionkit.files.hashes import checksum, digest
from lesionkit.photo.masks import mask_name
from lesionkit.photo.outline import Outline
from lesionkit.photo.scale import Scale
from lesionkit.study.decisions import FOLDER, SUFFIX, Decision
from lesionkit.study.mask_files import keep_edit, note_of, read_edit, show_mask
from lesionkit.study.names import fitting, output_stems
from lesionkit.study.records import Stored, Visit, mask_of
from lesionkit.study.store import SCHEMA, StudyStore, time_text

UNREADABLE = OSError, ValueError, LookupError, TypeError, AttributeError


def migrate(store: StudyStore, record: dict) -> None:
    """In one transaction, so that the old table stays until the new ones are whole."""
    store.db.execute("BEGIN")
    for statement in SCHEMA:
        store.db.execute(statement)
    store.put_note("run", record)
    options = {"structures": record.get("options", {}).get("structures")}
    for row in store.db.execute("SELECT * FROM photos"):
        original, reviewed = Result.from_dict(json.loads(row["original"])), json.loads(row["reviewed"])
        stored = Stored(
            *(store.folder, row["image"], Path(json.loads(row["source"])), row["stem"], row["digest"]),
            key=f"format-1-{row['key']}",
            original=original,
            result=Result.from_dict(reviewed) if reviewed else original,
            visit=Visit(columns=json.loads(row["columns"])),
            options=options,
            given_mask=row["given_mask"],
            review=row["review"],
        )
        store.place(stored.image, row["position"], stored.stem, stored.source, stored.visit)
        store.put(stored)
    images = [known.image for known in store.with_files() if known.review]
    for image in images:
        _migrate_decision(store, image)
    store.db.execute("DROP TABLE photos")
    store.commit()
    for stored in filter(None, map(store.get, images)):
        show_mask(stored, store.decision(stored.digest, stored.image))


def _migrate_decision(store: StudyStore, image: str) -> None:
    stored = store.get(image, earlier=True)
    assert stored
    try:
        decision = read_correction(store, store.folder / FOLDER / f"{fitting(image)}.json", image)
    except UNREADABLE:  # the table has the outcome of the decision too
        result = stored.result
        decision = _decision(stored.digest, result.size, result.outline, stored.review == "corrected")
        decision = replace(decision, excluded=stored.review == "excluded")
        scale = result.scale if result.scale != stored.original.scale else None
        decision = store.append(replace(decision, scale=scale), image)
    store.put(replace(stored, decided=decision.time))


def read_correction(store: StudyStore, path: Path, image: str = "") -> Decision:
    """Take a correction's file into the store, and its mask if that was edited. Each is taken once."""
    image = image or path.relative_to(store.folder / FOLDER).as_posix().removesuffix(".json")
    content, mask = path.read_bytes(), _mask_beside(path)
    values = json.loads(content)
    size = values["size"] and tuple(values["size"])
    outline = values["outline"] and Outline(values["outline"], size)
    first = replace(
        _decision(values["digest"], size, outline, values["drawn"]),
        image=image,
        time=_saved(path),
        excluded=values["excluded"],
        scale=values["scale"] and Scale(**values["scale"]),
        origin=digest(image.encode() + content),
        spared=store.copies(values["digest"], image) if store.get(image) else (),
    )
    decisions = [first]
    if note_of(mask) is None:
        later = max(_saved(mask), _saved(path, later_by_s=0.001))
        decisions.append(replace(read_edit(mask, first, size), time=later))
    taken = {decision.origin for decision in store.history(first.digest, image)}
    for decision in decisions:
        if decision.origin not in taken:
            store.restore(decision)
    _overrule_edit(store, first, values["adopted"])
    return first


def _overrule_edit(store: StudyStore, decision: Decision, adopted: str) -> None:
    """An edit in masks/ from before the decision goes into the history, and must not be taken again."""
    known = store.known(decision.image)
    mask = store.folder / mask_of(known.stem if known else output_stems([decision.image])[0])
    with suppress(OSError, InputError):
        if note_of(mask) is None and decision.size:
            edit = replace(read_edit(mask, decision, decision.size), time=_saved(mask))
            if edit.time < decision.time:
                store.restore(edit)
            if edit.time < decision.time or adopted == checksum(mask.read_bytes()):
                keep_edit(store.folder, mask)


def retire(folder: Path) -> None:
    """Put the old files of corrections/ away, once the store has them and no view names them."""
    for path in [path for path in (folder / FOLDER).rglob("*.json") if not path.name.endswith(SUFFIX)]:
        try:
            json.loads(path.read_bytes())["digest"]
        except UNREADABLE:
            continue
        for old in filter(os.path.exists, (_mask_beside(path), path)):
            kept = folder / ".lesionkit" / "format-1" / old.relative_to(folder)
            with old.open("rb") as source, atomic_file(kept, "wb", durable=True) as copy:
                shutil.copyfileobj(source, copy)
            remove(old)


def _decision(digest: str, size: tuple | None, outline: Outline | None, drawn: bool) -> Decision:
    verdict = "corrected" if drawn else "accepted"
    return Decision(digest, action="migrate", verdict=verdict, size=size, outline=outline)  # type: ignore[arg-type]


def _mask_beside(path: Path) -> Path:
    return path.with_name(mask_name(path.stem))


def _saved(path: Path, later_by_s: float = 0) -> str:
    return time_text(datetime.fromtimestamp(path.stat().st_mtime + later_by_s, UTC))
