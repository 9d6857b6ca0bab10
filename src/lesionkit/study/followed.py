"""A patient's lesions as the store has them, with what was measured between their visits."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from lesionkit.change.pair import reliability
from lesionkit.change.step import Step
from lesionkit.change.timeline import Dated, Timeline, pairs_of
from lesionkit.files.hashes import key_of
from lesionkit.study.records import Stored
from lesionkit.study.store import StudyStore

# The store's notes: under the names of their photos, under their patient's key, and one for the study.
CLOSE_UP, STEP, TWINS = "close-up", "step", "twins"
WORKLIST, LOOKS = "worklist", "looks"
ELSEWHERE = "elsewhere"
_NOT_COMPARED = Step(
    None, "Change cannot be judged: the photos could not be compared. Run the analysis again."
)


class Patient(NamedTuple):
    """A lesion without a patient stands alone, since it may be anyone's."""

    patient_id: str
    lesion_ids: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.patient_id or f"Lesion {self.lesion_ids[0]}"

    @property
    def title(self) -> str:
        return f"Patient {self.name}" if self.patient_id else self.name

    @property
    def key(self) -> str:
        return self.patient_id or f"\n{self.lesion_ids[0]}"


def patients_of(store: StudyStore, patient_id: str | None = None) -> Iterator[Patient]:
    for name, lesions in groupby(store.lesion_ids(patient_id), lambda lesion: lesion[0]):
        ids = tuple(lesion_id for _, lesion_id in lesions)
        yield from [Patient(name, ids)] if name else (Patient("", (one,)) for one in ids)


def patient_with(store: StudyStore, patient_id: str, lesion_id: str) -> Patient | None:
    if not patient_id:  # without a search among all lesions that have no patient
        known = lesion_id and (store.visits("", lesion_id) or store.missing("", lesion_id))
        return Patient("", (lesion_id,)) if known else None
    return next((each for each in patients_of(store, patient_id) if lesion_id in each.lesion_ids), None)


def is_drawn(photo: Stored) -> bool:
    return photo.review == "corrected" or bool(photo.given_mask)


def note_key(*photos: Stored) -> tuple[str, str]:
    """The name and the basis of a note on these photos."""
    return "\n".join(photo.image for photo in photos), key_of([photo.basis for photo in photos])


@dataclass(frozen=True)
class Followed:
    """One lesion. `photos` are by date, the undated first, and without those that a person excluded.

    `excluded` has the dates of those. `missing` has the date and the name of each photo that was not found,
    unless its visit has another.
    """

    store: StudyStore
    patient_id: str
    lesion_id: str
    photos: list[Stored]
    excluded: list[str]
    missing: list[tuple[str, str]]

    @classmethod
    def load(cls, store: StudyStore, patient_id: str, lesion_id: str) -> Followed:
        every = store.visits(patient_id, lesion_id)
        kept = [photo for photo in every if photo.review != "excluded"]
        excluded = [photo.visit.date for photo in every if photo.review == "excluded"]
        dates = {photo.visit.date for photo in kept} - {""}
        missing = [photo for photo in store.missing(patient_id, lesion_id) if photo[0] not in dates]
        return cls(store, patient_id, lesion_id, kept, excluded, sorted(missing))

    @cached_property
    def undated(self) -> list[Stored]:
        return [photo for photo in self.photos if not photo.visit.date]

    @cached_property
    def days(self) -> list[list[Stored]]:
        """The photos of each visit."""
        dated = (photo for photo in self.photos if photo.visit.date)
        return [list(photos) for _, photos in groupby(dated, lambda photo: photo.visit.date)]

    @cached_property
    def chosen(self) -> list[Stored]:
        """The photo that stands for each visit."""

        def worth(photo: Stored) -> tuple[bool, ...]:
            result = photo.result
            return (
                bool(result.outline),
                result.photo_kind != "camera",
                *reliability(result, is_drawn(photo)),
            )

        return [max(photos, key=worth) for photos in self.days]

    @property
    def latest(self) -> list[Stored]:
        """The photos that may show the lesion as it is now."""
        return (self.days[-1] if self.days else []) + self.undated

    @cached_property
    def visits(self) -> list[Dated]:
        return [
            Dated(datetime.date.fromisoformat(photo.visit.date), photo.result, is_drawn(photo), photo.digest)
            for photo in self.chosen
        ]

    @property
    def pairs(self) -> dict[tuple[int, int], tuple[Stored, Stored]]:
        return {(i, j): (self.chosen[i], self.chosen[j]) for i, j in pairs_of(self.visits)}

    @cached_property
    def extras(self) -> list[tuple[Stored, Stored]]:
        """Each outlined photo that stands for no visit, after the photo that it is checked against."""
        groups = list(zip(self.chosen, self.days, strict=True))
        outlined = [photo for photo in (*self.chosen, *self.undated) if photo.result.outline]
        groups += [(first, self.undated) for first in outlined[:1]]
        return [(one, p) for one, photos in groups for p in photos if p is not one and p.result.outline]

    @cached_property
    def extra_steps(self) -> list[tuple[Stored, Stored, Step]]:
        return [(*pair, self._step(pair)) for pair in self.extras]

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline(self.visits, {at: self._step(photos) for at, photos in self.pairs.items()})

    def _step(self, photos: tuple[Stored, Stored]) -> Step:
        note = self.store.note(STEP, *note_key(*photos))
        return Step.from_json(note) if note else _NOT_COMPARED

    @cached_property
    def signatures(self) -> list[tuple[Stored, np.ndarray]]:
        """Of each photo with an outline."""
        close_ups = ((photo, self.close_up(photo)) for photo in self.photos if photo.result.outline)
        return [(photo, np.array(close_up["signature"])) for photo, close_up in close_ups if close_up]

    def close_up(self, photo: Stored) -> dict[str, Any] | None:
        """A JPEG's data `url`, the `box` of the photo that it shows, and the lesion's `signature` if any."""
        return self.store.note(CLOSE_UP, *note_key(photo))


def lesions_of(store: StudyStore, patient: Patient) -> list[Followed]:
    return [Followed.load(store, patient.patient_id, lesion_id) for lesion_id in patient.lesion_ids]
