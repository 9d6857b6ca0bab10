"""The one way in for photos: for the command, the library, the server and training."""

import os
from functools import partial

import numpy as np
from PIL import ExifTags, Image

from lesionkit.photo.decode import PhotoError, check_size, file_bytes, format_of, naming_the_cause, open_image
from lesionkit.photo.photo import Photo
from lesionkit.photo.raster import Raster
from lesionkit.photo.srgb import resamplable, to_8_bits, to_srgb

__all__ = ["PhotoError", "PhotoSource", "read_photo"]

PhotoSource = str | os.PathLike | bytes | bytearray | memoryview | Image.Image | np.ndarray | Photo


def read_photo(source: PhotoSource) -> Photo:
    """Raises `PhotoError` unless the whole picture decodes."""
    if isinstance(source, Photo):
        return source
    if not isinstance(source, PhotoSource):
        raise PhotoError(f"A photo is a path, bytes, a PIL image or an array, not {type(source).__name__}.")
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
        return _jpeg(data, image, image.info.get("icc_profile"), orientation_of(image))
    return _decoded(image)


def _decoded(image: Image.Image, profile: bytes | None = None) -> Raster:
    check_size(image.size)
    image.load()  # first, because the TIFF and HEIC decoders turn the picture themselves and clear the tag
    pixels = resamplable(image)
    colours = partial(to_srgb, profile=profile or image.info.get("icc_profile"))
    return Raster(pixels.size, lambda _: pixels, colours, orientation=orientation_of(image))


def _jpeg(data: bytes, header: Image.Image, profile: bytes | None, orientation: int) -> Raster:
    width, height = header.size
    unused = [header]

    def decode(reduction: int) -> Image.Image:
        image = unused.pop() if unused else open_image(data)
        image.draft(None, (width // reduction, height // reduction))
        image.decodermaxblock = len(data)  # type: ignore[attr-defined]  # one call, free of the GIL
        image.load()
        return image

    colours = partial(to_srgb, profile=profile)
    return Raster(
        (width, height), decode, colours, orientation=orientation, reducible=min(width, height) >= 8
    )


def orientation_of(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # damaged metadata does not damage the picture
        return 1
