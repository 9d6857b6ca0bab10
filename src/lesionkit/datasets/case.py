"""One photo of a data set, with whatever truth is known about it."""

import hashlib
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

Split = Literal["train", "validation", "test"]
Kind = Literal["dermoscopic", "camera"]

_ISIC_ID = re.compile(r"(ISIC_\d{7})(?:_downsampled)?", re.IGNORECASE)


def public_id(name: str) -> str | None:
    """The ISIC id that a file's stem stands for, spelled the same in every edition."""
    match = _ISIC_ID.fullmatch(name)
    return match[1].upper() if match else None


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
        return self.patient_id or self.lesion_id or public_id(self.id) or self.id

    @property
    def labelled(self) -> bool:
        """Whether anything is known of the diagnosis."""
        return self.melanoma is not None or self.malignant is not None

    @property
    def presumed_benign(self) -> bool:
        """Benign, or not melanoma in a table that says no more."""
        return self.melanoma is False and not self.malignant
