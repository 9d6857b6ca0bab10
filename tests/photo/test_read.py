import io
import os
import struct
import sys
import zlib

import cv2
import numpy as np
import pillow_heif
import pydicom
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from photo_files import dicom, encoded, scene, wide_gamut
from PIL import Image, ImageOps

from lesionkit.errors import InputError
from lesionkit.photo.read import PhotoError, read_photo
from lesionkit.photo.scale import Scale

pillow_heif.register_heif_opener()
CLEAN = scene()
IMAGE = Image.fromarray(CLEAN)


def difference(source, expected=CLEAN):
    photo = read_photo(source)
    assert photo.size == expected.shape[1::-1]
    assert photo.field == (0, 0, *photo.size)
    return np.abs(photo.view(photo.size).pixels.astype(int) - expected).mean()


def deep(bits, suffix):
    return cv2.imencode(suffix, np.rint(CLEAN[..., ::-1] / 255 * (2**bits - 1)).astype(np.uint16))[
        1
    ].tobytes()


FORMS = {
    "baseline": lambda: encoded(CLEAN, "JPEG", quality=95),
    "progressive": lambda: encoded(CLEAN, "JPEG", quality=95, progressive=True),
    "multi-picture": lambda: encoded(
        CLEAN, "MPO", quality=95, save_all=True, append_images=[IMAGE.rotate(180)]
    ),
    "trailing video": lambda: encoded(CLEAN, "JPEG", quality=95) + b"ftypmp42" + bytes(5000),
    "png": lambda: encoded(CLEAN),
    "bmp": lambda: encoded(CLEAN, "BMP"),
    "tiff": lambda: encoded(CLEAN, "TIFF", compression="tiff_lzw"),
    "webp": lambda: encoded(CLEAN, "WEBP", quality=95),
    "heic": lambda: encoded(CLEAN, "HEIF", quality=90),
    "cmyk jpeg": lambda: encoded(IMAGE.convert("CMYK"), "JPEG", quality=95),
    "cmyk tiff": lambda: encoded(IMAGE.convert("CMYK"), "TIFF"),
    "palette": lambda: encoded(IMAGE.quantize(256)),
    "opaque alpha": lambda: encoded(IMAGE.convert("RGBA")),
    "16-bit png": lambda: deep(16, ".png"),
    "16-bit tiff": lambda: deep(16, ".tif"),
    "12 bits in a png": lambda: deep(12, ".png"),
    "12 bits in a tiff": lambda: deep(12, ".tif"),
    "broken profile": lambda: encoded(CLEAN, icc_profile=b"?" * 16 + b"RGB " + b"?" * 200),
    "broken exif": lambda: encoded(CLEAN, "JPEG", quality=95, exif=b"Exif\0\0nonsense"),
    "dicom": lambda: dicom(CLEAN),
    "dicom jpeg": lambda: dicom(CLEAN, jpeg=True),
    "dicom ybr": lambda: dicom(np.asarray(IMAGE.convert("YCbCr")), "YBR_FULL"),
    "dicom 12-bit": lambda: dicom(CLEAN.astype(np.uint16) * 16, bits=12),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_is_read_by_content(form, tmp_path):
    path = tmp_path / "épaule 痣.JPG"
    path.write_bytes(FORMS[form]())
    assert difference(path) < 2
    photo = read_photo(path)
    assert not photo.greyscale and photo.view(64).opaque is None


@pytest.mark.parametrize("source", [CLEAN, IMAGE, encoded(CLEAN), CLEAN / 255, CLEAN.astype(np.uint16) * 257])
def test_sources_in_memory(source):
    assert difference(source) == 0


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "HEIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_applied_once(kind, orientation):
    stored = Image.fromarray(scene((96, 64)))
    exif = stored.getexif()
    exif[0x0112] = orientation
    upright = np.asarray(ImageOps.exif_transpose(stored))
    data = encoded(
        np.asarray(stored), kind, exif=exif.tobytes(), **({} if kind == "TIFF" else {"quality": 95})
    )
    assert difference(data, upright) < 3
    assert difference(Image.open(io.BytesIO(data)), upright) < 3
    crop = read_photo(data).view((30, 20), (10, 25, 40, 45)).pixels
    assert np.abs(crop.astype(int) - upright[25:45, 10:40]).mean() < 4


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "HEIF", "DICOM"])
def test_a_profile_is_converted_to_srgb(kind):
    numbers, profile = wide_gamut(CLEAN)
    assert np.abs(numbers.astype(int) - CLEAN).mean() > 4
    if kind == "DICOM":
        data = dicom(numbers, ICCProfile=profile)
    else:
        data = encoded(numbers, kind, icc_profile=profile, **({} if kind == "TIFF" else {"quality": 95}))
    assert difference(data) < 2


