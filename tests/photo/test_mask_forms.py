"""Masks as drawing programs and scripts save them."""

import cv2
import matplotlib
import numpy as np
import pytest
from photo_files import dicom, encoded, make, scene
from PIL import Image

from lesionkit.photo.masks import looks_like_mask, read_mask
from lesionkit.photo.read import PhotoError, read_photo

PHOTO = scene()
MASK = PHOTO[..., 0] < 162
Y, X = np.mgrid[:240, :320]


def jaccard(found, expected=MASK):
    return (found & expected).sum() / (found | expected).sum()


def painted(ground, lesion):
    return np.where(MASK[..., None], lesion, ground).astype(np.uint8).squeeze()


@pytest.mark.parametrize(
    "colours", ["gray", "gray_r", "viridis", "plasma", "magma", "jet", "Reds", "coolwarm"]
)
@pytest.mark.parametrize("blur", [0.01, 5])
def test_probabilities_through_a_colour_map(tmp_path, colours, blur):
    soft = cv2.GaussianBlur(MASK.astype(np.float32), (0, 0), blur).clip(0, 1)
    path = make(tmp_path, {"a.png": encoded(matplotlib.colormaps[colours](soft, bytes=True))}) / "a.png"
    assert looks_like_mask(path) and jaccard(read_mask(path)) > (0.96 if blur > 1 else 0.999)


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
@pytest.mark.parametrize(
    "pixels",
    [
        painted([255], [0]),
        painted([255] * 3, [255, 0, 0]),
        painted([0] * 3, [0, 0, 255]),
        painted([50], [200]),
    ],
)
def test_any_two_colours(pixels, kind):
    assert jaccard(read_mask(encoded(pixels, kind))) > 0.99


def test_two_class_numbers_and_a_stray_pixel():
    assert (read_mask(encoded(painted([1], [2]))) == MASK).all()
    stray = painted([0], [1])
    stray[0, 0] = 255
    assert jaccard(read_mask(encoded(stray))) > 0.999


@pytest.mark.parametrize(
    ("x", "y", "radius"), [(160, 120, 170), (60, 120, 90), (290, 40, 20), (160, 120, 125)]
)
def test_the_lesion_is_the_blob_whichever_is_white(x, y, radius):
    lesion = np.hypot(X - x, Y - y) < radius
    assert (read_mask(encoded(lesion)) == lesion).all() and (read_mask(encoded(~lesion)) == lesion).all()
    assert (read_mask(encoded(~lesion), as_is=True) == ~lesion).all()


@pytest.mark.parametrize("dark", [True, False])
def test_the_photo_tells_a_lesion_at_the_frame_from_the_skin_beside_a_huge_one(dark):
    notch = np.hypot(X - 10, Y - 120) < 50
    lesion = notch if dark else ~notch
    photo = read_photo(np.where(lesion[..., None], [110, 65, 45], [215, 170, 145]).astype(np.uint8))
    assert (read_mask(encoded(~notch), photo) == lesion).all()


@pytest.mark.parametrize(
    "other", [np.hypot(X - 270, Y - 50) < 25, (X == 280) | (Y == 20)], ids=["mark", "hair"]
)
@pytest.mark.parametrize("values", [[0, 1, 2], [0, 3, 2], [0, 1, 255], [[0, 0, 0], [128, 0, 0], [0, 128, 0]]])
def test_a_map_of_several_classes_is_named(other, values):
    with pytest.raises(PhotoError, match="3 classes"):
        read_mask(encoded(np.array(values, np.uint8)[np.where(other, 2, MASK)]))


@pytest.mark.parametrize("levels", [(X + Y == 0) * 255, np.random.default_rng(0).integers(0, 4, X.shape)])
def test_specks_are_no_mask(levels):
    with pytest.raises(PhotoError, match="specks"):
        read_mask(encoded(levels.astype(np.uint8)))


@pytest.mark.parametrize("side", [320, 240])
@pytest.mark.parametrize("orientation", range(2, 9))
def test_a_mask_drawn_with_or_without_the_exif_turn(orientation, side):
    stored = np.roll(scene((side, 240)), -25, axis=0)
    exif = Image.Exif()
    exif[0x0112] = orientation
    photo = read_photo(encoded(stored, "JPEG", quality=95, exif=exif))
    upright = photo.view(photo.size).pixels[..., 0] < 162
    for drawn in (encoded(upright), encoded(stored[..., 0] < 162), encoded(stored[..., 0] < 162, exif=exif)):
        assert jaccard(read_mask(drawn, photo), upright) > 0.97


def test_a_mask_drawn_on_oblong_pixels():
    stored = scene((320, 120))
    photo = read_photo(dicom(stored, PixelSpacing=[0.08, 0.04]))
    assert jaccard(read_mask(encoded(stored[..., 0] < 162), photo)) > 0.97


@pytest.mark.parametrize(
    "pixels", [PHOTO, PHOTO[..., 0], PHOTO * (np.hypot(X - 160, Y - 120) < 80)[..., None]]
)
def test_a_photo_does_not_look_like_a_mask(tmp_path, pixels):
    assert not looks_like_mask(make(tmp_path, {"a.png": encoded(pixels)}) / "a.png")


def test_an_overlay_is_no_mask():
    with pytest.raises(PhotoError, match="is a photo"):
        read_mask(encoded(np.where(MASK[..., None], PHOTO // 2 + [120, 0, 0], PHOTO).astype(np.uint8)))
