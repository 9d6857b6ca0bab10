"""What a person decided about a photo, in plain files that no run writes over."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from lesionkit.errors import InputError
from lesionkit.files.atomic import write_atomically
from lesionkit.photo.geometry import Size
from lesionkit.photo.masks import mask_name, mask_png, read_mask
from lesionkit.photo.outline import Outline
from lesionkit.photo.scale import Scale
from lesionkit.study.mask_files import note_of, remove
from lesionkit.study.names import fitting

FORMAT = 1
FOLDER = "corrections"


@dataclass(frozen=True)
class Correction:
    """It holds only for the photo with this `digest`. With no outline, it says that there is no lesion."""

    digest: str
    size: Size | None
    outline: Outline | None
    drawn: bool = False
    excluded: bool = False
    scale: Scale | None = None
    adopted: str = ""  # the digest of the edited file in masks/ that this was last taken from

    @property
    def review(self) -> str:
        return "excluded" if self.excluded else "corrected" if self.drawn else "accepted"

    def to_json(self) -> str:
        points = self.outline and self.outline.points.tolist()
        return json.dumps({"format": FORMAT, **asdict(self), "outline": points})


def corrected_mask(image: str) -> str:
    """Relative to the results folder. By the photo's whole name, which no later photo can change."""
    return f"{FOLDER}/{mask_name(fitting(image))}"


def _record_path(folder: Path, image: str) -> Path:
    return folder / FOLDER / f"{fitting(image)}.json"


def load_correction(folder: Path, image: str) -> Correction | None:
    path, mask = _record_path(folder, image), folder / corrected_mask(image)
    if not path.exists():
        return None
    try:
        values = json.loads(path.read_bytes())
        if values.pop("format") > FORMAT:
            raise ValueError("it needs a newer lesionkit")
        size = values["size"] = values["size"] and tuple(values["size"])
        values["outline"] = values["outline"] and Outline(values["outline"], size)
        values["scale"] = values["scale"] and Scale(**values["scale"])
        correction = Correction(**values)
        if note_of(mask) is None:  # edited since, in another program
            return replace(correction, outline=Outline.from_mask(read_mask(mask, size)), drawn=True)
        return correction
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"The correction {path} cannot be read: {error}") from error


def save_correction(folder: Path, image: str, correction: Correction | None) -> None:
    """None takes a correction back."""
    path, mask = _record_path(folder, image), folder / corrected_mask(image)
    if correction is None:
        remove(path)
        remove(mask)
        return
    if correction.size:
        write_atomically(mask, mask_png(correction.outline, correction.size), durable=True)
    write_atomically(path, correction.to_json(), durable=True)
