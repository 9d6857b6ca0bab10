"""Bring a study's timelines, records and worklist up to date, doing only what a changed photo touches."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from lesionkit.batch.follow_work import Asked, NoteJob, make_notes
from lesionkit.batch.summary import counted
from lesionkit.change.kin import nearest_alike
from lesionkit.datasets.names import listed
from lesionkit.files.fields import to_json
from lesionkit.files.hashes import key_of
from lesionkit.files.progress import Progress, silent
from lesionkit.report.record import record_paths, sweep_records, write_lesions, write_record
from lesionkit.report.signed import is_signed
from lesionkit.study.followed import (
    CLOSE_UP,
    STEP,
    TOPICS,
    TWINS,
    WORKLIST,
    Followed,
    Patient,
    is_drawn,
    lesions_of,
    note_key,
    patient_with,
    patients_of,
)
from lesionkit.study.records import Stored
from lesionkit.study.store import StudyStore
from lesionkit.study.worklist import listed_lesion, rows_of, unlike_others

Mapper = Callable[[Callable[[NoteJob], Any], Iterable[NoteJob]], Iterable[Any]]

_QUICKLY_LISTED = 6000  # photos
_NOT_ITS_LESION = "Photos that do not seem to show their lesion"
_TWICE = "The same photo given twice"
_TWO_IDS = "Photos that seem to show one lesion under two ids"
_FAILED = "Photos that could not be compared"


def follow_study(store: StudyStore, mapper: Mapper = map, progress: Progress = silent) -> list[str]:
    """Returns what to tell the user."""
    patients = list(patients_of(store))
    records = record_paths([patient.name for patient in patients])
    sweep_records(store.folder, records)
    store.drop_notes(TOPICS[:-1])
    store.drop_notes([WORKLIST], {patient.key for patient in patients})
    if not patients:
        return []
    _follow(store, dict(zip(patients, records, strict=True)), mapper, progress)
    remarks = defaultdict(list)
    for patient in patients:
        for what, names in store.note(WORKLIST, patient.key)["remarks"].items():
            remarks[what] += names
    lesions = counted(sum(len(patient.lesion_ids) for patient in patients), "lesion")
    people = sum(bool(patient.patient_id) for patient in patients)
    whose = f" of {counted(people, 'patient')}" * bool(people)
    lines = [f"{lesions}{whose}: most urgent first in lesions.csv, and with their records in patients/."]
    return lines + [
        line for what, names in remarks.items() for line in listed(list(dict.fromkeys(names)), what)
    ]


def follow_photo(store: StudyStore, photo: Stored) -> bool:
    """After a decision on it: its patient alone. False if that leaves lesions.csv behind."""
    if not (patient := patient_with(store, photo.visit.patient_id, photo.visit.lesion_id)):
        return True
    if not (rows := rows_of(store, patient)):
        return False
    _follow(store, {patient: rows[0].record}, map, silent)
    if rows_of(store, patient) == rows:
        return True
    store.commit()
    return len(store) <= _QUICKLY_LISTED and bool(write_lesions(store))


def _follow(store: StudyStore, records: dict[Patient, str], mapper: Mapper, progress: Progress) -> None:
    due = [patient for patient, record in records.items() if not _is_current(store, patient, record)]
    failures: dict[str, str] = {}

    def noted(jobs: Iterable[NoteJob], total: int, what: str) -> None:
        for notes, failed in progress(mapper(make_notes, jobs), total, what):
            for topic, value, name, basis in notes:
                store.put_note(topic, value, name, basis)
            failures.update(failed)
            store.commit(unless_recent=True)

    if due:
        total = sum(len(patient.lesion_ids) for patient in due)
        noted(
            (_lesion_job(each) for patient in due for each in lesions_of(store, patient)), total, "Following"
        )
        several = [patient for patient in due if len(patient.lesion_ids) > 1]
        noted((_twins_job(store, patient) for patient in several), len(several), "Checking ids")
    for patient in due:
        _write(store, patient, records[patient], failures)
        store.commit(unless_recent=True)


def _basis(store: StudyStore, lesions: list[Followed], record: str) -> str:
    """Of all that a patient's rows and record show."""
    photos = [photo for lesion in lesions for photo in lesion.photos]
    facts = [(p.image, p.basis, to_json(p.visit), store.copies(p.digest, p.image)) for p in photos]
    return key_of(facts, [(lesion.lesion_id, lesion.excluded) for lesion in lesions], record)


def _is_current(store: StudyStore, patient: Patient, record: str) -> bool:
    if not (note := store.note(WORKLIST, patient.key)):
        return False
    basis = _basis(store, lesions_of(store, patient), record)
    return note["basis"] == basis and is_signed(store.folder / record, basis)


