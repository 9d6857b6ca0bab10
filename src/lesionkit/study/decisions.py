"""What a person decided about a photo. Each decision is appended, and holds all that is then in force."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from posixpath import basename
from typing import Literal

from lesionkit.files.fields import from_json, to_json
from lesionkit.photo.geometry import Size
from lesionkit.photo.outline import Outline
from lesionkit.photo.scale import Scale

FORMAT = 2
FOLDER = "corrections"
SUFFIX = ".decision.json"


@dataclass(frozen=True)
class Decision:
    """It is about the content with this `digest`, which had the name `image`.

    With a `verdict`, `outline` takes the place of the method's, and None says that there is no lesion.
    `warnings` are those about the photo that came with the outline. `origin` is the digest of the file that
    the decision was read from. `spared` are the other photos that had the same content, and stay as they are.
    """

    digest: str
    image: str = ""
    time: str = ""
    action: str = ""
    verdict: Literal["", "accepted", "corrected"] = ""
    excluded: bool = False
    size: Size | None = None
    outline: Outline | None = None
    scale: Scale | None = None
    warnings: tuple[str, ...] = ()
    origin: str = ""
    spared: tuple[str, ...] = ()

    @property
    def review(self) -> str:
        return "excluded" if self.excluded else self.verdict

    @property
    def file_name(self) -> str:
        return f"{self.time.replace(':', '')}-{self.digest}{SUFFIX}"

    def spares(self, image: str) -> bool:
        """Also once the copies' folder has moved, if their own names tell them apart."""
        return image in self._spared or basename(image) in self._spared_names

    @cached_property
    def _spared(self) -> frozenset[str]:
        return frozenset(self.spared)

    @cached_property
    def _spared_names(self) -> set[str]:
        return set(map(basename, self.spared)) - {basename(self.image)}

    def to_json(self) -> str:
        points = self.outline and self.outline.points.tolist()
        plain = to_json(replace(self, outline=None, spared=()))
        return json.dumps({"format": FORMAT, **plain, "outline": points, "spared": self.spared})

    @classmethod
    def from_json(cls, text: str | bytes) -> Decision:
        values = json.loads(text)
        if values["format"] > FORMAT:
            raise ValueError("it needs a newer lesionkit")
        outline = values["outline"] and Outline(values["outline"], values["size"])
        return from_json(cls, values | {"outline": outline})
