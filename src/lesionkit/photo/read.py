"""The one way in for photos: for the command, the library, the server and training."""

import os
from functools import partial

import cv2
import numpy as np
from PIL import ExifTags, Image
from PIL.ImageFile import ImageFile

from lesionkit.errors import InputError
from lesionkit.photo.decode import PhotoError, check_size, file_bytes, format_of, naming_the_cause, open_image
from lesionkit.photo.photo import Photo
from lesionkit.photo.raster import Raster
from lesionkit.photo.srgb import resamplable, to_8_bits, to_srgb

__all__ = ["PhotoError", "PhotoSource", "read_photo"]

PhotoSource = str | os.PathLike | bytes | bytearray | memoryview | Image.Image | np.ndarray | Photo
_FEW_LEVELS = 16
_END_OF_JPEG = b"\xff\xd9"
_TRUNCATED = "The file is truncated or damaged: part of the picture is missing."


def read_photo(source: PhotoSource) -> Photo:
    """Raises `PhotoError` unless the whole picture decodes."""
    if isinstance(source, Photo):
        return source
    if not isinstance(source, PhotoSource):
        raise InputError(f"A photo is a path, bytes, a PIL image or an array, not {type(source).__name__}.")
    with naming_the_cause():
        if isinstance(source, np.ndarray):
            return Photo(_decoded(_array_image(source)))
        if isinstance(source, Image.Image):
            return Photo(_decoded(source))
        data = file_bytes(source)
        if format_of(data[:132]) != "DICOM":
            return Photo(_encoded(data))
        from lesionkit.photo.dicom import read_dicom

        dicom = read_dicom(data)
        if isinstance(dicom.picture, bytes):
            return Photo(_jpeg(dicom.picture, open_image(dicom.picture), dicom.profile, 1), dicom.scale)
        return Photo(_decoded(dicom.picture, dicom.profile), dicom.scale)


def _array_image(array: np.ndarray) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))) or not array.size:
        raise PhotoError(f"An array must be height × width × 3 (RGB), not of shape {array.shape}.")
    check_size((array.shape[1], array.shape[0]))
    return Image.fromarray(to_8_bits(array))


def _encoded(data: bytes) -> Raster:
    image = open_image(data)
    if image.format in ("JPEG", "MPO"):
        return _jpeg(data, image, image.info.get("icc_profile"), _orientation(image))
    deep = any("RGB;16" in str(tile.args) for tile in image.tile)
    if deep and np.max(image.getextrema()) < _FEW_LEVELS:
        # Pillow keeps each channel's high byte, where a camera's 10 or 12 bits leave next to nothing.
        values = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
        if values is not None:
            return _decoded(_array_image(values[..., ::-1]), image.info.get("icc_profile"))
    return _decoded(image)


def _decoded(image: Image.Image, profile: bytes | None = None) -> Raster:
    check_size(image.size)
    image.load()  # first, because the TIFF and HEIC decoders turn the picture themselves and clear the tag
    pixels = resamplable(image)
    colours = partial(to_srgb, profile=profile or image.info.get("icc_profile"))
    return Raster(pixels.size, lambda _: pixels, colours, orientation=_orientation(image))


def _jpeg(data: bytes, header: ImageFile, profile: bytes | None, orientation: int) -> Raster:
    width, height = header.size
    # A copy that stopped early may be padded with zeros, which decode without complaint.
    if data.rfind(_END_OF_JPEG, header.fp.tell() if header.fp else 0) < 0:
        raise PhotoError(_TRUNCATED)
    unused = [header]

    def decode(reduction: int) -> Image.Image:
        image = unused.pop() if unused else open_image(data)
        image.draft(None, (width // reduction, height // reduction))
        image.decodermaxblock = len(data)  # one call, free of the GIL
        image.load()
        return image

    colours = partial(to_srgb, profile=profile)
    reducible = min(width, height) >= 8
    raster = Raster((width, height), decode, colours, orientation=orientation, reducible=reducible)
    if _ends_in_filler(raster.first, raster.first_reduction):
        raise PhotoError(_TRUNCATED)
    return raster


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


def _orientation(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # damaged metadata does not damage the picture
        return 1
