import io
import json

import cv2
import numpy as np
import pytest
from drawn import SKIN, ellipse, grown, painted, revisit
from drawn_visits import ANALYZER, DISC, OVAL, SIZE, blotched, darker_than_skin, lesion
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from plain_method import plain_analyzer

from lesionkit.analysis.method import Found
from lesionkit.change.compare import compare
from lesionkit.change.step import Step
from lesionkit.change.transform import moved
from lesionkit.errors import InputError
from lesionkit.photo.masks import read_mask
from lesionkit.photo.outline import Outline
from lesionkit.photo.read import PhotoError, read_photo


def compared(before, after, **options):
    return compare(before, after, analyzer=ANALYZER, **options)


def opened(png):
    return np.asarray(Image.open(io.BytesIO(png)), int)


@pytest.mark.parametrize(
    ("degrees", "zoom", "gains"), [(0, 1.3, 1), (65, 1.7, (0.7, 0.65, 0.75)), (200, 0.7, (1.1, 1.1, 0.9))]
)
def test_another_camera_position_is_not_growth(degrees, zoom, gains):
    before = lesion(OVAL)
    found = compared(before, revisit(before, degrees, zoom, (9, -6), gains))
    assert (found.grew, found.warnings, found.scale_source) == (False, (), "skin")
    assert found.relative_scale == pytest.approx(zoom, rel=0.005)
    assert (found.change.area, found.change.diameter, found.change.shape) == pytest.approx(
        (0, 0, 0), abs=0.03
    )
    assert found.change.colors_gained == found.change.colors_lost == []
    assert moved(np.array([200.5, 160.5]), found.transform) == pytest.approx((209.5, 154.5), abs=1)


def test_an_uncertain_outline_shows_growth_but_never_excludes_it():
    unsure = plain_analyzer(outline=lambda *given: Found(darker_than_skin(*given).outline, 0.4))
    before = lesion(OVAL)
    same, wider = (
        compare(before, after, analyzer=unsure) for after in (revisit(before, 20), grown(before, OVAL, 1.3))
    )
    assert (same.grew, wider.grew) == (None, True)
    slightly = compare(before, grown(before, OVAL, 1.15), analyzer=unsure)
    assert (slightly.grew, "may have grown" in slightly.message) == (None, True)
    assert same.warnings == wider.warnings == ("uncertain_outline",)


@pytest.mark.parametrize(("degrees", "zoom"), [(0, 1), (40, 1.25), (130, 1 / 1.3)])
def test_a_wider_lesion_on_the_same_skin_is_growth(degrees, zoom):
    before = lesion(OVAL)
    found = compared(before, revisit(grown(before, OVAL, 1.3), degrees, zoom), mm_per_pixel=(0.05, None))
    assert found.grew is True
    assert (found.change.diameter, found.change.area) == pytest.approx((0.3, 0.69), abs=0.03)
    assert found.change.diameter_mm == pytest.approx(0.3 * found.before.measurements.diameter_mm, rel=0.07)


def test_growth_across_the_short_axis_counts_and_shrinking_is_named():
    narrow, wide = (lesion(ellipse(80, b, 0, SIZE)) for b in (45, 59))
    found = compared(narrow, wide)
    assert (found.grew, found.change.diameter) == (True, pytest.approx(0, abs=0.01))
    found = compared(grown(narrow, ellipse(80, 45, 0, SIZE), 1.3), narrow)
    assert found.grew is False
    assert "23% narrower" in found.message


@pytest.mark.parametrize("lesion_seed", [2, None])
def test_on_featureless_skin_a_closer_camera_has_no_answer(lesion_seed):
    before = lesion(OVAL, None, lesion_seed)
    found = compared(revisit(before, seed=1), revisit(before, 30, 1.3))
    assert (found.grew, found.same_lesion, found.warnings) == (None, True, ("no_scale",))
    assert found.change.area is found.relative_scale is None


def test_what_belongs_to_the_camera_is_not_skin():
    y, x = np.mgrid[: SIZE[1], : SIZE[0]]
    radius = np.hypot(x - 200, y - 160)[..., None]
    photos = []
    for zoom in (1, 1.3):
        pixels = lesion(ellipse(50 * zoom, 40 * zoom, 0, SIZE), None, None)
        pixels = (pixels * (1 - radius**2 / 8e5 - 0.1 * (radius > 150))).astype(np.uint8)
        cv2.putText(
            pixels, "CLINIC 2 |.|.|.|.|.| 10 mm", (20, 295), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (255,) * 3, 2
        )
        for speck in [(60, 70), (330, 90), (300, 230), (90, 220)]:
            cv2.circle(pixels, speck, 3, (180, 150, 130), -1)
        photos.append(pixels)
    assert compared(*photos).grew is None