def test_transparent_pixels_are_outside_the_field_and_look_like_skin():
    y, x = np.mgrid[:240, :320]
    inside = np.hypot(x - 159.5, y - 119.5) < 110
    photo = read_photo(encoded(np.dstack([CLEAN * inside[..., None], inside * np.uint8(255)])))
    assert photo.field == (50, 10, 270, 230)
    view = photo.view(220)
    assert (view.opaque == inside[10:230, 50:270]).all()
    assert np.abs(view.pixels[~view.opaque] - np.array([215, 170, 145])).max() < 15


GREY = np.asarray(IMAGE.convert("L"))


@pytest.mark.parametrize(
    "data",
    [
        encoded(GREY),
        encoded(np.dstack([GREY] * 3), "JPEG", quality=95),
        encoded(GREY.astype(np.uint16) * 257),
        encoded(GREY.astype(np.uint16) * 16, "TIFF"),
        encoded(Image.fromarray(GREY).convert("LA")),
        dicom(GREY.astype(np.uint16) * 16, "MONOCHROME2", bits=12),
        dicom(255 - GREY, "MONOCHROME1"),
    ],
    ids=range(7),
)
def test_greyscale_is_known_and_keeps_its_levels(data):
    assert read_photo(data).greyscale
    assert difference(data, np.dstack([GREY] * 3)) < 1.5


def test_only_dicom_pixel_spacing_is_a_scale():
    assert read_photo(dicom(CLEAN, PixelSpacing=[0.02, 0.02])).scale == Scale(0.02, "dicom")
    for tags in (
        {"PixelSpacing": [0, 0]},
        {"PixelSpacing": [1, 1]},
        {"PixelSpacing": [0.264583, 0.264583]},
        {"ImagerPixelSpacing": [1, 1]},
        {},
    ):
        assert read_photo(dicom(CLEAN, **tags)).scale is None
    assert read_photo(encoded(CLEAN, "JPEG", dpi=(300, 300))).scale is None


@pytest.mark.filterwarnings("error")
def test_real_dicom_matches_pydicom(data):
    paths = sorted((data / "dicom").glob("*.dcm"))
    assert paths
    for path in paths:
        assert difference(path, pydicom.dcmread(path).pixel_array) < 1


@pytest.mark.parametrize("form", [form for form in FORMS if form not in ("multi-picture", "trailing video")])
@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_half_a_photo_is_refused(form, share):
    data = FORMS[form]()
    with pytest.raises(PhotoError):
        read_photo(data[: int(len(data) * share)])


@pytest.mark.parametrize("size", [(320, 240), (1400, 1000)])
@pytest.mark.parametrize("ending", [b"\xff\xd9", bytes(100_000)], ids=["closed", "padded"])
def test_a_truncated_jpeg_that_decodes_is_refused(size, ending):
    data = encoded(scene(size), "JPEG")
    with pytest.raises(PhotoError, match="truncated"):
        read_photo(data[: len(data) * 2 // 3] + ending)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"", "empty"),
        (b"Dear colleague,", "not a JPEG"),
        ("no such file.jpg", "cannot be opened"),
        (".", "not an ordinary file"),
        (np.zeros((3, 40, 40), np.uint8), "shape"),
        (np.full((40, 40, 3), np.nan), "not finite"),
        (np.zeros((40, 40, 4), np.uint8), "transparent"),
        (dicom(np.stack([CLEAN] * 2)), "2 frames"),
    ],
    ids=range(8),
)
def test_the_message_names_the_cause(source, cause):
    with pytest.raises(PhotoError, match=cause):
        read_photo(source)


def test_something_that_is_no_photo_is_a_wrong_call():
    with pytest.raises(InputError, match="not NoneType") as raised:
        read_photo(None)
    assert not isinstance(raised.value, PhotoError)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("side", [15_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    small = encoded(CLEAN)
    for data in (
        small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:],
        dicom(CLEAN, Rows=side, Columns=side),
    ):
        with pytest.raises(PhotoError, match="200 megapixels"):
            read_photo(data)


def test_too_many_bytes_are_refused_unread(tmp_path):
    path = tmp_path / "large.jpg"
    path.touch()
    os.truncate(path, 500_000_001)
    with pytest.raises(PhotoError, match="500 MB"):
        read_photo(path)


def test_only_heic_needs_pillow_heif(monkeypatch):
    heic = FORMS["heic"]()
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    assert difference(encoded(CLEAN)) == 0
    with pytest.raises(PhotoError, match="pip install pillow-heif"):
        read_photo(heic)


SMALL = [encoded(scene((48, 32)), kind) for kind in ("JPEG", "PNG", "BMP", "TIFF", "WEBP")] + [
    dicom(scene((48, 32)))
]


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(SMALL), st.integers(0, 700), st.integers(0, 255))
def test_a_damaged_file_is_refused_or_can_be_viewed(data, place, byte):
    damaged = bytearray(data)
    damaged[place % len(data)] = byte
    try:
        photo = read_photo(damaged)
    except PhotoError:
        return
    assert photo.view((32, 32)).pixels.shape == (32, 32, 3)
