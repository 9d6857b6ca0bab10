"""Photos that may be filed wrongly: under another lesion's id, twice, or as a new lesion."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lesionkit.change.kin import mutual_nearest, nearest_alike, turnless
from lesionkit.study.followed import ELSEWHERE, LOOKS, TWINS, Followed, Patient, note_key
from lesionkit.study.records import Stored
from lesionkit.study.store import StudyStore

NOT_ITS_LESION = "Photos that do not seem to show their lesion"
TWICE = "The same photo given twice"
TWO_IDS = "Photos that seem to show one lesion under two ids"


class MixUp(NamedTuple):
    """`what` is in doubt of `images`. `sentence`, for the record of `photo`, names no other patient's."""

    what: str
    images: list[str]
    photo: Stored
    sentence: str = ""


def mix_ups(store: StudyStore, lesions: list[Followed]) -> Iterator[MixUp]:
    """Among one patient's lesions."""
    own = {photo.image for lesion in lesions for photo in lesion.photos}
    elsewhere = store.note(ELSEWHERE) or {}
    for lesion in lesions:
        for index in lesion.timeline.strangers:
            yield MixUp(NOT_ITS_LESION, [lesion.chosen[index].image], lesion.chosen[index])
        again = {lesion.chosen[j].image: [lesion.chosen[i].image] for j, i in lesion.timeline.copies.items()}
        for first, photo, step in lesion.extra_steps:
            if step.same_lesion is False:
                sentence = f"{photo.image} does not seem to show the same lesion as {first.image}."
                yield MixUp(NOT_ITS_LESION, [photo.image], photo, sentence)
            elif "same_photo" in step.warnings:
                again[photo.image] = [first.image]
        for photo in lesion.photos:
            copies = store.copies(photo.digest, photo.image) if photo.digest else ()
            if same := [name for name in copies or again.get(photo.image, ()) if _counts(store, name)]:
                yield MixUp(TWICE, [photo.image, *same], photo, _twice(photo.image, own.intersection(same)))
            if other := elsewhere.get(photo.image):
                sentence = f"{photo.image} seems to show a lesion that is also filed elsewhere in the study."
                yield MixUp(TWO_IDS, [photo.image, other], photo, sentence)
    for pair in alike_within(lesions):
        if store.note(TWINS, *note_key(*pair)):
            for photo, other in (pair, pair[::-1]):
                alike = f"{other.image}, filed as lesion {other.visit.lesion_id}"
                sentence = f"{photo.image} seems to show the same lesion as {alike}."
                yield MixUp(TWO_IDS, [photo.image, other.image], photo, sentence)


def alike_within(lesions: list[Followed]) -> list[tuple[Stored, Stored]]:
    """Pairs of a patient's photos that may be of one lesion though their ids differ, one for each two ids."""
    pairs: dict[frozenset[str], tuple[Stored, Stored]] = {}
    for lesion in lesions:
        for photo, wanted in _unrecognised(lesion):
            others = [
                (other, its)
                for owner in lesions
                for other, its in owner.signatures
                if owner is not lesion and other.digest != photo.digest
            ]
            if (index := nearest_alike(wanted, [its for _, its in others])) is not None:
                first, second = sorted([photo, others[index][0]], key=lambda each: each.image)
                pairs.setdefault(frozenset((first.visit.lesion_id, second.visit.lesion_id)), (first, second))
    return list(pairs.values())


def note_looks(store: StudyStore, patient: Patient, lesions: list[Followed]) -> None:
    """For `alike_across`, which then need not read any patient's results."""
    looks = [
        (photo.image, photo.digest, turnless(signature).tolist())
        for lesion in lesions
        for photo, signature in _unrecognised(lesion)
    ]
    store.put_note(LOOKS, looks, patient.key)


def alike_across(store: StudyStore, patients: list[Patient]) -> list[tuple[str, str]]:
    """Photos of two patients that may be of one lesion, as after a slip in a patient's id."""
    found = [
        (number, image, digest, np.array(look, np.float32))
        for number, patient in enumerate(patients)
        for image, digest, look in store.note(LOOKS, patient.key) or ()
    ]
    if not found:
        return []
    owners, images, digests, looks = zip(*found, strict=True)
    pairs = mutual_nearest(np.array(looks), np.array(owners))
    return [(images[i], images[j]) for i, j in pairs if digests[i] != digests[j]]


def _unrecognised(lesion: Followed) -> Iterator[tuple[Stored, np.ndarray]]:
    """A photo that was recognised in an earlier one of its own lesion is not looked for elsewhere."""
    known = {lesion.chosen[j].image for (_, j), step in lesion.timeline.steps.items() if step.same_lesion}
    known |= {photo.image for _, photo, step in lesion.extra_steps if step.same_lesion}
    return ((photo, signature) for photo, signature in lesion.signatures if photo.image not in known)


def _twice(image: str, own_copies: set[str]) -> str:
    if not own_copies:
        return f"{image} is also filed under another patient."
    return f"{' and '.join(sorted([image, *own_copies]))} are the same photo."


def _counts(store: StudyStore, image: str) -> bool:
    return bool((known := store.known(image)) and known.review != "excluded")
