import io
import json

import cv2
import numpy as np
import pytest
from drawn import SKIN, ellipse, grown, painted, revisit
from PIL import Image
from plain_method import plain_analyzer

from lesionkit.analysis.method import Found
from lesionkit.change.compare import compare
from lesionkit.change.registration import moved
from lesionkit.errors import InputError
from lesionkit.photo.masks import read_mask
from lesionkit.photo.outline import Outline
from lesionkit.photo.read import PhotoError, read_photo

SIZE = (400, 320)
OVAL = ellipse(62, 48, 20, SIZE) | ellipse(25, 25, 0, SIZE, (235, 125))
DISC = ellipse(50, 50, 0, SIZE)


def darker_than_skin(photo, target):
    view = photo.view(photo.size, target.region)
    red = cv2.medianBlur(view.pixels[..., 0], 5)
    _, regions = cv2.connectedComponents(np.uint8(red < 0.72 * np.percentile(red, 80)))
    at = target.point and regions[tuple(view.to_view(target.point).astype(int)[::-1])]
    return Found(Outline.from_mask(regions == at if at else regions > 0, photo.size, view.box), 1.0)


ANALYZER = plain_analyzer(outline=darker_than_skin)


def grain(seed):
    noise = np.random.default_rng(seed).standard_normal(SIZE[::-1])
    return np.exp(0.2 * cv2.GaussianBlur(noise, (0, 0), 2))[..., None]


def lesion(mask, skin_seed=1, lesion_seed=2, **colours):
    """A seed of None leaves that part featureless."""
    skin, inner = (1 if seed is None else grain(seed) for seed in (skin_seed, lesion_seed))
    return (
        (painted(mask, **colours) * np.where(mask[..., None], inner**3, skin)).clip(0, 255).astype(np.uint8)
    )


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
    same, wider = (compare(before, after, analyzer=unsure) for after in (before, grown(before, OVAL, 1.3)))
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
