"""A clinic's own labelled photos, and those of them that look most like a new lesion."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.analysis.result import Result
from lesionkit.datasets.case import Case
from lesionkit.datasets.hints import NO_HINTS, Hints
from lesionkit.datasets.names import listed
from lesionkit.datasets.read import read_analysed
from lesionkit.diagnose.diagnosis import NAMES
from lesionkit.diagnose.neighbours import Index
from lesionkit.errors import InputError
from lesionkit.study.folder import ResultsFolder

_MOST_CHECKED = 2000


@dataclass(frozen=True)
class Neighbour:
    """`similarity` is a cosine, at most 1."""

    image: str
    patient_id: str
    diagnosis: str
    malignant: bool | None
    similarity: float


class Archive:
    """A folder from `analyze --table -o`, whose table gives diagnoses and patients.

    `analyzer` is the one that made it: only its results can be compared with these photos.
    """

    def __init__(self, folder: str | os.PathLike[str], hints: Hints = NO_HINTS) -> None:
        self.folder = ResultsFolder(folder)
        self.analyzer = Analyzer.from_record(self.folder.record)
        if self.analyzer.record()["models"] != self.folder.record["models"]:
            raise InputError(f"{folder} was made with other models. Run `lesionkit analyze` into it again.")
        then = Hints(**self.folder.record["options"].get("hints") or {})
        hints = Hints(
            then.columns | hints.columns, then.words | hints.words, hints.dates or then.dates, shared=True
        )
        dataset = read_analysed(self.folder, hints)
        found = {one.image: (one.result.embedding, one.result.photo_kind) for one in self.folder.annotated()}
        self.notes, cases = dataset.notes, dataset.cases
        for lack, has in (
            ("a diagnosis", lambda case: case.labelled),
            ("a patient_id", lambda case: case.patient_id),
            (
                "an embedding, which comes with the probabilities",
                lambda case: found[case.name][0] is not None,
            ),
        ):
            self.notes += listed(
                [case.name for case in cases if not has(case)], f"Left out for lack of {lack}"
            )
            if not (cases := list(filter(has, cases))):
                raise InputError(" ".join([f"No photo of the archive {folder} has {lack}.", *dataset.notes]))
        self._cases, self._kinds = cases, np.array([found[case.name][1] or "" for case in cases])
        patients = [_spelled(case.patient_id or "") for case in cases]
        self._index = Index(np.array([found[case.name][0] for case in cases]), np.array(patients))

    def photos_of(self, patient_id: str) -> int:
        return int((self._index.patients == _spelled(patient_id)).sum())

    def similar(self, result: Result, patient_id: str, count: int = 5) -> list[Neighbour]:
        """The nearest photos of the same kind, one a patient, and none of this patient's.

        A photo whose probabilities are withheld has none.
        """
        if not _spelled(patient_id):
            raise InputError("Similar cases need the patient's id, so that their own photos are left out.")
        if result.embedding is None:
            return []
        among = self._kinds == (result.photo_kind or "")
        return [
            Neighbour(case.name, case.patient_id or "", _named(case), case.malignant, similarity)
            for place, similarity in self._index.nearest(result.embedding, _spelled(patient_id), among, count)
            for case in [self._cases[place]]
        ]

    def agreement(self, count: int = 5) -> list[str]:
        """How often the neighbours of the archive's own photos have their diagnosis, in sentences."""
        places = np.random.default_rng(0).permutation(len(self._cases))[:_MOST_CHECKED]
        pairs = [
            (self._cases[place], [self._cases[other] for other, _ in near])
            for place in places.tolist()
            if (near := self._index.nearest_to_own(place, self._kinds == self._kinds[place], count))
        ]
        melanomas = [near for case, near in pairs if case.melanoma]
        nearest = _share(_named(case) == _named(near[0]) for case, near in pairs)
        lines = [f"Within this archive, the nearest case has the right diagnosis for {nearest} photos."]
        if melanomas:
            first = _share(bool(near[0].melanoma) for near in melanomas)
            none = _share(not any(case.melanoma for case in near) for near in melanomas)
            lines.append(
                f"It is a melanoma for {first} melanomas, and none of the nearest {count} is for {none}."
            )
        return [*lines * bool(pairs), "Benign neighbours do not exclude cancer."]


def _spelled(patient_id: str) -> str:
    """Alike for `P-007` and `p7`: better to leave out a stranger than to show the same patient."""
    return "".join(
        re.sub(r"(?<!\d)0+(?=\d)", "", word) for word in re.findall(r"[^\W_]+", patient_id.casefold())
    )


def _named(case: Case) -> str:
    if case.diagnosis:
        return NAMES[case.diagnosis]
    return {True: "malignant", False: "benign", None: "not melanoma"}[case.malignant]


def _share(answers: Iterable[bool]) -> str:
    found = list(answers)
    return f"{sum(found) / max(len(found), 1):.0%} of {len(found):,}"
