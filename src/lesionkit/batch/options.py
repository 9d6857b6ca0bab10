"""What a batch is told about its photos, beyond the method."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lesionkit.datasets.hints import Hints
from lesionkit.errors import InputError
from lesionkit.measure.stolz import check_structures
from lesionkit.methods.aim import checked_aim
from lesionkit.models.card import PhotoKind
from lesionkit.photo.geometry import Box
from lesionkit.photo.photo import Photo
from lesionkit.photo.read import PhotoError, read_photo
from lesionkit.photo.scale import Scale

_FOR_THE_BATCH = ("camera", "table", "hints", "masks")


@dataclass(frozen=True)
class Options:
    """`camera` is the focal length, the distance from lens to skin and the sensor's long side, in mm.

    `point`, `box` and `structures` describe one lesion, so they are for a batch of one photo.
    """

    scale: Scale | None = None
    camera: tuple[float, float, float] | None = None
    table: str | Path | None = None
    masks: str | Path | None = None
    point: tuple[float, float] | None = None
    box: Box | None = None
    structures: int | None = None
    read_ruler: bool = True
    hints: Hints | None = None
    kind: PhotoKind | None = None

    def __post_init__(self) -> None:
        if self.scale and self.camera:
            raise InputError("Give one source of scale, not both a scale and the camera's geometry.")
        if sum(choice is not None for choice in (self.point, self.box, self.masks)) > 1:
            raise InputError("Choose the lesion in one way: by a point, by a box or by masks.")
        if self.hints and not self.table:
            raise InputError("--column, --word and --dates describe a table: add --table FILE.")
        if self.camera:
            Scale.from_camera(*self.camera, width_px=1)
        check_structures(self.structures)

    def check(self, photos: Collection[str]) -> None:
        """Refuse what does not fit these files."""
        for name in ("point", "box", "structures"):
            if getattr(self, name) is not None and len(photos) > 1:
                raise InputError(f"--{name} describes one lesion, but there are {len(photos):,} photos.")
        if self.point or self.box:
            with suppress(PhotoError):  # that is the photo's fault, and gets its row
                checked_aim(read_photo(*photos), self.point, self.box and Box(*self.box))

    def for_photo(self, **own: Any) -> Options:
        """All that decides one photo's result. `own` is from its row of the table, and wins unless None."""
        given = {name: value for name, value in own.items() if value is not None}
        return replace(
            self,
            table=None,
            hints=None,
            masks=None,
            camera=None if "scale" in given else self.camera,
            **given,
        )

    def arguments(self, photo: Photo) -> dict[str, Any]:
        """For `Analyzer.analyze`, which takes each option of a photo under its name."""
        arguments = {name: value for name, value in vars(self).items() if name not in _FOR_THE_BATCH}
        return arguments | (
            {"scale": Scale.from_camera(*self.camera, max(photo.size))} if self.camera else {}
        )