@pytest.mark.parametrize(("scales", "grew"), [(0.05, True), ((0.05, 0.05 / 1.3), False)])
def test_each_photo_has_its_own_scale(scales, grew):
    found = compared(painted(DISC), painted(ellipse(65, 65, 0, SIZE)), mm_per_pixel=scales)
    assert (found.grew, found.scale_source, found.warnings) == (grew, "scales", ())
    assert found.change.area_mm2 == pytest.approx(np.pi * (3.25**2 - 2.5**2) * grew, abs=0.3)


def test_scales_that_the_skin_contradicts():
    before = lesion(OVAL)
    closer = compared(before, revisit(before, 0, 1.3), mm_per_pixel=0.05)
    hidden = compared(before, grown(before, OVAL, 1.3), mm_per_pixel=(0.05, 0.05 / 1.3))
    mistaken = compared(before, revisit(before, 0, 1.25), mm_per_pixel=(0.04, 0.05))
    for found in (closer, hidden, mistaken):
        assert (found.grew, found.warnings) == (None, ("scales_disagree",))


def test_different_lesions_get_a_warning_and_no_answer():
    found = compared(lesion(OVAL), lesion(ellipse(60, 22, 0, SIZE), 3, 4), mm_per_pixel=0.05)
    assert (found.grew, found.same_lesion, found.warnings) == (None, False, ("different_lesion",))


def test_of_two_lesions_the_same_one_is_followed():
    def visit(radius):
        return lesion(ellipse(35, 35, 0, SIZE, (130, 160)) | ellipse(radius, radius, 0, SIZE, (280, 160)))

    found = compared(visit(25), visit(45))
    assert found.after.measurements.centre == pytest.approx((130, 160), abs=1)


def test_a_cut_off_lesion_never_reassures():
    whole, touching = (lesion(ellipse(a, a, 0, SIZE, (58, 160))) for a in (55, 75))
    assert compared(touching, touching, mm_per_pixel=0.05).grew is None
    assert compared(whole, whole[:, 30:], mm_per_pixel=0.05).grew is None
    found = compared(whole, touching, mm_per_pixel=0.05)
    assert (found.grew, found.warnings) == (True, ("cut_off",))
    assert "at least" in found.message


def test_a_photo_without_a_lesion_has_no_answer():
    found = compared(lesion(OVAL), np.full((100, 160, 3), SKIN, np.uint8))
    assert found.grew is found.change is found.difference() is None
    assert "later photo" in found.message
    assert opened(found.side_by_side()).shape[1] > 1000


def test_ones_own_outlines_are_used_as_they_are():
    outlines = Outline.from_mask(DISC), Outline.from_mask(ellipse(60, 60, 0, SIZE))
    found = compared(lesion(OVAL), lesion(OVAL), outlines=outlines)
    assert (found.before.outline, found.after.outline) == outlines
    assert found.change.diameter == pytest.approx(0.2, abs=0.01)


def test_a_new_colour_is_named_and_drawn_where_it_appeared():
    before = lesion(OVAL, colour=(140, 90, 55))
    after = np.where(ellipse(18, 18, 0, SIZE, (175, 160))[..., None], np.uint8(15), before)
    found = compared(before, revisit(after, 90))
    assert (found.grew, found.change.colors_gained) == (False, ["black"])
    assert "new black" in "".join(found.summary())
    picture = opened(found.difference())
    y, x = np.nonzero(picture[..., 0] - picture[..., 1] > 140)
    assert x.max() < picture.shape[1] / 2
    assert np.ptp(x) == pytest.approx(np.ptp(y), rel=0.1)
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["change"]["color_shares"]["black"] > 0.08


def test_bad_input_is_refused():
    with pytest.raises(PhotoError):
        compared(b"not a photo", painted(DISC))
    with pytest.raises(InputError, match="above zero"):
        compared(painted(DISC), painted(DISC), mm_per_pixel=(0.05, 0))


@pytest.mark.parametrize("name", ["ISIC_0012099", "ISIC_0012660"])
def test_real_skin_with_the_default_method(data, name):
    photo = read_photo(data / "full-size" / f"{name}.jpg")
    view = photo.view(720)
    mask = Outline.from_mask(read_mask(data / "full-size" / f"{name}_segmentation.png")).mask_in(view)
    assert compare(photo, revisit(view.pixels, 25, 1.25, (8, 5), (0.8, 0.75, 0.7))).grew is False
    assert compare(photo, revisit(grown(view.pixels, mask, 1.3), -15, 0.9)).grew is True


