"""The one way in for photos: for the command, the library, the server and training."""

import os
import re
from functools import partial

import cv2
import numpy as np
from PIL import ExifTags, Image

from lesionkit.errors import InputError
from lesionkit.photo.decode import PhotoError, check_size, file_bytes, format_of, naming_the_cause, open_image
from lesionkit.photo.jpeg import jpeg_raster
from lesionkit.photo.photo import Photo
from lesionkit.photo.raster import Raster
from lesionkit.photo.srgb import Colours, colours_of, resamplable, to_8_bits, to_srgb
from lesionkit.photo.whole import check_last_rows, without_padding

__all__ = ["PhotoError", "PhotoSource", "read_photo"]

PhotoSource = str | os.PathLike | bytes | bytearray | memoryview | Image.Image | np.ndarray | Photo
_FEW_LEVELS = 64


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
        return _dicom(data)


def _dicom(data: bytes) -> Photo:
    from lesionkit.photo.dicom import read_dicom

    dicom = read_dicom(data)
    if isinstance(dicom.picture, Image.Image):
        return Photo(_decoded(dicom.picture, dicom.colours), dicom.scale, dicom.stored_size)
    stream, components = dicom.picture
    header = open_image(stream)
    colours = partial(to_srgb, colours=dicom.colours or colours_of(header))
    return Photo(jpeg_raster(stream, header, colours, components=components), dicom.scale)


def _array_image(array: np.ndarray) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))) or not array.size:
        raise PhotoError(f"An array must be height × width × 3 (RGB), not of shape {array.shape}.")
    check_size((array.shape[1], array.shape[0]))
    return Image.fromarray(to_8_bits(array))


def _encoded(data: bytes) -> Raster:
    image = open_image(data)
    uncompressed = image.format in ("BMP", "TIFF") and image.info.get("compression") in (0, 3, "raw")
    if not uncompressed and (trimmed := without_padding(data)) is not data:
        data, image = trimmed, open_image(trimmed)
    if image.format in ("JPEG", "MPO"):
        return jpeg_raster(data, image, partial(to_srgb, colours=colours_of(image)), _orientation(image))
    deep = any(re.search("RGB[AX]?;16", str(tile.args)) for tile in image.tile)
    image.load()
    if uncompressed and data.endswith(bytes(image.width)):
        check_last_rows(np.asarray(image)[:: -1 if image.format == "BMP" else 1])  # BMP runs bottom to top.
    colours = colours_of(image, data)
    if deep and np.max(image.getextrema()[:3]) < _FEW_LEVELS:
        # Pillow keeps each channel's high byte, where a camera's 10 to 14 bits leave little.
        values = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
        if values is not None:
            return _decoded(_array_image(values[..., ::-1]), colours)
    return _decoded(image, colours)


def _decoded(image: Image.Image, colours: Colours = None) -> Raster:
    check_size(image.size)
    image.load()  # first, because the TIFF and HEIC decoders turn the picture themselves and clear the tag
    pixels = resamplable(image)
    convert = partial(to_srgb, colours=colours or colours_of(image))
    return Raster(pixels.size, lambda _: pixels, convert, orientation=_orientation(image))


def _orientation(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # damaged metadata does not damage the picture
        return 1