def _job(store: StudyStore, wanted: Iterable[tuple[str, tuple[Stored, ...]]]) -> NoteJob:
    """Those of the notes that the store lacks."""
    asked, photos = [], {}
    for topic, about in wanted:
        if store.note(topic, *(key := note_key(*about))) is None:
            asked.append(Asked(topic, tuple(photo.image for photo in about), *key))
            photos |= {photo.image: (photo, is_drawn(photo)) for photo in about}
    return NoteJob(asked, photos)


def _lesion_job(lesion: Followed) -> NoteJob:
    """In order of date, so that a photo is needed for a short while only."""
    wanted: list[tuple[str, tuple[Stored, ...]]] = []
    for photo in lesion.photos:
        wanted += [(CLOSE_UP, (photo,))] * (photo.result.status != "error")
        wanted += [(STEP, pair) for pair in lesion.pairs.values() if pair[1] is photo]
    return _job(lesion.store, wanted)


def _twins_job(store: StudyStore, patient: Patient) -> NoteJob:
    return _job(store, ((TWINS, pair) for pair in _alike(lesions_of(store, patient))))


def _alike(lesions: list[Followed]) -> list[tuple[Stored, Stored]]:
    """Pairs of photos that may be of one lesion though their ids differ, one for each two ids.

    A photo that was recognised in an earlier one of its own lesion is not looked for elsewhere.
    """
    signed = [
        (lesion, photo, np.array(close_up["signature"]))
        for lesion in lesions
        for photo in lesion.photos
        if photo.result.outline and (close_up := lesion.close_up(photo))
    ]
    pairs: dict[frozenset[str], tuple[Stored, Stored]] = {}
    for lesion, photo, wanted in signed:
        if any(
            lesion.chosen[j] is photo and step.same_lesion for (_, j), step in lesion.timeline.steps.items()
        ):
            continue
        others = [
            (other, its)
            for owner, other, its in signed
            if owner is not lesion and other.digest != photo.digest
        ]
        if (index := nearest_alike(wanted, [its for _, its in others])) is not None:
            first, second = sorted([photo, others[index][0]], key=lambda each: each.image)
            pairs.setdefault(frozenset((first.visit.lesion_id, second.visit.lesion_id)), (first, second))
    return list(pairs.values())


def _write(store: StudyStore, patient: Patient, record: str, failures: dict[str, str]) -> None:
    lesions = lesions_of(store, patient)
    remarks, mix_ups = defaultdict(list), defaultdict(list)
    for what, names, photo, sentence in _mix_ups(store, lesions):
        remarks[what].append(" and ".join(sorted(names)))
        said = mix_ups[photo.visit.lesion_id]
        said += [sentence] * (sentence not in ("", *said))
    failed = [
        f"{p.image} ({failures[p.image]})" for each in lesions for p in each.photos if p.image in failures
    ]
    unlike = unlike_others(lesions)
    rows = [
        listed_lesion(each, unlike.get(each.lesion_id), mix_ups[each.lesion_id], record) for each in lesions
    ]
    basis = "" if failed else _basis(store, lesions, record)
    store.put_note(
        WORKLIST, {"basis": basis, "rows": to_json(rows), "remarks": remarks | {_FAILED: failed}}, patient.key
    )
    write_record(store.folder / record, patient, lesions, rows, basis)


def _mix_ups(store: StudyStore, lesions: list[Followed]) -> Iterator[tuple[str, list[str], Stored, str]]:
    """What is in doubt, of which photos; and for one of them a sentence that names no other patient's."""
    own = {photo.image: photo for lesion in lesions for photo in lesion.photos}
    for lesion in lesions:
        for index in lesion.timeline.strangers:
            yield _NOT_ITS_LESION, [lesion.chosen[index].image], lesion.chosen[index], ""
        again = {lesion.chosen[j].image: [lesion.chosen[i].image] for j, i in lesion.timeline.copies.items()}
        for photo in lesion.photos:
            same = store.copies(photo.digest, photo.image) if photo.digest else ()
            if same := [
                name for name in same or again.get(photo.image, ()) if name in own or _counts(store, name)
            ]:
                where = next((name for name in same if name in own), "one filed under another patient")
                names = " and ".join(sorted([photo.image, where], key=lambda name: (name not in own, name)))
                yield _TWICE, [photo.image, *same], photo, f"{names} are the same photo."
    for pair in _alike(lesions):
        if store.note(TWINS, *note_key(*pair)):
            for photo, other in (pair, pair[::-1]):
                alike = f"{other.image}, filed as lesion {other.visit.lesion_id}"
                sentence = f"{photo.image} seems to show the same lesion as {alike}."
                yield _TWO_IDS, [photo.image, other.image], photo, sentence


def _counts(store: StudyStore, image: str) -> bool:
    return bool((known := store.known(image)) and known.review != "excluded")
