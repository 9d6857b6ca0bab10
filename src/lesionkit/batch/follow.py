"""Bring a study's timelines, records and worklist up to date, doing only what a changed photo touches."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import tee
from typing import Any

from lesionkit.batch.follow_work import Asked, NoteJob, make_notes
from lesionkit.batch.summary import counted
from lesionkit.datasets.names import listed
from lesionkit.files.fields import to_json
from lesionkit.files.hashes import key_of
from lesionkit.files.progress import Progress, silent
from lesionkit.report.record import record_paths, sweep_records, write_lesions, write_record
from lesionkit.report.signed import is_signed
from lesionkit.study.followed import (
    CLOSE_UP,
    ELSEWHERE,
    LOOKS,
    STEP,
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
from lesionkit.study.mix_ups import alike_across, alike_within, mix_ups, note_looks
from lesionkit.study.records import Stored
from lesionkit.study.store import StudyStore
from lesionkit.study.worklist import listed_lesion, rows_of, unlike_others

Mapper = Callable[[Callable[[NoteJob], Any], Iterable[NoteJob]], Iterable[Any]]

_QUICKLY_LISTED = 6000  # photos
_FAILED = "Photos that could not be compared"


def follow_study(store: StudyStore, mapper: Mapper = map, progress: Progress = silent) -> list[str]:
    """Returns what to tell the user."""
    patients = list(patients_of(store))
    records = dict(zip(patients, record_paths([patient.name for patient in patients]), strict=True))
    sweep_records(store.folder, records.values())
    store.drop_notes([CLOSE_UP, STEP, TWINS])
    store.drop_notes([WORKLIST, LOOKS], {patient.key for patient in patients})
    if not patients:
        return []
    _follow(store, records, mapper, progress)
    visits = [
        photo.visit for photo in map(store.get, _match_patients(store, patients, mapper, progress)) if photo
    ]
    touched = filter(None, (patient_with(store, visit.patient_id, visit.lesion_id) for visit in visits))
    _follow(store, {patient: records[patient] for patient in touched}, mapper, progress)
    remarks = defaultdict[str, list[str]](list)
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
    """A patient is written as soon as their lesions are done, unless some ids are to be checked first."""
    due = [patient for patient, record in records.items() if not _is_current(store, patient, record)]
    failures: dict[str, str] = {}
    loaded = ((patient, lesions_of(store, patient)) for patient in due)
    ahead, behind = tee((patient, lesions, lesion) for patient, lesions in loaded for lesion in lesions)
    jobs = (_lesion_job(lesion) for _, _, lesion in ahead)
    total, checks = sum(len(patient.lesion_ids) for patient in due), list[Patient]()
    for failed in _noted(store, jobs, mapper, progress, total, "Following"):
        failures |= failed
        patient, lesions, lesion = next(behind)
        if lesion is lesions[-1]:
            if _twins_job(store, alike_within(lesions)).asked:
                checks.append(patient)
            else:
                _write(store, patient, lesions, records[patient], failures)
    jobs = (_twins_job(store, alike_within(lesions_of(store, patient))) for patient in checks)
    for index, failed in enumerate(_noted(store, jobs, mapper, progress, len(checks), "Checking ids")):
        patient = checks[index]
        _write(store, patient, lesions_of(store, patient), records[patient], failures | failed)


def _match_patients(
    store: StudyStore, patients: list[Patient], mapper: Mapper, progress: Progress
) -> set[str]:
    """Note the photos whose lesion another patient has too. Returns those of which that is news."""
    pairs, elsewhere = alike_across(store, patients), dict[str, str]()

    def photos(pair: tuple[str, str]) -> tuple[Stored, ...]:
        return tuple(filter(None, map(store.get, pair)))

    jobs = (_twins_job(store, [photos(pair)]) for pair in pairs)
    for index, _ in enumerate(_noted(store, jobs, mapper, progress, len(pairs), "Checking patients")):
        if store.note(TWINS, *note_key(*photos(pair := pairs[index]))):
            elsewhere |= dict([pair, pair[::-1]])
    news = elsewhere.items() ^ (store.note(ELSEWHERE) or {}).items()
    store.put_note(ELSEWHERE, elsewhere)
    return {image for image, _ in news}


def _noted(
    store: StudyStore, jobs: Iterable[NoteJob], mapper: Mapper, progress: Progress, total: int, what: str
) -> Iterator[dict[str, str]]:
    """Keeps each job's notes, and then yields its failures."""
    for notes, failed in progress(mapper(make_notes, jobs), total, what) if total else ():
        for topic, value, name, basis in notes:
            store.put_note(topic, value, name, basis)
        yield failed
        store.commit(unless_recent=True)


