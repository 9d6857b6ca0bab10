import json

import cv2
import numpy as np
import pytest
from drawn import SKIN, ellipse, measured, painted, relit, turned
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from lesionkit.errors import InputError
from lesionkit.files.fields import declared, from_json, to_json, to_row
from lesionkit.measure.measurements import Measurements, measure, working_view
from lesionkit.measure.size import diameter_ends
from lesionkit.photo.masks import read_mask
from lesionkit.photo.outline import Outline
from lesionkit.photo.read import read_photo

quick = settings(max_examples=20, deadline=None, derandomize=True)
DISC = ellipse(120, 120)
Y, X = np.mgrid[:400, :480]
PLAIN_COLOURS = {
    "white": (250, 248, 245),
    "red": (204, 51, 51),
    "light_brown": (181, 134, 84),
    "dark_brown": (92, 51, 23),
    "blue_gray": (102, 130, 160),
    "black": (12, 12, 12),
}


@quick
@given(st.floats(60, 190), st.floats(0.3, 1), st.floats(0, 180))
def test_an_ellipse_has_its_textbook_size_and_is_symmetric(a, ratio, degrees):
    b = a * ratio
    mask = ellipse(a, b, degrees)
    result = measured(painted(mask), mask, 0.05)
    ramanujan = np.pi * (3 * (a + b) - np.sqrt((3 * a + b) * (a + 3 * b)))
    assert result.diameter_mm == pytest.approx(2 * a * 0.05, rel=0.01)
    assert result.area_mm2 == pytest.approx(np.pi * a * b * 0.05**2, rel=0.01)
    assert result.perimeter_px == pytest.approx(ramanujan, rel=0.02)
    assert result.compactness == pytest.approx(4 * np.pi**2 * a * b / ramanujan**2, abs=0.025)
    assert result.wider_than_6mm
    assert (result.asymmetry, result.cut_off) == (0, False)
    assert max(result.shape_asymmetry, result.color_asymmetry, result.radial_asymmetry) < 0.03


def test_a_rectangles_diameter_is_its_diagonal():
    mask = (abs(X - 239.5) < 120) & (abs(Y - 199.5) < 50)
    result = measured(painted(mask), mask)
    assert result.diameter_px == pytest.approx(260, rel=0.01)
    assert result.area_px == pytest.approx(24000, rel=0.001)
    assert result.centre == (240, 200)
    assert result.diameter_mm is result.area_mm2 is result.wider_than_6mm is None
    lengths = sorted(np.hypot(*np.subtract(*axis)) for axis in result.axes)
    assert lengths == pytest.approx([100, 240], abs=2)


@quick
@given(st.integers(0, 10**6))
def test_the_diameter_is_the_largest_of_all_distances(seed):
    points = np.random.default_rng(seed).uniform(0, 5000, (40, 2))
    longest = np.linalg.norm(points[:, None] - points, axis=2).max()
    assert np.hypot(*np.subtract(*diameter_ends(points))) == pytest.approx(longest, rel=1e-4)


@pytest.mark.parametrize(
    ("mask", "score"),
    [
        (DISC, 0),
        (DISC & (Y > 200), 1),
        ((Y < 330) & (abs(X - 240) < (Y - 60) / 2), 1),
        (ellipse(140, 60) | ellipse(40, 90, centre=(310, 130)), 2),
    ],
)
def test_asymmetry_of_shape(mask, score):
    assert measured(painted(mask), mask).asymmetry == score


def test_shape_asymmetry_is_the_overlap_lost_by_mirroring():
    half = DISC & (Y >= 200)
    mirrored = np.roll(half[::-1], round(2 * Y[half].mean()) - 399, axis=0)
    lost = 1 - (half & mirrored).sum() / (half | mirrored).sum()
    assert measured(painted(half), half).shape_asymmetry == pytest.approx(lost / 2, abs=0.01)


def test_asymmetry_of_colour_alone():
    oval = ellipse(160, 90)
    pixels = painted(oval, PLAIN_COLOURS["light_brown"])
    pixels[oval & (X > 240)] = PLAIN_COLOURS["dark_brown"]
    assert measured(pixels, oval).asymmetry == 1
    pixels[oval & (X > 240) & (Y > 200)] = PLAIN_COLOURS["light_brown"]
    result = measured(pixels, oval)
    assert result.asymmetry == 2
    assert result.shape_asymmetry < 0.02 < 0.2 < result.color_asymmetry


def test_the_border_counts_the_sharp_eighths():
    sharp = painted(DISC)
    faded = cv2.GaussianBlur(sharp, (0, 0), 16)
    assert measured(sharp, DISC).border == 8
    assert measured(faded, DISC).border == 0
    result = measured(np.where(X[..., None] < 240, sharp, faded), DISC)
    assert result.border == 4
    for stretch, abrupt in zip(result.eighths, result.abrupt_eighths, strict=True):
        assert abrupt == (np.mean(stretch, axis=0)[0] < 240)


def test_a_star_is_irregular():
    angle = np.arctan2(Y - 200, X - 240)
    star = np.hypot(Y - 200, X - 240) < 120 + 30 * np.cos(6 * angle)
    result = measured(painted(star), star)
    assert result.compactness < 0.6
    assert result.radial_irregularity == pytest.approx(30 / np.sqrt(2) / 120, abs=0.03)


@pytest.mark.parametrize("gains", [1, 0.45, 1.25, (1.15, 1, 0.75), (0.75, 1, 1.2)])
@pytest.mark.parametrize("name", PLAIN_COLOURS)
def test_a_colour_keeps_its_name_under_other_light(name, gains):
    assert measured(relit(painted(DISC, PLAIN_COLOURS[name]), gains), DISC).colors == (name,)


