"""A JPEG stream, decoded at the scale that is asked for, and only if it is whole."""

import re
from collections.abc import Callable
from typing import Literal

import numpy as np
from PIL import Image
from PIL.ImageFile import ImageFile

from lesionkit.photo.decode import PhotoError, open_image
from lesionkit.photo.raster import Raster
from lesionkit.photo.srgb import from_ycbcr
from lesionkit.photo.whole import TRUNCATED

type Components = Literal["RGB", "YCbCr"]

_END = b"\xff\xd9"
_NOISE = bytes(range(1, 255))  # no marker can arise in it
_CLEARLY = 1.5


def decoded(image: ImageFile, components: Components | None) -> Image.Image:
    """`components` says what the stream holds, whatever its markers say."""
    if components:
        image.tile = [image.tile[0]._replace(args=("RGB", "RGB"))]  # as stored
    image.load()
    return Image.fromarray(from_ycbcr(np.asarray(image))) if components == "YCbCr" else image


def components_of(data: bytes, declared: Components) -> Components:
    """What a colour JPEG in a DICOM file holds. Writers get both the tag and the markers wrong.

    Red, green and blue rise and fall together, while Cb and Cr vary little.
    """
    image = open_image(data + _END)
    if len({tuple(layer[1:3]) for layer in image.layer}) > 1:  # type: ignore[attr-defined]
        return "YCbCr"  # Nobody subsamples green and blue.
    image.draft(None, (64, 64))
    planes = np.asarray(decoded(image, "RGB"), np.float32).reshape(-1, 3)
    alone, apart = planes[:, 1:].std(axis=0).sum(), (planes[:, 1:] - planes[:, :1]).std(axis=0).sum()
    return "RGB" if alone > _CLEARLY * apart else "YCbCr" if apart > _CLEARLY * alone else declared


def jpeg_raster(
    data: bytes,
    header: ImageFile,
    to_srgb: Callable[[Image.Image], Image.Image],
    orientation: int = 1,
    components: Components | None = None,
) -> Raster:
    """`header` is the stream as `open_image` gives it."""
    width, height = header.size
    unused, start = [header], header.fp.tell() if header.fp else 0
    if data.rfind(_END, start) < 0:
        if not _has_every_pixel(data, start, "progressive" in header.info):
            raise PhotoError(TRUNCATED)
        data, unused = data + _END, []

    def decode(reduction: int) -> Image.Image:
        image = unused.pop() if unused else open_image(data)
        image.draft(None, (width // reduction, height // reduction))
        image.decodermaxblock = len(data)  # one call, free of the GIL
        return decoded(image, components)

    reducible = min(width, height) >= 8
    raster = Raster((width, height), decode, to_srgb, orientation=orientation, reducible=reducible)
    if _ends_in_filler(raster.first, raster.first_reduction):
        raise PhotoError(TRUNCATED)
    return raster


def _has_every_pixel(data: bytes, start: int, progressive: bool) -> bool:
    """Of a stream without its end marker: if it is whole, nothing that follows can change the picture."""
    if progressive:
        # A component is finished by a scan that reaches coefficient 63 with no bit left to send.
        scans = re.findall(rb"(?s)\xff\xda\x00\x08\x01(.)..\x3f[\x00\x10]", data[start:])
        if len(set(scans)) < len(open_image(data).getbands()):
            return False
    return (
        open_image(data + _END).tobytes() == open_image(data.removesuffix(b"\xff") + _NOISE + _END).tobytes()
    )


def _ends_in_filler(image: Image.Image, reduction: int) -> bool:
    """Where a JPEG's data ends early, the decoder paints the rest mid-grey, up to the last corner.

    A grey letterbox is told apart by its twin at the opposite corner.
    """
    width, height = image.size
    run = min(width, 64 // reduction)
    first, last = (
        np.abs(np.asarray(image.crop(box), np.int16) - 127.5).max()
        for box in ((0, 0, 1, 1), (width - run, height - 1, width, height))
    )
    return bool(last < 1 and first > 4)
