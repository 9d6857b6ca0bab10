"""Any of Pillow's modes, depths and colour profiles to 8-bit sRGB."""

import io
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PIL import Image

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

_SENSOR_DEPTHS = (8, 10, 12, 14, 16, 32)
_PROFILE_SPACES = {"RGB": b"RGB ", "L": b"GRAY", "CMYK": b"CMYK"}


def to_8_bits(values: NDArray) -> NDArray[np.uint8]:
    """Scaled by the smallest usual depth that holds them: cameras keep 12 bits in a file of 16."""
    if values.dtype == np.uint8:
        return values
    top = float(values.max())
    if not np.isfinite(top):
        raise ValueError("some of its values are not finite")
    if values.dtype.kind in "fb" and top < 2:
        white = 1.0
    else:
        white = next((2.0**bits - 1 for bits in _SENSOR_DEPTHS if top < 2**bits), top)
    result = np.empty(values.shape, np.uint8)
    for row in range(0, len(values), 256):  # in strips, since floats of a whole photo take too much memory
        result[row : row + 256] = np.rint(values[row : row + 256] * np.float32(255 / white)).clip(0, 255)
    return result


def resamplable(image: Image.Image) -> Image.Image:
    """In a mode whose pixels can be averaged: L, RGB, CMYK, or RGBa if any pixel is transparent."""
    if image.mode.startswith(("I", "F")):
        return Image.fromarray(to_8_bits(np.asarray(image)))
    if image.has_transparency_data:
        image = image if image.mode == "RGBA" else image.convert("RGBA")
        least, most = image.getchannel("A").getextrema()
        if most == 0:
            raise ValueError("every pixel is transparent")
        if least != 255:
            return image.convert("RGBa")
    return image if image.mode in _PROFILE_SPACES else image.convert("RGB")


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """A `resamplable` image as RGB, or as RGBA if it has transparency."""
    if image.mode == "RGBa":
        image = image.convert("RGBA")
        colour = to_srgb(image.convert("RGB"), profile)
        colour.putalpha(image.getchannel("A"))
        return colour
    if profile and (transform := _transform(profile, image.mode)):
        return transform.apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCmsTransform | None:
    """None for sRGB itself, and for a profile that is broken or for other channels, as in any viewer."""
    if profile[16:20] != _PROFILE_SPACES[mode]:
        return None
    from PIL import ImageCms

    try:
        transform = ImageCms.buildTransform(
            ImageCms.ImageCmsProfile(io.BytesIO(profile)),
            ImageCms.createProfile("sRGB"),
            mode,
            "RGB",
            ImageCms.Intent.RELATIVE_COLORIMETRIC,
            flags=ImageCms.Flags.NOCACHE | ImageCms.Flags.BLACKPOINTCOMPENSATION,  # NOCACHE: threads share it
        )
    except OSError, ImageCms.PyCMSError:
        return None
    if mode == "RGB":
        probe = (
            np.moveaxis(np.mgrid[30:256:45, 30:256:45, 30:256:45], 0, -1).reshape(36, 6, 3).astype(np.uint8)
        )
        if np.abs(np.asarray(transform.apply(Image.fromarray(probe)), int) - probe).max() <= 1:
            return None
    return transform
