"""What is in a photo besides one well-framed lesion."""

import cv2
import numpy as np
import pytest
from drawn_hair import with_hair
from skimage import data as pictures

import lesionkit
from lesionkit.analysis.methods import METHODS
from lesionkit.evaluate.scores import overlap
from lesionkit.photo.outline import Outline
from lesionkit.photo.synthetic import synthetic_sample


@pytest.fixture(scope="module")
def photo():
    return synthetic_sample(hair=0, caption=False)[0]


@pytest.fixture(scope="module")
def clean(photo):
    return lesionkit.analyze(photo)


@pytest.fixture(scope="module")
def two_lesions(photo):
    """The mole on the left, and a smaller copy centred near (1150, 280) on the right."""
    skin = np.pad(photo[:, -130:], ((0, 0), (638, 0), (0, 0)), "symmetric")[:, ::-1].copy()
    small = cv2.resize(photo, None, fx=0.6, fy=0.6, interpolation=cv2.INTER_AREA)
    return np.hstack([photo, cv2.seamlessClone(small, skin, None, (384, 288), cv2.NORMAL_CLONE)])


def vignette(pixels):
    y, x = np.mgrid[:576, :768]
    return (pixels * np.clip((330 - np.hypot(x - 384, y - 288)) / 15, 0, 1)[..., None]).astype(np.uint8)


def ruler(pixels):
    for x in range(150, 650, 25):
        cv2.line(pixels, (x, 520), (x, 555), (15, 15, 15), 3)
    return pixels


def ink(pixels):
    for centre in [(110, 130), (660, 450), (640, 90)]:
        cv2.ellipse(pixels, centre, (45, 25), 30, 0, 360, (70, 40, 135), -1)
    return pixels


def bubbles(pixels):
    for centre, radius in [((120, 420), 45), ((560, 400), 20), ((300, 90), 30)]:
        cv2.circle(pixels, centre, radius, (250, 250, 250), 2)
    return pixels


def sticker(pixels):
    return cv2.circle(pixels, (750, 520), 140, (30, 130, 220), -1)


def dark_skin(pixels):
    return (pixels * [0.55, 0.42, 0.34]).astype(np.uint8)


@pytest.mark.parametrize("change", [vignette, with_hair, ruler, ink, bubbles, sticker, dark_skin])
def test_only_the_lesion_is_outlined(change, photo, clean):
    result = lesionkit.analyze(change(photo.copy()))
    assert result.status == "ok"
    assert overlap(clean.mask, result.mask).jaccard > 0.88
    assert "several_lesions" not in result.warnings


@pytest.mark.parametrize(
    ("change", "undo"),
    [
        (np.rot90, lambda mask: np.rot90(mask, -1)),
        (lambda p: p[:, 96:-96], lambda mask: np.pad(mask, ((0, 0), (96, 96)))),
        (lambda p: p[72:-72], lambda mask: np.pad(mask, ((72, 72), (0, 0)))),
        (lambda p: np.pad(p, ((90, 90), (0, 0), (0, 0))), lambda mask: mask[90:-90]),
        (lambda p: cv2.resize(p, None, fx=5, fy=5), lambda mask: mask[2::5, 2::5]),
        (
            lambda p: cv2.resize(p, (256, 192), interpolation=cv2.INTER_AREA),
            lambda mask: mask.repeat(3, axis=0).repeat(3, axis=1),
        ),
    ],
    ids=["portrait", "square", "wide", "letterboxed", "enlarged", "small"],
)
def test_framing_and_resolution_do_not_change_the_outline(change, undo, photo, clean):
    assert overlap(clean.mask, undo(lesionkit.analyze(change(photo)).mask)).jaccard > 0.92


def test_transparent_pixels_are_not_lesion(photo, clean):
    rgba = np.dstack([photo, np.full(photo.shape[:2], 255, np.uint8)])
    rgba[20:130, 30:170] = 0
    assert overlap(clean.mask, lesionkit.analyze(rgba).mask).jaccard > 0.92


