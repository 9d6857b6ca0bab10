"""Which lesions to look at first, and why."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, get_args

from lesionkit.analysis.result import WARNINGS
from lesionkit.change.kin import odd_one_out
from lesionkit.diagnose.shares import percent
from lesionkit.files.fields import About, from_json
from lesionkit.gate.advice import WITHHOLDING
from lesionkit.study.followed import WORKLIST, Followed, Patient, patients_of
from lesionkit.study.records import Stored
from lesionkit.study.store import StudyStore

Standing = Literal["changed", "suspicious", "unassessed", "watch", "not_flagged"]
STANDINGS: tuple[Standing, ...] = get_args(Standing)
LABELS = dict(
    zip(STANDINGS, ("Changed", "Suspicious", "Not assessed", "Worth a look", "Not flagged"), strict=True)
)
_NO_THRESHOLD = "This classifier has no threshold for what is suspicious. The default method has one."


@dataclass(frozen=True)
class Listed:
    """A row of lesions.csv."""

    patient_id: Annotated[str, About("As in the table.")]
    lesion_id: Annotated[str, About("The photo's name where the table gives none.")]
    visits: Annotated[int, About("Days with a photo, and photos without a date.")]
    first_date: Annotated[str | None, About("The first visit's, as in 2026-05-13.")]
    last_date: Annotated[str | None, About("The last visit's.")]
    grew: Annotated[bool | None, About("False only if the last visit was measured against the first.")]
    changed: Annotated[bool | None, About("It grew or shrank, or its shape or pigment changed.")]
    diameter_change: Annotated[float | None, About("From the first visit to the last, as a share.")]
    malignant_probability: Annotated[float | None, About("The highest at the last visit.", "", 0, 1)]
    reason: Annotated[str, About("Why it stands here, in words.")]
    standing: Annotated[Standing, About("Its group in the worklist.")]
    suspicious: Annotated[bool | None, About("At the last visit.")]
    unlike_others: Annotated[bool | None, About("It is the odd one among its patient's lesions.")]
    diameter_mm: Annotated[float | None, About("At the last visit.", "mm")]
    growth_mm_per_year: Annotated[float | None, About("The slope of the diameter.", "mm a year")]
    date_source: Annotated[
        tuple[str, ...], About("Where the dates came from.", choices=("table", "dicom", "exif"))
    ]
    record: Annotated[str, About("The patient's record, relative to the results folder.")]

    @property
    def label(self) -> str:
        return LABELS[self.standing]

    @property
    def urgency(self) -> tuple[object, ...]:
        """The least is the most urgent. A likely cancer does not wait behind the lesions that changed."""
        verdict = (True, None, False).index(self.suspicious)
        figures = verdict, -(self.malignant_probability or 0), -(self.diameter_change or 0)
        likely_cancer = self.suspicious and (self.malignant_probability or 0) >= 0.5
        group = 0 if likely_cancer else STANDINGS.index(self.standing)
        return group, *figures, self.patient_id, self.lesion_id


def worklist(store: StudyStore) -> list[Listed]:
    """Every lesion, as it was last listed, most urgent first."""
    rows = (row for patient in patients_of(store) for row in rows_of(store, patient))
    return sorted(rows, key=lambda row: row.urgency)


def rows_of(store: StudyStore, patient: Patient) -> list[Listed]:
    note = store.note(WORKLIST, patient.key)
    return [from_json(Listed, row) for row in note["rows"]] if note else []


def unlike_others(lesions: Sequence[Followed]) -> dict[str, bool]:
    """For the lesions that could be held against enough others. Each counts by its latest outlined photo."""
    looks = {}
    for lesion in lesions:
        standing = {photo.image for photo in (*lesion.undated, *lesion.chosen)}
        for photo, signature in lesion.signatures:
            measured = photo.result.measurements
            if photo.image in standing and measured and measured.colors is not None:
                looks[lesion.lesion_id] = signature, measured
    return dict(zip(looks, odd_one_out(list(looks.values())), strict=False))


def listed_lesion(lesion: Followed, unlike: bool | None, mix_ups: list[str], record: str) -> Listed:
    """`mix_ups` are sentences on photos that may be filed wrongly."""
    timeline, days = lesion.timeline, lesion.days
    # Another lesion's photo cannot clear this one.
    strays = {photo.image for _, photo, step in lesion.extra_steps if step.same_lesion is False}
    strays |= {photo.image for photo in lesion.latest if len(days) - 1 in timeline.strangers}
    diagnoses = [
        diagnosis
        for photo in lesion.latest
        if (diagnosis := photo.result.diagnosis) and (diagnosis.suspicious or photo.image not in strays)
    ]
    probability = round(max((each.malignant_probability or 0.0 for each in diagnoses), default=0.0), 4)
    verdicts = {diagnosis.suspicious for diagnosis in diagnoses}
    suspicious = True if True in verdicts else False if False in verdicts else None
    once = [p.visit.date for p in lesion.photos if p.result.diagnosis and p.result.diagnosis.suspicious]
    doubts = list(_doubts(lesion, suspicious))
    applies = {
        "changed": timeline.changed,
        "suspicious": suspicious or (suspicious is None and once),
        "unassessed": doubts,
        "watch": unlike or once or mix_ups,
    }
    standing: Standing = next((name for name in STANDINGS if applies.get(name)), "not_flagged")
    reason = list(timeline.changes.values())
    if suspicious:
        reason.append(f"Suspicious: the probability of a malignancy is {percent(probability)}.")
    elif once:
        reason.append(f"It was suspicious on {once[-1]}.")
    reason += doubts + ["It is unlike this patient's other lesions."] * bool(unlike) + mix_ups
    if not (timeline.changed or suspicious or doubts):
        change = (
            f"no change measured since {lesion.visits[timeline.baseline or 0].date}"
            if len(days) > 1
            else "one visit"
        )
        reason.append(f"Below the threshold, at {percent(probability)} for a malignancy; {change}.")
    reason += [f"Photos that a person excluded: {len(lesion.excluded)}."] * bool(lesion.excluded)
    last = next((photo.result.measurements for photo in (*lesion.chosen[-1:], *lesion.undated)), None)
    followed_mm = timeline.diameters_mm[-1] if days else None
    partly = lesion.undated or lesion.missing
    return Listed(
        patient_id=lesion.patient_id,
        lesion_id=lesion.lesion_id,
        visits=len(days) + len(lesion.undated),
        first_date=days[0][0].visit.date if days else None,
        last_date=days[-1][0].visit.date if days else None,
        grew=timeline.grew or (None if partly else timeline.grew),
        changed=timeline.changed or (None if partly else timeline.changed),
        diameter_change=timeline.diameter_change,
        malignant_probability=probability if diagnoses else None,
        reason=" ".join(reason),
        standing=standing,
        suspicious=suspicious,
        unlike_others=unlike,
        diameter_mm=followed_mm or (last.diameter_mm if last else None),
        growth_mm_per_year=timeline.growth_mm_per_year,
        date_source=tuple(sorted({photo.visit.date_source for photo in lesion.photos} - {""})),
        record=record,
    )


def _doubts(lesion: Followed, suspicious: bool | None) -> Iterator[str]:
    """Whatever keeps it from being cleared."""
    for date, image in lesion.missing:
        yield f"The photo{f' of {date}' * bool(date)}, {image}, was not among the inputs."
    if lesion.days and (last := max(lesion.excluded, default="")) > lesion.days[-1][0].visit.date:
        yield f"The last visit, of {last}, has no photo left."
    if not lesion.photos:
        yield from ["It has no photo left."] * bool(lesion.excluded)
    elif suspicious is None and len(lesion.days) - 1 not in lesion.timeline.strangers:
        yield f"No diagnosis. {_why_unassessed((lesion.chosen[-1:] or lesion.undated)[0])}"
    for index in lesion.timeline.strangers:
        visit = lesion.chosen[index]
        which = f"The photo of {visit.visit.date}, {visit.image},"
        yield f"{which} does not seem to show this lesion, unless it changed greatly."
    if lesion.undated and len(lesion.photos) > 1:
        yield f"Without a date, not compared: {', '.join(photo.image for photo in lesion.undated)}."
    if (doubt := lesion.timeline.doubt) and not lesion.timeline.strangers:
        yield doubt


def _why_unassessed(photo: Stored) -> str:
    result = photo.result
    causes = [result.message, *(WARNINGS[code] for code in result.warnings if code in WITHHOLDING)]
    unsaid = _NO_THRESHOLD if result.diagnosis else "No probability was given."
    return f"{next(filter(None, causes), unsaid)} {result.advice or ''}".strip()
