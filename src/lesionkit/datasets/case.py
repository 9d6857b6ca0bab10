"""One photo of a data set, with whatever truth is known about it."""

import datetime
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from lesionkit.diagnose.diagnosis import DIAGNOSES, MALIGNANT

Split = Literal["train", "validation", "test"]
Kind = Literal["dermoscopic", "camera"]

_ISIC_ID = re.compile(r"ISIC[_-](\d{7})(?!\d)", re.IGNORECASE)
_ROBOFLOW_ENDING = re.compile(r"([_-](jpe?g|png|bmp|tiff?|webp))?\.rf\.\w+$", re.IGNORECASE)


def public_id(name: str) -> str | None:
    """The ISIC id within a file's stem, which other editions, exports and copies add to."""
    match = _ISIC_ID.search(name)
    return f"ISIC_{match[1]}" if match else None


def original_stem(stem: str) -> str:
    """The stem of the picture that a file is a copy of. Roboflow makes x.jpg into x_jpg.rf.<hash>.jpg."""
    return public_id(stem) or _ROBOFLOW_ENDING.sub("", stem)


def content_hash(path: Path) -> str:
    with path.open("rb") as file:
        return "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class Case:
    """A photo and its truth. Whatever the data set does not say is None."""

    id: str
    image: Path
    mask: Path | None = None
    diagnosis: str | None = None
    melanoma: bool | None = None
    malignant: bool | None = None
    split: Split | None = None
    patient_id: str | None = None
    lesion_id: str | None = None
    mm_per_pixel: float | None = None
    columns: dict[str, str] = field(default_factory=dict, hash=False)
    folder: str = ""
    kind: Kind | None = None
    skin_tone: str | None = None
    date: datetime.date | None = None

    @property
    def name(self) -> str:
        """The photo's path within its data set. `id` is only its stem, unless another photo has that too."""
        return f"{self.folder}/{self.image.name}" if self.folder else self.image.name

    @cached_property
    def key(self) -> str:
        """What a model's card lists. A clinic's file names may name patients, so those are hashed."""
        return public_id(self.image.stem) or content_hash(self.image)

    @property
    def group(self) -> str:
        """The cases that must stay on one side of a split, and are resampled together."""
        original = original_stem(self.image.stem)
        return (
            self.patient_id
            or self.lesion_id
            or public_id(original)
            or (original if original != self.image.stem else self.id)
        )

    @property
    def labelled(self) -> bool:
        """Whether anything is known of the diagnosis."""
        return self.melanoma is not None or self.malignant is not None

    @property
    def presumed_benign(self) -> bool:
        """Benign, or not melanoma in a table that says no more."""
        return self.melanoma is False and not self.malignant

    def possible(self, classes: Sequence[str] = DIAGNOSES) -> np.ndarray:
        """Which of a model's classes the label allows: one, or several for a label such as "benign"."""
        if name := self.diagnosis:
            return np.equal(classes, "akiec" if name == "scc" and name not in classes else name)
        return np.array(
            [
                self.melanoma in (None, one == "mel") and self.malignant in (None, one in MALIGNANT)
                for one in classes
            ]
        )
