"""The ruler reader on drawn rulers, whose scale is known, and on what only looks like one."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from drawn_hair import with_hair
from drawn_rulers import AMBIGUOUS, TUNED, Design, photographed, with_ruler
from hypothesis import given, settings
from hypothesis import strategies as st

from lesionkit.measure.ruler.find import find_ruler
from lesionkit.photo.read import read_photo

DASHES = TUNED["dashes"]


def read(pixels, dermoscopic=True):
    return find_ruler(read_photo(pixels), dermoscopic)


def scale_of(pixels, dermoscopic=True):
    ruler = read(pixels, dermoscopic)
    return ruler.mm_per_pixel if ruler and ruler.sure else None


@pytest.mark.parametrize("name", TUNED)
def test_each_design_gives_its_scale(sample, name):
    photo, mm_per_pixel = photographed(sample[0], TUNED[name], 0)
    assert scale_of(photo, "camera" not in name) == pytest.approx(mm_per_pixel, rel=0.01)


@settings(max_examples=15)
@given(angle=st.floats(0, 2 * np.pi), mm_per_pixel=st.floats(0.015, 0.035))
def test_any_angle_and_size(sample, angle, mm_per_pixel):
    assert scale_of(with_ruler(sample[0], DASHES, mm_per_pixel, angle)) == pytest.approx(
        mm_per_pixel, rel=0.01
    )


@pytest.mark.parametrize("zoom", [0.6, 1, 3.5])
def test_the_ticks_lie_on_the_drawn_ones_in_a_letterboxed_photo_of_any_size(sample, zoom):
    pixels = np.pad(with_ruler(sample[0], DASHES, 0.02), ((0, 0), (100, 100), (0, 0)))
    ruler = read(cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC))
    ticks = np.array(sorted(ruler.ticks)) / zoom
    assert ticks[:, 0] == pytest.approx(100 + 384 + 50 * np.arange(-5, 6), abs=1.5)
    assert np.abs(ticks[:, 1] - ticks[:, 3]) == pytest.approx([50, 25, 25, 25, 25] * 2 + [50], abs=4)


def test_four_ticks_give_a_scale_and_three_only_an_offer(sample):
    assert scale_of(with_ruler(sample[0], replace(DASHES, span=3), 0.02)) == pytest.approx(0.02, rel=0.01)
    three = read(with_ruler(sample[0], replace(DASHES, span=2), 0.02))
    assert not three.sure and three.mm_per_pixel == pytest.approx(0.02, rel=0.01)


@pytest.mark.parametrize("name", AMBIGUOUS)
@pytest.mark.parametrize("dermoscopic", [True, False])
def test_ticks_of_unknown_spacing_are_found_and_give_no_scale(sample, name, dermoscopic):
    assert not read(with_ruler(sample[0], AMBIGUOUS[name], 0.03), dermoscopic).sure


@pytest.mark.parametrize(
    ("name", "mm_per_pixel", "dermoscopic"),
    [("comb", 0.015, False), ("centred tenths", 0.012, False), ("sticker, by camera", 0.12, True)],
)
def test_a_mistaken_kind_of_photo_does_not_turn_tenths_into_millimetres(
    sample, name, mm_per_pixel, dermoscopic
):
    pixels = with_ruler(sample[0], TUNED[name], mm_per_pixel, offset=0.42)
    assert scale_of(pixels, not dermoscopic) == pytest.approx(mm_per_pixel, rel=0.01)
    assert scale_of(pixels, dermoscopic) is None


def test_tenths_in_a_tight_crop_are_not_taken_for_millimetres(sample):
    skin = cv2.resize(sample[0][:120, 300:460], (768, 576))
    assert not read(with_ruler(skin, TUNED["comb"], 0.0045)).sure


def test_two_rulers_that_disagree_give_no_scale(sample):
    assert scale_of(with_ruler(with_ruler(sample[0], DASHES, 0.02), DASHES, 0.026, np.pi)) is None


def test_a_ruler_seen_aslant_gives_no_scale(sample):
    aslant = np.array([[1.3, 0, 0], [0.1, 1, 0], [0.0005, 0, 1]])
    pixels = with_ruler(sample[0], replace(DASHES, span=14), 0.02)
    assert not read(cv2.warpPerspective(pixels, aslant, (768, 576), borderMode=cv2.BORDER_REFLECT)).sure


@pytest.mark.parametrize("seed", range(4))
def test_hair_stubble_and_ridges_give_no_scale(sample, seed):
    random = np.random.default_rng(seed)
    stubble = sample[0].copy()
    for place, angle in zip(random.uniform(0, 768, (250, 2)), random.normal(seed, 0.1, 250), strict=True):
        end = place + random.uniform(12, 30) * np.array([np.cos(angle), np.sin(angle)])
        cv2.line(stubble, place.astype(int), end.astype(int), (40, 30, 25), 2, cv2.LINE_AA)
    ridges = with_ruler(sample[0], Design(0.5, {1: 30}, 0.1, span=20), 0.02, seed, offset=1, opacity=0.4)
    assert [scale_of(pixels) for pixels in (with_hair(sample[0], 60, seed), stubble, ridges)] == [None] * 3


@settings(max_examples=25)
@given(height=st.integers(1, 900), width=st.integers(1, 900), grain=st.integers(1, 40))
def test_noise_of_any_shape_gives_no_scale(height, width, grain):
    noise = np.random.default_rng(grain).integers(
        0, 256, (1 + height // grain, 1 + width // grain, 3), np.uint8
    )
    assert scale_of(cv2.resize(noise, (width, height))) is None


def test_real_tenths_and_real_photos_without_a_ruler(data):
    """Each ruler spans 10 mm; its length in pixels is model-labelled."""
    for name, length_px in {"0012099": 1282, "0012660": 993, "0013082": 1672}.items():
        assert scale_of(data / f"full-size/ISIC_{name}.jpg") == pytest.approx(10 / length_px, rel=0.02)
    for name in ("0009995", "0014610", "0014633"):
        assert read(data / f"full-size/ISIC_{name}.jpg") is None
