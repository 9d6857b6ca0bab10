"""The picture and the pixel spacing of a DICOM file."""

import io
import math
from dataclasses import dataclass

import numpy as np
import pydicom
from PIL import Image
from pydicom.encaps import generate_frames
from pydicom.pixels import apply_color_lut, pixel_array
from pydicom.uid import JPEGBaseline8Bit

from lesionkit.photo.decode import PhotoError, check_size
from lesionkit.photo.scale import Scale

_SQUARE_TOLERANCE = 0.01

# Real files, ISIC's among them, hold values that the standard forbids, in tags that do not matter here.
pydicom.config.settings.reading_validation_mode = pydicom.config.IGNORE


@dataclass(frozen=True)
class DicomPicture:
    picture: bytes | Image.Image  # a JPEG stream stays one, so that it can be decoded at reduced scale
    profile: bytes | None
    scale: Scale | None


def read_dataset(data: bytes) -> pydicom.Dataset:
    return pydicom.dcmread(io.BytesIO(data))


def read_dicom(data: bytes) -> DicomPicture:
    dataset = read_dataset(data)
    if "PixelData" not in dataset:
        raise PhotoError("The DICOM file holds no picture, or is truncated.")
    check_size((dataset.Columns, dataset.Rows))
    if (frames := int(dataset.get("NumberOfFrames") or 1)) > 1:
        raise PhotoError(f"The DICOM file holds {frames} frames; only single photos are read.")
    return DicomPicture(_picture(dataset), dataset.get("ICCProfile"), _scale(dataset))


def _picture(dataset: pydicom.Dataset) -> bytes | Image.Image:
    colours = dataset.PhotometricInterpretation
    if dataset.file_meta.TransferSyntaxUID == JPEGBaseline8Bit and colours.startswith("YBR_FULL"):
        return next(generate_frames(dataset.PixelData, number_of_frames=1))
    values, bits = pixel_array(dataset), dataset.BitsStored
    if colours == "PALETTE COLOR":
        values = apply_color_lut(values, dataset)
        bits = 8 * values.itemsize if values.max() > 255 else 8
    if bits > 8:
        lowest = -(2 ** (bits - 1)) if values.dtype.kind == "i" else 0
        values = (values >> (bits - 8)) - (lowest >> (bits - 8))
    values = values.astype(np.uint8, copy=False)
    return Image.fromarray(255 - values if colours == "MONOCHROME1" else values)


def _scale(dataset: pydicom.Dataset) -> Scale | None:
    """Only PixelSpacing is measured on the skin; ImagerPixelSpacing is measured on the sensor."""
    try:
        down, across = (float(value) for value in dataset.PixelSpacing)
        return Scale(across, "dicom") if math.isclose(down, across, rel_tol=_SQUARE_TOLERANCE) else None
    except AttributeError, TypeError, ValueError:
        return None
