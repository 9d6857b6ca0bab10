"""What the store holds of a photo."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from lesionkit.analysis.result import Result
from lesionkit.files.fields import to_json
from lesionkit.files.hashes import key_of
from lesionkit.photo.masks import mask_name


@dataclass(frozen=True)
class Visit:
    """Whose photo it is, of which lesion, and when. Unknown is empty; `date` is as in 2026-05-13.

    A lesion's id is unique within its patient. `columns` is the photo's row of the user's table.
    """

    patient_id: str = ""
    lesion_id: str = ""
    date: str = ""
    date_source: str = ""
    columns: dict[str, str] = field(default_factory=dict)


type Missing = dict[tuple[str, str], list[tuple[str, str]]]
"""By patient and lesion, the date and the name of each photo that the table has and the inputs lack."""


class Lesion(NamedTuple):
    patient_id: str
    lesion_id: str
    visits: int
    first_date: str | None
    last_date: str | None


class Queued(NamedTuple):
    image: str
    status: str
    outline_confidence: float | None
    review: str
    patient_id: str
    lesion_id: str


@dataclass(frozen=True)
class Stored:
    """One photo of a results folder. `result` is `original` until a person changes the outline or scale.

    `key` stands for all that `original` depends on, of which `options` are the batch's for this photo.
    `decided` is the time of the decision in force, and `given_mask` the name of the user's own mask.
    """

    folder: Path
    image: str
    source: Path
    stem: str
    digest: str
    key: str
    original: Result
    result: Result
    visit: Visit = field(default_factory=Visit)
    options: dict[str, Any] = field(default_factory=dict)
    given_mask: str = ""
    review: str = ""
    decided: str = ""

    @property
    def columns(self) -> dict[str, str]:
        return self.visit.columns

    @cached_property
    def basis(self) -> str:
        """It changes whenever `result` does."""
        return basis_of(self.key, self.original, self.result)

    @property
    def version(self) -> str:
        """It changes with every run or decision that changes what a person sees of this photo."""
        return key_of(self.basis, self.decided)

    @property
    def annotated(self) -> bool:
        """A photo of skin with no lesion is an annotation too: an empty one."""
        return self.review != "excluded" and self.result.status in ("ok", "no_lesion")

    @property
    def mask(self) -> str:
        """Relative to the folder. Empty where there is none."""
        return mask_of(self.stem) if has_mask(self.result, self.review) else ""

    @property
    def figure(self) -> Path | None:
        return figure_path(self.folder, self.stem) if self.result.size else None


def basis_of(key: str, original: Result, result: Result) -> str:
    if result is original:
        return key
    return key_of(key, result.outline and result.outline.points.tolist(), to_json(result.scale))


def has_mask(result: Result, review: str) -> bool:
    """A person's word that there is no lesion is a mask too: a black one."""
    return review != "excluded" and bool(result.outline or review)


def mask_of(stem: str) -> str:
    return f"masks/{mask_name(stem)}"


def figure_path(folder: Path, stem: str) -> Path:
    return folder / "figures" / f"{stem}.svg"
