"""Any of Pillow's modes, depths and colour profiles to 8-bit sRGB."""

import io
import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

_SENSOR_DEPTHS = (8, 10, 12, 14, 16, 32)
_PROFILE_SPACES = {"RGB": b"RGB ", "L": b"GRAY", "CMYK": b"CMYK"}


class Space(NamedTuple):
    """An RGB space that a file names in place of a profile. Its white is D65."""

    primaries: tuple[tuple[float, float], ...]  # CIE x and y of red, green and blue
    gamma: float | None = None  # None for the curve of sRGB

    def to_xyz(self) -> NDArray[np.float64]:
        *primaries, white = ([x / y, 1, (1 - x - y) / y] for x, y in (*self.primaries, (0.3127, 0.329)))
        return np.transpose(primaries) * np.linalg.solve(np.transpose(primaries), white)

    def light(self, levels: NDArray) -> NDArray[np.float32]:
        curve = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
        return (levels**self.gamma if self.gamma else curve).astype(np.float32)


type Colours = bytes | Space | None  # an ICC profile, a named space, or sRGB

_SRGB = Space(((0.64, 0.33), (0.3, 0.6), (0.15, 0.06)))
ADOBE_RGB = Space(((0.64, 0.33), (0.21, 0.71), (0.15, 0.06)), 563 / 256)
DISPLAY_P3 = Space(((0.68, 0.32), (0.265, 0.69), (0.15, 0.06)))
# By their numbers in ITU-T H.273, which HEIC, AVIF and PNG use.
_PRIMARIES = {9: Space(((0.708, 0.292), (0.17, 0.797), (0.131, 0.046))), 11: DISPLAY_P3, 12: DISPLAY_P3}
_HDR_CURVES = (16, 18)
_CODE_POINTS = {"AVIF": rb"(?s)colrnclx\0(.)\0(.)", "PNG": rb"(?s)\0\0\0\x04cICP(.)(.)"}


def colours_of(image: Image.Image, data: bytes = b"") -> Colours:
    """What a picture says of its colours. `data` is its file, for what Pillow does not report."""
    if profile := image.info.get("icc_profile"):
        return profile
    primaries = curve = None
    if nclx := image.info.get("nclx_profile"):
        primaries, curve = nclx["color_primaries"], nclx["transfer_characteristics"]
    elif image.format in _CODE_POINTS and (found := re.search(_CODE_POINTS[image.format], data[:4096])):
        primaries, curve = found[1][0], found[2][0]
    if curve in _HDR_CURVES:
        raise ValueError("it is an HDR picture; export it as an ordinary JPEG")
    return _PRIMARIES.get(primaries or 0) or (ADOBE_RGB if _exif_says_adobe(image) else None)


def _exif_says_adobe(image: Image.Image) -> bool:
    try:
        exif = image.getexif()
        space = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.ColorSpace)
        return space == 2 or (space == 0xFFFF and exif.get_ifd(ExifTags.IFD.Interop).get(1) == "R03")
    except Exception:  # damaged metadata does not damage the picture
        return False


def to_8_bits(values: NDArray, bits: int | None = None) -> NDArray[np.uint8]:
    """Without `bits`, by the smallest usual depth that holds them: cameras keep 12 bits in a file of 16."""
    if values.dtype == np.uint8:
        return values
    top = float(values.max())
    if not np.isfinite(top):
        raise ValueError("some of its values are not finite")
    if bits:
        white = 2.0**bits - 1
    elif values.dtype.kind in "fb" and top < 2:
        white = 1.0
    else:
        white = next((2.0**bits - 1 for bits in _SENSOR_DEPTHS if top < 2**bits), top)
    result = np.empty(values.shape, np.uint8)
    for row in range(0, len(values), 256):  # in strips, since floats of a whole photo take too much memory
        result[row : row + 256] = np.rint(values[row : row + 256] * np.float32(255 / white)).clip(0, 255)
    return result


def from_ycbcr(values: NDArray[np.uint8]) -> NDArray:
    return cv2.cvtColor(values[..., [0, 2, 1]], cv2.COLOR_YCrCb2RGB)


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


def to_srgb(image: Image.Image, colours: Colours) -> Image.Image:
    """A `resamplable` image as RGB, or as RGBA if it has transparency."""
    if image.mode == "RGBa":
        image = image.convert("RGBA")
        colour = to_srgb(image.convert("RGB"), colours)
        colour.putalpha(image.getchannel("A"))
        return colour
    if isinstance(colours, Space) and image.mode == "RGB":
        return _from_space(image, colours)
    if isinstance(colours, bytes) and (transform := _transform(colours, image.mode)):
        return transform.apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


def _from_space(image: Image.Image, space: Space) -> Image.Image:
    light = cv2.LUT(np.asarray(image), space.light(np.arange(256) / 255))
    light = cv2.transform(light, np.linalg.solve(_SRGB.to_xyz(), space.to_xyz())).clip(0, 1)
    levels = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return Image.fromarray(np.rint(255 * levels).astype(np.uint8))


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
