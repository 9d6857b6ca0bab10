"""What is wrong with a data set, found before anything is trained or scored on it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations

from lesionkit.datasets.case import Case
from lesionkit.datasets.duplicates import Fingerprint, fingerprint, group_copies
from lesionkit.datasets.names import Problem, listed
from lesionkit.datasets.read import Dataset
from lesionkit.datasets.vocabulary import Label, agreed
from lesionkit.models.card import Card
from lesionkit.photo.masks import read_mask
from lesionkit.photo.read import PhotoError, read_photo

_LEAST_SHARE = 1e-4  # of a photo; ISIC 2017's smallest training lesion covers 30 times as much


@dataclass(frozen=True)
class Inspection:
    """What opening one case's files showed."""

    case: Case
    fingerprint: Fingerprint | None = None
    photo_error: str = ""
    mask_error: str = ""
    mask_share: float | None = None


def inspect(case: Case) -> Inspection:
    try:
        photo = read_photo(case.image)
    except PhotoError as error:
        return Inspection(case, photo_error=str(error))
    try:
        share = float(read_mask(case.mask, photo).mean()) if case.mask else None
    except PhotoError as error:
        return Inspection(case, fingerprint(photo), mask_error=str(error))
    return Inspection(case, fingerprint(photo), mask_share=share)


def blank_masks(shares: Iterable[tuple[Case, float | None]]) -> list[Problem]:
    """From the share of each photo that its true mask covers."""
    known = [(case.id, share) for case, share in shares if share is not None]
    return [
        *listed([name for name, share in known if share < _LEAST_SHARE], "Photos with an empty mask"),
        *listed(
            [name for name, share in known if share > 1 - _LEAST_SHARE], "Photos whose mask is all white"
        ),
    ]


def _sharing(cases: Iterable[Case], name: Callable[[Case], str | None]) -> dict[str, list[Case]]:
    groups = defaultdict(list)
    for case in cases:
        if shared := name(case):
            groups[shared].append(case)
    return groups


def _lesion(case: Case) -> str | None:
    """Many clinics number the lesions anew for each patient."""
    return case.lesion_id and "/".join(filter(None, (case.patient_id, case.lesion_id)))


def _conflicting(groups: Mapping[str, list[Case]]) -> list[str]:
    return [
        name
        for name, cases in groups.items()
        if agreed([Label(case.diagnosis, case.melanoma, case.malignant) for case in cases]) is None
    ]


def _across_splits(groups: Mapping[str, list[Case]], what: str) -> list[Problem]:
    across = defaultdict(list)
    for name, cases in groups.items():
        for pair in combinations(sorted({case.split for case in cases if case.split}), 2):
            across[pair].append(name)
    return [line for (a, b), names in across.items() for line in listed(names, f"{what} in both {a} and {b}")]


def check_dataset(
    dataset: Dataset, cards: Iterable[Card] = (), inspections: Iterable[Inspection] | None = None
) -> list[Problem]:
    """Every problem found. Pass `inspections`, `inspect` of each case, to run that part in parallel."""
    seen = list(map(inspect, dataset.cases) if inspections is None else inspections)
    readable = [one.case for one in seen if not one.photo_error]
    copies = {
        " = ".join(case.id for case in group): group
        for group in group_copies([one.case for one in seen], [one.fingerprint for one in seen])
    }
    masked = {case.split for case in dataset.cases if case.mask}
    labelled = {case.split for case in dataset.cases if case.melanoma is not None}
    problems = [
        *listed(
            [f"{one.case.id} ({one.photo_error})" for one in seen if one.photo_error], "Unreadable photos"
        ),
        *listed([f"{one.case.id} ({one.mask_error})" for one in seen if one.mask_error], "Unusable masks"),
        *blank_masks((one.case, one.mask_share) for one in seen),
        *dataset.problems,
        *listed([c.id for c in dataset.cases if c.split in masked and not c.mask], "Photos without a mask"),
        *listed(
            [c.id for c in dataset.cases if c.split in labelled and c.melanoma is None],
            "Photos not known to be melanoma or not",
        ),
        *listed(copies, "Near-duplicate photos"),
        *listed(_conflicting(copies), "Near-duplicates with conflicting diagnoses"),
        *listed(_conflicting(_sharing(dataset.cases, _lesion)), "Lesions with conflicting diagnoses"),
        *_across_splits(copies, "Near-duplicates"),
        *_across_splits(_sharing(dataset.cases, _lesion), "Lesions"),
        *_across_splits(_sharing(dataset.cases, lambda case: case.patient_id), "Patients"),
    ]
    trained = defaultdict(list)  # Several models often share their training images, so they share a line.
    for card in cards:
        found = (case for case in readable if case.key in card.trained_on)
        for split, cases in _sharing(found, lambda case: case.split or "-").items():
            trained[split, tuple(case.id for case in cases)].append(card.name)
    for (split, names), models in trained.items():
        where = "" if split == "-" else f" of the {split} split"
        problems += listed(names, f"Photos{where} that trained the model {', '.join(models)}")
    return problems


def contents(dataset: Dataset) -> dict[str, dict[str, int]]:
    """What was read, counted for each split."""
    parts = _sharing(dataset.cases, lambda case: case.split or "no split")
    return {
        split: {
            "photos": len(cases),
            "patients or lesions": len({case.group for case in cases}),
            "masks": sum(case.mask is not None for case in cases),
            "diagnoses": sum(case.labelled for case in cases),
            "melanomas": sum(case.melanoma is True for case in cases),
        }
        for split, cases in parts.items()
    }
