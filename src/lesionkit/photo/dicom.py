"""The picture and the pixel spacing of a DICOM file."""

import io
import math
from dataclasses import dataclass

import numpy as np
import pydicom
from PIL import Image
from pydicom import uid
from pydicom.encaps import generate_frames
from pydicom.pixels import apply_color_lut, pixel_array

from lesionkit.errors import needs_extra
from lesionkit.photo.decode import PhotoError, check_size, open_image
from lesionkit.photo.jpeg import Components, components_of, decoded
from lesionkit.photo.scale import Scale
from lesionkit.photo.srgb import ADOBE_RGB, DISPLAY_P3, Colours, from_ycbcr, to_8_bits
from lesionkit.photo.whole import check_last_rows, without_padding

_SQUARE_TOLERANCE = 0.01
_MOST_OBLONG = 8
# What converters write when they know no spacing: 1, or that of a screen of 72 or 96 dots an inch.
_PLACEHOLDERS_MM = (1, 25.4 / 72, 25.4 / 96)
_LOSSY_JPEG = (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit)
_COLOUR_SPACES = {"ADOBERGB": ADOBE_RGB, "DISPLAYP3": DISPLAY_P3}

# Real files, ISIC's among them, hold values that the standard forbids, in tags that do not matter here.
pydicom.config.settings.reading_validation_mode = pydicom.config.IGNORE


@dataclass(frozen=True)
class DicomPicture:
    """`picture` has square pixels, so it is larger than `stored_size` where the file's are oblong."""

    picture: tuple[bytes, Components] | Image.Image  # a JPEG stays one, to be decoded at reduced scale
    stored_size: tuple[int, int]
    colours: Colours
    scale: Scale | None


def read_tags(data: bytes) -> pydicom.Dataset:
    return pydicom.dcmread(io.BytesIO(data))


def read_dicom(data: bytes) -> DicomPicture:
    tags = read_tags(data)
    if "PixelData" not in tags:
        raise PhotoError("The DICOM file holds no picture, or is truncated.")
    check_size(stored := (tags.Columns, tags.Rows))
    if (frames := int(tags.get("NumberOfFrames") or 1)) > 1:
        raise PhotoError(f"The DICOM file holds {frames} frames; only single photos are read.")
    picture = _picture(tags)
    # Only PixelSpacing is measured on the skin; ImagerPixelSpacing is measured on the sensor.
    spacing = _pair(tags, "PixelSpacing")
    across, down = spacing or _pair(tags, "PixelAspectRatio") or (1, 1)
    finer = min(across, down)
    if not math.isclose(across, down, rel_tol=_SQUARE_TOLERANCE):
        if max(across, down) > _MOST_OBLONG * finer:
            raise PhotoError(f"The DICOM file's pixels are {across:g} wide and {down:g} tall: too oblong.")
        check_size(size := (round(stored[0] * across / finer), round(stored[1] * down / finer)))
        image = decoded(open_image(picture[0]), picture[1]) if isinstance(picture, tuple) else picture
        picture = image.resize(size, Image.Resampling.BICUBIC)
    measured = spacing and not any(math.isclose(finer, mm, rel_tol=1e-3) for mm in _PLACEHOLDERS_MM)
    colours = tags.get("ICCProfile") or _COLOUR_SPACES.get(str(tags.get("ColorSpace")))
    return DicomPicture(picture, stored, colours, Scale(finer, "dicom") if measured else None)


def _pair(tags: pydicom.Dataset, keyword: str) -> tuple[float, float] | None:
    """Across, then down."""
    try:
        down, across = map(float, tags[keyword].value)
    except KeyError, TypeError, ValueError:
        return None
    return (across, down) if 0 < down < math.inf and 0 < across < math.inf else None


def _picture(tags: pydicom.Dataset) -> tuple[bytes, Components] | Image.Image:
    syntax, colours, bits = tags.file_meta.TransferSyntaxUID, tags.PhotometricInterpretation, tags.BitsStored
    if syntax in _LOSSY_JPEG and bits == 8 and tags.SamplesPerPixel == 3:
        return _frame(tags), components_of(_frame(tags), "RGB" if colours == "RGB" else "YCbCr")
    if syntax in (*uid.JPEGTransferSyntaxes, *uid.JPEGLSTransferSyntaxes) and syntax != uid.JPEGBaseline8Bit:
        values = _decoded_jpeg(tags)
    else:
        values = pixel_array(tags, raw=True)
        if not syntax.is_compressed:
            check_last_rows(values[..., -1] if tags.get("PlanarConfiguration") else values)
    if colours == "PALETTE COLOR":
        values, bits = apply_color_lut(values, tags), 16
    if tags.PixelRepresentation:
        values = (values.astype(np.int32) + 2 ** (bits - 1)) % 2**bits
    # Many cameras declare 16 bits and fill 12.
    values = to_8_bits(values, None if bits == 16 else bits)
    if colours.startswith("YBR_FULL"):
        values = from_ycbcr(values)
    return Image.fromarray(255 - values if colours == "MONOCHROME1" else values)


def _frame(tags: pydicom.Dataset) -> bytes:
    return without_padding(next(generate_frames(tags.PixelData, number_of_frames=1)))


def _decoded_jpeg(tags: pydicom.Dataset) -> np.ndarray:
    """The components as they are stored. pydicom's own plug-ins for these are GPL, or need a compiler."""
    with needs_extra("dicom"):
        import imagecodecs

    frame, planes = _frame(tags), tags.SamplesPerPixel
    if b"\xff\xd9" not in frame[-32:]:
        raise PhotoError("The DICOM file is truncated: part of the picture is missing.")
    # A buffer of the declared size refuses a stream that holds a larger picture.
    values = np.empty((tags.Rows, tags.Columns, planes), np.uint8 if tags.BitsStored <= 8 else np.uint16)
    if tags.file_meta.TransferSyntaxUID in uid.JPEGLSTransferSyntaxes:
        values = imagecodecs.jpegls_decode(frame, out=values.reshape(-1).view(np.uint8).data)
    else:
        space = "RGB" if planes == 3 else "GRAY"
        values = imagecodecs.jpeg8_decode(frame, colorspace=space, outcolorspace=space, out=values.squeeze())
    return np.moveaxis(values, 0, -1) if values.shape == (3, tags.Rows, tags.Columns) else values