def test_a_grey_photo_gets_a_size_but_no_colours_or_probability(photo, clean):
    result = lesionkit.analyze(cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY))
    assert "greyscale" in result.warnings
    assert result.measurements.area_px == pytest.approx(clean.measurements.area_px, rel=0.1)
    assert (result.measurements.colors, result.diagnosis) == (None, None)


@pytest.mark.parametrize("part", [np.s_[:, 380:], np.s_[170:390, 240:530]], ids=["cut", "filling"])
def test_a_lesion_beyond_the_frame_is_a_lower_bound(part, photo):
    result = lesionkit.analyze(photo[part], mm_per_pixel=0.005)
    assert "cut_off" in result.warnings
    assert result.measurements.wider_than_6mm is None


def test_of_several_lesions_the_main_one_is_taken(two_lesions):
    result = lesionkit.analyze(two_lesions)
    assert "several_lesions" in result.warnings
    assert (result.mask[280, 384], result.mask[280, 1150]) == (True, False)


@pytest.mark.parametrize("aim", [{"point": (1150, 280)}, {"box": (1000, 170, 1310, 400)}])
def test_the_user_can_pick_the_other(aim, two_lesions):
    result = lesionkit.analyze(two_lesions, **aim)
    assert (result.mask[280, 384], result.mask[280, 1150]) == (False, True)


def test_pointing_at_skin_does_not_give_the_lesion_beside_it(photo):
    result = lesionkit.analyze(photo, point=(60, 60))
    assert (result.status, result.diagnosis) == ("no_lesion", None)


def test_blur_and_glare_are_warned_of(photo, clean):
    assert clean.warnings == ()
    assert "blur" in lesionkit.analyze(cv2.GaussianBlur(photo, (0, 0), 6)).warnings
    assert (
        "glare" in lesionkit.analyze(cv2.circle(photo.copy(), (400, 260), 45, (255, 255, 255), -1)).warnings
    )


NOT_SKIN = {
    "cat": lambda photo: pictures.chelsea(),
    "coffee": lambda photo: pictures.coffee(),
    "retina": lambda photo: pictures.retina(),
    "document": lambda photo: pictures.page(),
    "screenshot": lambda photo: cv2.putText(
        cv2.rectangle(np.full_like(photo, 245), (0, 0), (768, 60), (40, 70, 160), -1),
        "Inbox",
        (30, 140),
        0,
        2,
        0,
    ),
    "noise": lambda photo: np.random.default_rng(0).integers(0, 256, photo.shape, np.uint8),
    "black": np.zeros_like,
    "one colour of skin": lambda photo: np.full_like(photo, (220, 175, 155)),
    "hopeless blur": lambda photo: cv2.GaussianBlur(photo, (0, 0), 35),
    "thumbnail": lambda photo: photo[::12, ::12],
}


@pytest.mark.parametrize("name", NOT_SKIN)
@pytest.mark.parametrize("method", METHODS)
def test_what_is_not_readable_skin_is_unsuitable(name, method, photo):
    result = lesionkit.analyze(NOT_SKIN[name](photo), method)
    assert (result.status, result.outline, result.diagnosis) == ("unsuitable", None, None)


def test_an_outline_of_ones_own_is_measured_but_earns_a_cat_no_probability():
    cat = pictures.chelsea()
    result = lesionkit.analyze(cat, outline=Outline([(50, 50), (150, 50), (150, 150), (50, 150)], (451, 300)))
    assert (result.measurements.area_px, result.diagnosis) == (10_000, None)


@pytest.mark.parametrize("method", METHODS)
def test_plain_skin_has_no_lesion(method, data):
    skin = cv2.imread(str(data / "full-size" / "ISIC_0013082.jpg"), cv2.IMREAD_COLOR_RGB)[200:1000, 500:1500]
    result = lesionkit.analyze(skin, method)
    assert (result.status, result.diagnosis) == ("no_lesion", None)
