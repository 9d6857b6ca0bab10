"""What a batch is told about its photos, beyond the method."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lesionkit.errors import InputError
from lesionkit.measure.stolz import check_structures
from lesionkit.methods.aim import checked_aim
from lesionkit.photo.geometry import Box
from lesionkit.photo.photo import Photo
from lesionkit.photo.read import PhotoError, read_photo
from lesionkit.photo.scale import Scale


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

    def __post_init__(self) -> None:
        if self.scale and self.camera:
            raise InputError("Give one source of scale, not both a scale and the camera's geometry.")
        if sum(choice is not None for choice in (self.point, self.box, self.masks)) > 1:
            raise InputError("Choose the lesion in one way: by a point, by a box or by masks.")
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

    def scale_of(self, photo: Photo) -> Scale | None:
        return Scale.from_camera(*self.camera, max(photo.size)) if self.camera else self.scale