def test_growth_hidden_beyond_the_later_frame_is_not_ruled_out():
    before, after = lesion(DISC), lesion(DISC | ellipse(50, 15, 0, SIZE, (250, 160)))
    found = compared(before, after[:, :255])
    assert (found.grew, found.warnings) == (None, ("cut_off",))


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.floats(0, 360), st.floats(0.75, 1.4), st.floats(0.6, 1.1), st.integers(1, 99))
def test_no_camera_position_or_light_is_a_change(degrees, zoom, gain, seed):
    before = lesion(OVAL, seed, seed + 100)
    found = compared(before, revisit(before, degrees, zoom, (5, 3), gain, seed))
    assert (found.changed, found.headline) == (False, "Suspicious; no change measured")
    assert found.widening == pytest.approx(0, abs=0.02)


@pytest.mark.parametrize(
    ("centre", "where"), [((170, 150), "left"), ((200, 160), "middle"), ((225, 185), "lower right")]
)
def test_a_new_patch_is_a_change_and_is_placed(centre, where):
    before = lesion(OVAL)
    found = compared(before, revisit(blotched(before, centre), 120, 1.2))
    assert (found.grew, found.changed, found.headline) == (False, True, "New or darker pigment; suspicious")
    assert found.message.startswith(f"The lesion has a new or darker patch of pigment at its {where}.")
    (patch,) = found.patches
    assert (patch.x, patch.y) == pytest.approx(moved(np.array(centre), found.transform), abs=4)
    assert patch.share == pytest.approx(np.pi * 18**2 / OVAL.sum(), rel=0.3)
    assert Step.from_json(found.to_json()).changes == found.changes


def test_a_patch_needs_no_scale_and_a_hair_is_none():
    before = lesion(OVAL, None)
    found = compared(revisit(before, seed=1), revisit(blotched(before, (180, 160)), 30, 1.2))
    assert (found.grew, found.changed) == (None, True)
    hairy = cv2.line(lesion(OVAL), (150, 120), (250, 200), (30, 20, 15), 2)
    assert compared(lesion(OVAL), revisit(hairy, 30)).changed is False


def test_a_new_lobe_is_a_change_of_shape():
    lobe = ellipse(24, 20, 0, SIZE, (200, 205))
    found = compared(lesion(ellipse(70, 40, 0, SIZE)), revisit(lesion(ellipse(70, 40, 0, SIZE) | lobe), 70))
    assert (found.grew, found.changed) == (False, True)
    assert "changed shape, most at its bottom" in found.message


@pytest.mark.parametrize("drawn", [0, 1])
@pytest.mark.parametrize("growth", [1, 1.2])
@pytest.mark.parametrize("looseness", [0.82, 1.15])
def test_one_drawn_outline_is_carried_to_the_other_visit(drawn, growth, looseness):
    before = lesion(DISC)
    radius = 50 * looseness * (1.1 * growth if drawn else 1)
    outlines = [None, None]
    outlines[drawn] = Outline.from_mask(ellipse(radius, radius, 0, SIZE))
    found = compared(before, revisit(grown(before, DISC, growth), 40, 1.1), outlines=outlines)
    assert found.grew is found.changed is (growth > 1)
    assert found.change.diameter == pytest.approx(growth - 1, abs=0.03)
    sizes = [result.measurements.diameter_px for result in (found.before, found.after)]
    assert sizes == pytest.approx([100 * looseness, 110 * looseness * growth], rel=0.04)


def test_one_scale_for_a_resized_photo_gives_no_verdict_on_smooth_skin():
    before = lesion(OVAL, None)
    smaller = cv2.resize(grown(before, OVAL, 1.3), None, fx=1 / 1.3, fy=1 / 1.3, interpolation=cv2.INTER_AREA)
    found = compared(before, smaller, mm_per_pixel=0.05)
    assert (found.grew, found.changed, found.warnings) == (None, None, ("resized",))
    assert "different sizes" in found.message
    assert compared(before, smaller, mm_per_pixel=(0.05, 0.065)).grew is True
    upright = np.ascontiguousarray(np.rot90(before))
    assert compared(before, upright, mm_per_pixel=0.05).grew is False


def test_one_photo_given_twice_is_named():
    assert compared(lesion(OVAL), revisit(lesion(OVAL))).warnings == ("same_photo",)