def _basis(store: StudyStore, lesions: list[Followed], record: str) -> str:
    """Of all that a patient's rows and record show."""
    photos, elsewhere = [p for lesion in lesions for p in lesion.photos], store.note(ELSEWHERE) or {}
    facts = [
        (
            p.image,
            p.basis,
            is_drawn(p),
            to_json(p.visit),
            store.copies(p.digest, p.image),
            elsewhere.get(p.image),
        )
        for p in photos
    ]
    return key_of(facts, [(lesion.lesion_id, lesion.excluded, lesion.missing) for lesion in lesions], record)


def _is_current(store: StudyStore, patient: Patient, record: str) -> bool:
    if not (note := store.note(WORKLIST, patient.key)):
        return False
    basis = _basis(store, lesions_of(store, patient), record)
    return note["basis"] == basis and is_signed(store.folder / record, basis)


def _job(store: StudyStore, wanted: Iterable[tuple[str, tuple[Stored, ...]]]) -> NoteJob:
    """Those of the notes that the store lacks."""
    asked, photos = [], dict[str, Stored]()
    for topic, about in wanted:
        if store.note(topic, *(key := note_key(*about))) is None:
            asked.append(Asked(topic, tuple(photo.image for photo in about), *key))
            photos |= {photo.image: photo for photo in about}
    return NoteJob(asked, photos)


def _lesion_job(lesion: Followed) -> NoteJob:
    """In order of date, so that a photo is needed for a short while only."""
    wanted: list[tuple[str, tuple[Stored, ...]]] = []
    pairs = [*lesion.pairs.values(), *lesion.extras]
    for photo in lesion.photos:
        wanted += [(CLOSE_UP, (photo,))] * (photo.result.status != "error")
        wanted += [(STEP, pair) for pair in pairs if pair[1] is photo]
    return _job(lesion.store, wanted)


def _twins_job(store: StudyStore, pairs: Iterable[tuple[Stored, ...]]) -> NoteJob:
    return _job(store, ((TWINS, pair) for pair in pairs))


def _write(
    store: StudyStore, patient: Patient, lesions: list[Followed], record: str, failures: dict[str, str]
) -> None:
    remarks, sentences = defaultdict(list), defaultdict[str, list[str]](list)
    for what, names, photo, sentence in mix_ups(store, lesions):
        remarks[what].append(" and ".join(sorted(names)))
        said = sentences[photo.visit.lesion_id]
        said += [sentence] * (sentence not in ("", *said))
    failed = [
        f"{p.image} ({failures[p.image]})" for each in lesions for p in each.photos if p.image in failures
    ]
    unlike = unlike_others(lesions)
    rows = [
        listed_lesion(each, unlike.get(each.lesion_id), sentences[each.lesion_id], record) for each in lesions
    ]
    basis = "" if failed else _basis(store, lesions, record)
    note_looks(store, patient, lesions)
    store.put_note(
        WORKLIST, {"basis": basis, "rows": to_json(rows), "remarks": remarks | {_FAILED: failed}}, patient.key
    )
    write_record(store.folder / record, patient, lesions, rows, basis)
