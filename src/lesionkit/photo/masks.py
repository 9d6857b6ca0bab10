"""Masks in and out, and the names that pair them with photos."""

import os
import re
import struct
import zlib
from pathlib import Path, PurePath

import numpy as np
from PIL import Image, ImageOps

from lesionkit.photo.decode import PhotoError, file_bytes, naming_the_cause, open_image
from lesionkit.photo.geometry import Mask, Size
from lesionkit.photo.mask_fit import laid_on, lesion_side
from lesionkit.photo.mask_pixels import brighter_part, is_flat_and_not_skin, values_of
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import Photo

MASK_SUFFIX = "_segmentation.png"
_MASK_ENDING = re.compile(
    r"(?<=.)[-_. ](segmentation|seg|mask|lesion|gt|label)$|^mask[-_ ](?=.)", re.IGNORECASE
)
_SOFTWARE = b"tEXtSoftware\0lesionkit mask 1 "
_HEADER_BYTES = 33  # PNG's own signature and its first chunk

type MaskSource = str | os.PathLike[str] | bytes | Image.Image | np.ndarray


def mask_name(stem: str) -> str:
    return stem + MASK_SUFFIX


def has_mask_name(path: PurePath) -> bool:
    return _MASK_ENDING.search(path.stem) is not None


def mask_id(path: PurePath) -> str:
    """The stem of the photo that a mask of this name belongs to."""
    return _MASK_ENDING.sub("", path.stem)


def looks_like_mask(source: str | os.PathLike[str]) -> bool:
    try:
        with naming_the_cause():
            image = open_image(file_bytes(source))
            if image.mode == "1":
                return True
            image.draft(None, (256, 256))
            return is_flat_and_not_skin(image.resize((64, 64), Image.Resampling.NEAREST))
    except PhotoError:
        return False


def is_own_mask(path: Path) -> bool:
    """Whether lesionkit drew it, and nobody has edited it since."""
    try:
        with path.open("rb") as file:
            return _SOFTWARE in file.read(128) and mask_note(path.read_bytes()) is not None
    except OSError:
        return False


def read_mask(source: MaskSource, photo: Photo | Size | None = None, *, as_is: bool = False) -> Mask:
    """True on the lesion. Given its photo, the mask is turned to lie on it; given a size, it must have that.

    A dark lesion on a light ground is read as one, and a mask of specks is refused, unless it is taken
    `as_is`, as a prediction must be.
    """
    with naming_the_cause():
        if isinstance(source, np.ndarray):
            mask, as_is = (
                brighter_part(source if source.ndim == 2 else source[..., :3]),
                as_is or source.dtype == bool,
            )
        else:
            if not isinstance(source, Image.Image):
                content = file_bytes(source)
                source, as_is = open_image(content), as_is or mask_note(content) is not None
            source.load()
            mask = brighter_part(values_of(ImageOps.exif_transpose(source)), source.format == "JPEG")
        mask = mask if as_is else lesion_side(mask, photo if isinstance(photo, Photo) else None)
        if isinstance(photo, Photo):
            mask, photo = mask if as_is else laid_on(mask, photo), photo.size
    if photo is not None and mask.shape[::-1] != tuple(photo):
        height, width = mask.shape
        raise PhotoError(
            f"The mask has {width} × {height} pixels, but its photo has {photo[0]} × {photo[1]}."
        )
    return mask


def mask_png(outline: Outline | None, size: Size, note: str = "") -> bytes:
    """A 1-bit PNG, signed with `note`. An encoder would first need the mask with a byte a pixel."""
    width, height = size
    rows = np.zeros((height, 1 + (width + 7) // 8), np.uint8)  # each starts with its filter: none
    if outline is not None:
        rows[:, 1:] = outline.bits()
    deflate = zlib.compressobj(1, strategy=zlib.Z_RLE)
    picture = _chunk(b"IDAT" + deflate.compress(rows.data) + deflate.flush()) + _chunk(b"IEND")
    header = _chunk(b"IHDR" + struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + _chunk(_signature(picture) + note.encode("ascii")) + picture


def mask_note(png: bytes) -> str | None:
    """The note of a mask exactly as `mask_png` wrote it; None for anyone else's, and for an edited one."""
    start = _HEADER_BYTES + 4
    end = start + 4 + int.from_bytes(png[_HEADER_BYTES:start])
    signature = _signature(png[end + 4 :])
    return png[start + len(signature) : end].decode("latin-1") if png.startswith(signature, start) else None


def _signature(picture: bytes) -> bytes:
    """It holds the picture's checksum, because editors keep a file's text."""
    return _SOFTWARE + b"%08x " % zlib.crc32(picture)


def _chunk(content: bytes) -> bytes:
    return struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))