def test_six_sectors_have_six_equal_shares():
    sector = np.floor(np.arctan2(Y - 199.5, X - 239.5) / np.pi * 3).astype(int) % 6
    pixels = np.where(DISC[..., None], np.uint8(list(PLAIN_COLOURS.values()))[sector], np.uint8(SKIN))
    result = measured(pixels, DISC)
    assert result.colors == tuple(PLAIN_COLOURS)
    assert list(result.color_shares.values()) == pytest.approx([1 / 6] * 6, abs=0.015)


@pytest.mark.parametrize(("colour", "name"), [((55, 35, 25), "dark_brown"), ((20, 20, 22), "black")])
@pytest.mark.parametrize("skin", [(120, 82, 60), (78, 54, 42)])
def test_dark_skin_is_skin(skin, colour, name):
    result = measured(painted(DISC, colour, skin), DISC)
    assert (result.colors, result.cut_off) == ((name,), False)


def test_a_vignette_changes_nothing_until_it_cuts_the_lesion():
    field = ellipse(140, 140)
    plain = measured(painted(DISC), DISC, 0.01)
    assert to_row(measured(painted(DISC) * field[..., None], DISC, 0.01)) == pytest.approx(
        to_row(plain), abs=0.01
    )
    lesion = ellipse(70, 70, centre=(320, 280)) & field
    result = measured(painted(lesion) * field[..., None], lesion, 0.01)
    assert (plain.wider_than_6mm, result.cut_off, result.wider_than_6mm) == (False, True, None)


def test_a_lesion_cut_by_the_frame_is_never_called_small():
    mask = ellipse(100, 100, centre=(0, 200))
    small, large = (measured(painted(mask), mask, scale) for scale in (0.01, 0.05))
    assert (small.cut_off, small.wider_than_6mm, large.wider_than_6mm) == (True, None, True)
    assert small.abrupt_eighths.count(None) == 3
    assert small.border == 5


def test_a_lesion_that_fills_the_frame_keeps_its_colour():
    mask = np.ones((400, 480), bool)
    result = measured(painted(mask), mask)
    assert (result.cut_off, result.colors, result.border) == (True, ("dark_brown",), 0)


def test_transparent_pixels_are_not_skin():
    mask = ellipse(100, 100) & (X + Y < 500)
    opaque = np.uint8(255) * (X + Y < 500)
    photo, outline = read_photo(Image.fromarray(np.dstack([painted(mask), opaque]))), Outline.from_mask(mask)
    assert measure(working_view(photo, outline), outline, photo.field, None, greyscale=False).cut_off


def test_greyscale_has_no_colours_and_no_stolz_score():
    result = measured(painted(DISC, (60,) * 3, (190,) * 3), DISC, structures=2)
    assert result.colors is result.color_shares is result.stolz_abc is result.stolz_score is None
    assert to_row(result)["share_black"] is None
    assert result.border == 8


def test_stolz_score_needs_the_count_of_structures():
    mask = DISC & (Y > 200)
    assert measured(painted(mask), mask, 0.1).stolz_score is None
    result = measured(painted(mask), mask, 0.1, structures=3)
    assert (result.stolz_abc, result.stolz_score) == pytest.approx((1.3 + 0.8 + 0.5, 2.6 + 1.5))
    for wrong in (0, 6, 2.5):
        with pytest.raises(InputError, match="1 to 5"):
            measured(painted(mask), mask, structures=wrong)


@settings(quick, max_examples=60)
@given(st.integers(0, 10**6), st.sampled_from([1, 2, 6, 40]), st.sampled_from([1, 3, 40]))
def test_any_region_gives_finite_values_that_survive_json(seed, width, height):
    random = np.random.default_rng(seed)
    mask = np.zeros((64, 64), bool)
    x, y = random.integers(0, 24, 2)
    mask[y : y + height, x : x + width] = random.random((height, width)) < 0.6
    mask[y, x] = True
    result = measured(random.integers(0, 256, (64, 64, 3), np.uint8), mask, 0.1)
    assert from_json(Measurements, json.loads(json.dumps(to_json(result), allow_nan=False))) == result
    for one in declared(Measurements):
        if isinstance(value := getattr(result, one.name), int | float):
            assert (one.about.low or 0) <= value <= (one.about.high or value), one.name
    assert result.colors
    assert 0 < result.compactness <= 1


@pytest.mark.parametrize("name", ["ISIC_0012099", "ISIC_0012660", "ISIC_0014610"])
def test_a_real_lesion_turned_mirrored_or_enlarged(data, name):
    photo = read_photo(data / "full-size" / f"{name}.jpg")
    outline = Outline.from_mask(read_mask(data / "full-size" / f"{name}_segmentation.png"))
    view = photo.view(photo.size[0] // 4)
    pixels, mask = view.pixels, outline.mask_in(view)
    first = measured(pixels, mask)
    for zoom, other in [
        (1, measured(pixels[::-1], mask[::-1])),
        (1, measured(turned(pixels, 52), turned(mask * np.uint8(255), 52, cv2.BORDER_CONSTANT) > 127)),
        (4, measure(working_view(photo, outline), outline, photo.field, None, greyscale=False)),
    ]:
        sizes = (other.area_px / zoom**2, other.diameter_px / zoom, other.perimeter_px / zoom)
        assert sizes == pytest.approx((first.area_px, first.diameter_px, first.perimeter_px), rel=0.03)
        assert other.color_shares == pytest.approx(first.color_shares, abs=0.03)
        for ratio in ("shape_asymmetry", "color_asymmetry", "radial_asymmetry", "compactness"):
            assert getattr(other, ratio) == pytest.approx(getattr(first, ratio), abs=0.03)
