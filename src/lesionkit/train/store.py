"""Photos decoded once, at the size a task trains at, and kept on disk so that memory stays flat."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lesionkit.batch.stream import map_in_order
from lesionkit.datasets.case import Case
from lesionkit.errors import InputError
from lesionkit.files.atomic import atomic_file
from lesionkit.files.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class Sample:
    """An RGB picture and its mask, both as bytes. The mask is black where a task has none."""

    pixels: np.ndarray
    mask: np.ndarray


class Store:
    """The prepared sample of each case, in the cases' order."""

    def __init__(self, cases: Sequence[Case], path: Path, shapes: np.ndarray) -> None:
        self.cases = cases
        self._path = path
        self._shapes = shapes
        self._offsets = np.concatenate([[0], np.cumsum(4 * shapes.prod(axis=1))])

    def __len__(self) -> int:
        return len(self.cases)

    def __getitem__(self, index: int) -> Sample:
        (height, width), (start, end) = self._shapes[index], self._offsets[index : index + 2]
        data = np.fromfile(self._path, np.uint8, end - start, offset=start)
        split = 3 * height * width
        return Sample(data[:split].reshape(height, width, 3), data[split:].reshape(height, width))

    def __iter__(self) -> Iterator[Sample]:
        return (self[index] for index in range(len(self)))


def fingerprint(cases: Sequence[Case], *settings: object) -> str:
    """Changes whenever a name, a label, a file's length or a setting does."""
    facts = [
        (case.id, case.diagnosis, case.melanoma, [p.stat().st_size for p in (case.image, case.mask) if p])
        for case in cases
    ]
    return hashlib.sha256(json.dumps([facts, settings], default=str).encode()).hexdigest()[:16]


def build_store(
    cases: Sequence[Case], prepare: Callable[[Case], Sample], path: Path, progress: Progress = silent
) -> Store:
    """Prepare every case into `path`, unless an earlier run finished doing so."""

    def prepared(case: Case) -> Sample:
        try:
            return prepare(case)
        except InputError as error:
            raise InputError(f"{case.image}: {error} `lesionkit check` lists all such files.") from error

    index = path.with_suffix(".npy")
    if not (index.exists() and path.exists()):
        shapes = []
        with atomic_file(path, "wb") as file:
            for sample in progress(map_in_order(prepared, cases), len(cases), "Reading photos"):
                file.write(sample.pixels.tobytes() + sample.mask.tobytes())
                shapes.append(sample.mask.shape)
        with atomic_file(index, "wb") as file:
            np.save(file, np.array(shapes, np.int64))
    return Store(cases, path, np.load(index))
