"""Copies of one picture: the same id or bytes, or resized, recompressed, recoloured, mirrored or turned."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
from numpy.typing import NDArray

from lesionkit.datasets.case import Case
from lesionkit.photo.photo import Photo
from lesionkit.photo.read import PhotoError, read_photo

type Fingerprint = NDArray[np.float32]

_SIDE = 16
# On 3,249 training images of ISIC 2017 and of palms and soles, no two different lesions reached 0.6,
# and 95% of shrunken, recompressed or slightly cropped copies reached 0.89.
_SAME_PICTURE = 0.8
_WEIGHTS = np.hypot(*np.indices((_SIDE, _SIDE), np.float32))
_WEIGHTS[::2, ::2] = 0  # What is symmetric about the centre is mostly the dermatoscope's vignette.
_MIRROR = np.resize(np.array([1, -1], np.float32), _SIDE)  # A mirror changes the sign of the odd frequencies.
_BLOCK = 512


def fingerprint(photo: Photo) -> Fingerprint:
    """A unit vector of the cosine transform of the picture's middle; zero for a flat picture.

    Fine detail is weighted up and contrast evened out, because at a glance all lesions are one dark blob.
    """
    grey = cv2.cvtColor(
        photo.view((64, 64), photo.field.grown(-1 / 6)).pixels.astype(np.float32), cv2.COLOR_RGB2GRAY
    )
    detail = grey - cv2.GaussianBlur(grey, (0, 0), 2)
    detail = detail / np.sqrt(cv2.GaussianBlur(detail**2, (0, 0), 3) + 1)
    spectrum = cv2.dct(detail)[:_SIDE, :_SIDE] * _WEIGHTS
    return (spectrum / max(float(np.linalg.norm(spectrum)), 1.0)).astype(np.float32)


def _alike(prints: NDArray[np.float32]) -> Iterator[tuple[int, int]]:
    """The pairs that match in any of the eight orientations, a block at a time to bound the memory."""
    flat = prints.reshape(len(prints), -1)
    for start in range(0, len(prints), _BLOCK):
        block = prints[start : start + _BLOCK]
        for turned in (block, block.transpose(0, 2, 1)):
            for signs in (1, _MIRROR, _MIRROR[:, None], np.outer(_MIRROR, _MIRROR)):
                likeness = (turned * signs).reshape(len(block), -1) @ flat[start:].T
                for first, second in np.argwhere(likeness >= _SAME_PICTURE) + start:
                    yield int(first), int(second)


def group_copies(cases: Sequence[Case], prints: Sequence[Fingerprint | None]) -> list[list[Case]]:
    """The sets of two or more cases that show one picture. A case without a fingerprint is in none."""
    readable = [(case, found) for case, found in zip(cases, prints, strict=True) if found is not None]
    if not readable:
        return []
    first_with_key: dict[str, int] = {}
    parents = [first_with_key.setdefault(case.key, index) for index, (case, _) in enumerate(readable)]

    def root(index: int) -> int:
        while parents[index] != index:
            index = parents[index]
        return index

    for pair in _alike(np.array([found for _, found in readable])):
        lower, higher = sorted(map(root, pair))
        parents[higher] = lower
    groups = defaultdict(list)
    for index, (case, _) in enumerate(readable):
        groups[root(index)].append(case)
    return [group for group in groups.values() if len(group) > 1]


def _fingerprint_of(case: Case) -> Fingerprint | None:
    try:
        return fingerprint(read_photo(case.image))
    except PhotoError:
        return None


def drop_duplicates(cases: Sequence[Case]) -> list[Case]:
    """Keep one case of each picture: a test or validation copy before a training one, else the first."""
    cases = list(dict.fromkeys(cases))
    with ThreadPoolExecutor(cv2.getNumberOfCPUs()) as threads:
        prints = list(threads.map(_fingerprint_of, cases))
    dropped: set[Case] = set()
    for group in group_copies(cases, prints):
        group.sort(key=lambda case: (case.split != "test", case.split != "validation"))
        dropped.update(group[1:])
    return [case for case in cases if case not in dropped]
