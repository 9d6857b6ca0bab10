"""Masks in and out, and the names that pair them with photos."""

import os
import re
import struct
import zlib
from pathlib import PurePath

import numpy as np
from PIL import Image, ImageOps

from lesionkit.photo.decode import PhotoError, file_bytes, naming_the_cause, open_image
from lesionkit.photo.geometry import Mask, Size
from lesionkit.photo.outline import Outline

MASK_SUFFIX = "_segmentation.png"
_MASK_ENDING = re.compile(r"(?<=.)[_-](segmentation|mask|lesion)$", re.IGNORECASE)
_HEADER_BYTES = 33  # PNG's own signature and its first chunk
_JPEG_NOISE = 16  # the brightest level that compression leaves in an empty mask

type MaskSource = str | os.PathLike[str] | bytes | Image.Image | np.ndarray


def mask_name(stem: str) -> str:
    return stem + MASK_SUFFIX


def has_mask_name(path: PurePath) -> bool:
    return _MASK_ENDING.search(path.stem) is not None


def mask_id(path: PurePath) -> str:
    """The stem of the photo that a mask of this name belongs to."""
    return _MASK_ENDING.sub("", path.stem)


def looks_like_mask(source: str | os.PathLike[str]) -> bool:
    """Whether nearly all of a picture is black or one bright colour, as no photo of skin is."""
    try:
        with naming_the_cause():
            image = open_image(file_bytes(source))
            if image.mode == "1":
                return True
            image.draft(None, (64, 64))
            levels = _levels(image.resize((64, 64), Image.Resampling.NEAREST)) / 1.0
    except PhotoError:
        return False
    return bool(np.mean((levels <= 0.05 * levels.max()) | (levels >= 0.97 * levels.max())) > 0.9)


def read_mask(source: MaskSource, size: Size | None = None) -> Mask:
    """True where the mask is nearer its brightest value than its ground. `size` is that of its photo."""
    with naming_the_cause():
        if isinstance(source, np.ndarray):
            levels = source if source.ndim == 2 else source[..., :3].max(axis=2)
        else:
            levels = _levels(source if isinstance(source, Image.Image) else open_image(file_bytes(source)))
        mask = levels if levels.dtype == bool else levels > levels.max() / 2
    if size is not None and mask.shape[::-1] != tuple(size):
        raise PhotoError(
            f"The mask has {mask.shape[1]} × {mask.shape[0]} pixels, but its photo has {size[0]} × {size[1]}."
        )
    return mask


def _levels(image: Image.Image) -> np.ndarray:
    lossy = image.format == "JPEG"
    image = ImageOps.exif_transpose(image)
    if image.mode == "1":
        return np.asarray(image.convert("L"))  # Pillow's own booleans are bytes of 255, which OpenCV keeps
    if len(image.getbands()) == 1 and image.mode != "P":
        levels = np.asarray(image)
    else:
        pixels = np.asarray(image.convert("RGBA"))
        levels = np.maximum(np.maximum(pixels[..., 0], pixels[..., 1]), pixels[..., 2])
        alpha = pixels[..., 3]
        if alpha.min() < alpha.max():  # painted on a clear layer, in any colour
            painted = alpha > alpha.max() / 2
            shown = levels[painted]
            levels = alpha if shown.min() >= shown.max() / 2 else levels * painted
    return np.zeros_like(levels) if lossy and 1 < levels.max() <= _JPEG_NOISE else levels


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
    return b"tEXtSoftware\0lesionkit mask 1 %08x " % zlib.crc32(picture)


def _chunk(content: bytes) -> bytes:
    return struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))
