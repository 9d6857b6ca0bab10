"""Photos in the forms that users bring, made from a drawn scene."""

import io
import struct

import numpy as np
from PIL import Image
from pydicom import Dataset
from pydicom.dataset import FileMetaDataset
from pydicom.encaps import encapsulate
from pydicom.uid import DermoscopicPhotographyImageStorage, JPEGBaseline8Bit, generate_uid


def scene(size=(320, 240)):
    """Mottled skin with a lesion off centre, so that every turn and mirror of it differs."""
    y, x = np.mgrid[: size[1], : size[0]] + 0.5
    x, y = x / size[0], y / size[1]
    depth = np.clip((1 - np.hypot((x - 0.4) / 0.22, (y - 0.42) / 0.2)) * 12, 0, 1)[..., None]
    mottle = (9 * np.sin(23 * x + 5 * y) + 7 * np.sin(17 * y))[..., None]
    return (np.array([215, 170, 145]) * (1 - depth) + np.array([110, 65, 45]) * depth + mottle).astype(
        np.uint8
    )


def encoded(picture, kind="PNG", **options):
    file = io.BytesIO()
    (picture if isinstance(picture, Image.Image) else Image.fromarray(picture)).save(file, kind, **options)
    return file.getvalue()


def dicom(pixels, colours="RGB", *, jpeg=False, bits=8, **tags):
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    dataset.SOPClassUID = DermoscopicPhotographyImageStorage
    dataset.set_pixel_data(pixels, "RGB" if jpeg else colours, bits)
    if jpeg:
        dataset.PhotometricInterpretation = "YBR_FULL_422"
        dataset.file_meta.TransferSyntaxUID = JPEGBaseline8Bit
        dataset.PixelData = encapsulate([encoded(pixels, "JPEG", quality=95, subsampling=1)])
        dataset["PixelData"].VR = "OB"
    dataset.update({"StudyInstanceUID": generate_uid(), "SeriesInstanceUID": generate_uid(), **tags})
    file = io.BytesIO()
    dataset.save_as(file, enforce_file_format=True)
    return file.getvalue()


def wide_gamut(pixels):
    """The same colours as Adobe RGB (1998) numbers, and a matrix profile that says so."""
    gamma = 563 / 256
    # Columns are the primaries in XYZ under D50.
    srgb = np.array([[0.4361, 0.3851, 0.1431], [0.2225, 0.7169, 0.0606], [0.0139, 0.0971, 0.7141]])
    adobe = np.array([[0.6097, 0.2053, 0.1492], [0.3111, 0.6257, 0.0632], [0.0195, 0.0609, 0.7446]])
    levels = pixels / 255
    light = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    numbers = np.rint(255 * (light @ (np.linalg.inv(adobe) @ srgb).T).clip(0, 1) ** (1 / gamma))

    def xyz(values):
        return b"XYZ \0\0\0\0" + struct.pack(">3i", *(round(value * 65536) for value in values))

    curve = b"curv\0\0\0\0" + struct.pack(">IH2x", 1, 563)
    tags = {b"wtpt": xyz((0.9642, 1, 0.8249))}
    for channel, primary in zip((b"r", b"g", b"b"), adobe.T, strict=True):
        tags |= {channel + b"XYZ": xyz(primary), channel + b"TRC": curve}
    table, body = struct.pack(">I", len(tags)), b""
    for name, content in tags.items():
        table += name + struct.pack(">II", 132 + 12 * len(tags) + len(body), len(content))
        body += content
    header = struct.pack(">I4xI12s12x4s28x", 128 + len(table + body), 0x02100000, b"mntrRGB XYZ ", b"acsp")
    return numbers.astype(np.uint8), (header + tags[b"wtpt"][8:]).ljust(128, b"\0") + table + body


def make(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder
