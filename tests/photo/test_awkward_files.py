"""Photos as cameras, converters and interrupted copies leave them."""

import io
import struct
import sys
import zlib

import cv2
import numpy as np
import pillow_heif
import pydicom
import pytest
from photo_files import dicom, encoded, scene, wide_gamut
from PIL import ExifTags, Image
from pydicom import uid
from pydicom.encaps import encapsulate

from lesionkit.photo.read import PhotoError, read_photo
from lesionkit.photo.scale import Scale

pillow_heif.register_heif_opener()
CLEAN = scene()
GRAINY = (CLEAN + np.random.default_rng(0).normal(0, 3, CLEAN.shape)).astype(np.uint8)
YCBCR = cv2.cvtColor(CLEAN, cv2.COLOR_RGB2YCrCb)[..., [0, 2, 1]].copy()


def difference(source, expected=CLEAN):
    photo = read_photo(source)
    assert photo.size == expected.shape[1::-1]
    return np.abs(photo.view(photo.size).pixels.astype(int) - expected).mean()


WHOLE = {
    **{kind: encoded(GRAINY, kind) for kind in ("BMP", "TIFF", "WEBP", "PNG", "GIF", "AVIF", "HEIF", "JPEG")},
    "progressive": encoded(GRAINY, "JPEG", progressive=True),
    "lossless webp": encoded(GRAINY, "WEBP", lossless=True),
    "lzw": encoded(GRAINY, "TIFF", compression="tiff_lzw"),
    "dicom": dicom(GRAINY),
    "dicom jpeg": dicom(GRAINY, jpeg=True),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("form", WHOLE)
@pytest.mark.parametrize("share", [0.3, 0.5, 0.9])
def test_a_copy_that_ends_in_zeros_is_refused(form, share):
    whole = WHOLE[form]
    with pytest.raises(PhotoError):
        read_photo(whole[: int(len(whole) * share)].ljust(len(whole), b"\0"))


@pytest.mark.parametrize("form", [form for form in WHOLE if not form.startswith("dicom")])
def test_zeros_after_a_whole_picture_change_nothing(form):
    assert difference(WHOLE[form] + bytes(4000)) == difference(WHOLE[form])


@pytest.mark.parametrize("kind", ["BMP", "TIFF", "WEBP"])
@pytest.mark.parametrize("frame", ["bars", "above", "below", "round", "round and high"])
def test_a_black_frame_is_not_padding(kind, frame):
    y, x = np.mgrid[:240, :320]
    shown = {
        "bars": abs(y - 120) < 90,
        "above": y > 50,
        "below": y < 190,
        "round": np.hypot(x - 160, y - 120) < 100,
        "round and high": np.hypot(x - 160, y - 90) < 100,
    }[frame]
    assert read_photo(encoded(CLEAN * shown[..., None], kind)).size == (320, 240)


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_needs_all_its_pixels_but_not_its_end_marker(progressive):
    whole = encoded(GRAINY, "JPEG", quality=92, progressive=progressive)
    assert difference(whole[:-2]) == difference(whole[:-1]) == difference(whole)
    for end in [whole.rindex(b"\xff\xda"), *range(700, len(whole) - 40, 397)]:
        with pytest.raises(PhotoError):
            read_photo(whole[:end])


@pytest.mark.parametrize("kind", ["JPEG", "WEBP"])
def test_adobe_rgb_marked_only_by_exif(kind):
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.ColorSpace: 0xFFFF, ExifTags.IFD.Interop: {1: "R03"}}
    numbers, _ = wide_gamut(CLEAN)
    assert difference(encoded(numbers, kind, quality=98, exif=exif)) < 1.5
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.ColorSpace: 0xFFFF}  # "uncalibrated", and no more
    assert difference(encoded(CLEAN, kind, quality=98, exif=exif)) < 1.5


def test_display_p3_marked_only_by_its_number():
    light = ((CLEAN / 255 + 0.055) / 1.055) ** 2.4
    light = light @ np.array([[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]]).T
    p3 = np.rint(255 * (1.055 * light ** (1 / 2.4) - 0.055)).astype(np.uint8)
    assert difference(p3) > 3

    def heic(curve):
        file = io.BytesIO()
        options = {"color_primaries": 12, "transfer_characteristics": curve, "matrix_coefficients": 6}
        pillow_heif.from_pillow(Image.fromarray(p3)).save(file, quality=-1, chroma=444, **options)
        return file.getvalue()

    chunk, png = b"cICP\x0c\x0d\0\1", encoded(p3)
    assert difference(png[:33] + b"\0\0\0\4" + chunk + struct.pack(">I", zlib.crc32(chunk)) + png[33:]) < 0.5
    assert difference(heic(13)) < 1
    with pytest.raises(PhotoError, match="HDR"):
        read_photo(heic(16))


@pytest.mark.parametrize("bits", [10, 12, 14, 16])
@pytest.mark.parametrize("form", [".png", ".tif", "dicom", "dicom that declares 16"])
def test_a_sensors_depth_in_16_bits(bits, form):
    values = np.rint(CLEAN / 255 * (2**bits - 1)).astype(np.uint16)
    if form.startswith("dicom"):
        assert difference(dicom(values, bits=bits if form == "dicom" else 16)) == 0
    else:
        assert difference(cv2.imencode(form, values[..., ::-1])[1].tobytes()) < 1


@pytest.mark.parametrize(
    "data",
    [
        encoded(CLEAN, "TIFF", tiffinfo={254: 1}),
        encoded(CLEAN, "TIFF", tiffinfo={50706: b"\1\4\0\0"}),
        b"II*\0\x10\0\0\0CR\2\0" + bytes(range(200)),
        b"\0\0\0\x18ftypcrx " + bytes(range(200)),
        b"FUJIFILMCCD-RAW " + bytes(range(200)),
    ],
    ids=["thumbnail first", "dng", "cr2", "cr3", "raf"],
)
def test_a_raw_file_is_refused_and_its_thumbnail_never_used(data):
    with pytest.raises(PhotoError, match=r"raw file.*Export it as a JPEG"):
        read_photo(data)


def wrapped(stream, syntax, colours, pixels=CLEAN, bits=8):
    tags = pydicom.dcmread(io.BytesIO(dicom(pixels, "RGB" if pixels.ndim == 3 else colours, bits=bits)))
    tags.PhotometricInterpretation, tags.file_meta.TransferSyntaxUID = colours, syntax
    tags.PixelData = encapsulate([bytes(stream)])
    tags["PixelData"].VR = "OB"
    tags.save_as(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("tag", ["RGB", "YBR_FULL", "YBR_FULL_422"])
@pytest.mark.parametrize("markers", ["RGB", "YCbCr"])
@pytest.mark.parametrize("held", ["RGB", "YCbCr"])
def test_a_jpeg_in_dicom_has_its_colour_converted_once(tag, markers, held):
    planes = Image.frombytes(markers, (320, 240), (CLEAN if held == "RGB" else YCBCR).tobytes())
    stream = encoded(planes, "JPEG", quality=98, subsampling=0, keep_rgb=markers == "RGB")
    assert difference(wrapped(stream, uid.JPEGBaseline8Bit, tag)) < 1.5


@pytest.mark.parametrize("syntax", [uid.JPEGLosslessSV1, uid.JPEGLSLossless, uid.JPEGExtended12Bit])
@pytest.mark.parametrize("colours", ["RGB", "YBR_FULL", "MONOCHROME2"])
@pytest.mark.parametrize("bits", [8, 12])
def test_the_other_jpegs_of_dicom(syntax, colours, bits):
    codecs = pytest.importorskip("imagecodecs")
    values = {"RGB": CLEAN, "YBR_FULL": YCBCR, "MONOCHROME2": YCBCR[..., 0].copy()}[colours]
    expected = CLEAN if values.ndim == 3 else np.dstack([values] * 3)
    values = values if bits == 8 else np.rint(values / 255 * 4095).astype(np.uint16)
    space = "RGB" if values.ndim == 3 else "GRAY"
    if syntax == uid.JPEGLSLossless:
        stream = codecs.jpegls_encode(values)
    else:
        how = {"lossless": True} if syntax == uid.JPEGLosslessSV1 else {"level": 98}
        stream = codecs.jpeg8_encode(values, colorspace=space, outcolorspace=space, bitspersample=bits, **how)
    assert difference(wrapped(stream, syntax, colours, values, bits), expected) < 1.5
    with pytest.raises(PhotoError):
        read_photo(wrapped(stream[: len(stream) // 2], syntax, colours, values, bits))


def test_a_missing_decoder_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "imagecodecs", None)
    with pytest.raises(PhotoError, match=r"pip install .*\[dicom\]"):
        read_photo(wrapped(b"\xff\xd8\xff\xd9", uid.JPEGLSLossless, "RGB"))


@pytest.mark.parametrize("jpeg", [False, True])
@pytest.mark.parametrize(("stored", "spacing"), [((320, 120), [0.08, 0.04]), ((160, 240), [0.04, 0.08])])
def test_oblong_pixels_are_made_square(stored, spacing, jpeg):
    data = dicom(scene(stored), jpeg=jpeg, PixelSpacing=spacing)
    assert difference(data) < 1.5 and read_photo(data).scale == Scale(0.04, "dicom")
    assert read_photo(dicom(scene((320, 120)), PixelAspectRatio=[2, 1])).size == (320, 240)
