import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import ndimage
from skimage.measure import points_in_poly

from lesionkit.errors import InputError
from lesionkit.photo.geometry import Box
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import View

quick = settings(max_examples=150, derandomize=True, deadline=None)
EIGHT = np.ones((3, 3))


@quick
@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=18), fill=st.nothing()))
def test_a_mask_comes_back_as_its_largest_region_filled(mask):
    outline = Outline.from_mask(mask)
    labels, count = ndimage.label(ndimage.binary_fill_holes(mask), EIGHT)
    if not count:
        assert outline is None
        return
    largest = np.bincount(labels.ravel())[1:].max()
    assert (outline.mask() == (labels == labels[outline.mask()][0])).all()
    assert outline.mask().sum() == largest
    assert outline.area_px == largest - 0.5  # the polygon cuts the region's corners


@quick
@given(st.integers(0, 10**6), st.integers(1, 40), st.integers(1, 40))
def test_a_polygon_covers_the_pixels_whose_centres_it_holds(seed, width, height):
    points = np.random.default_rng(seed).uniform(-10, 50, (7, 2))
    centres = np.mgrid[:height, :width][::-1].reshape(2, -1).T + 0.5
    assert (Outline(points, (width, height)).mask().ravel() == points_in_poly(centres, points)).all()


@quick
@given(st.integers(0, 10**6), st.floats(0.5, 6))
def test_a_map_gives_a_mask_of_one_region_without_holes(seed, zoom):
    values = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(30, 40)), 1.5)
    mask = Outline.from_field(values, 0, (round(40 * zoom), round(30 * zoom))).mask()
    assert ndimage.label(mask, EIGHT)[1] == 1
    assert (ndimage.binary_fill_holes(mask) == mask).all()


def test_a_coarse_map_gives_a_smooth_border():
    y, x = np.mgrid[:40, :40] + 0.5
    outline = Outline.from_field(12 - np.hypot(x - 20, y - 20), 0, (4000, 3000), Box(1000, 500, 3000, 2500))
    assert np.hypot(*(outline.points - (2000, 1500)).T) == pytest.approx(600, abs=2)
    assert outline.area_px == pytest.approx(np.pi * 600**2, rel=0.005)
    assert not outline.touches(Box(0, 0, 4000, 3000)) and outline.touches(Box(1400, 0, 4000, 3000))
    view = View(np.zeros((100, 100, 3), np.uint8), Box(2000, 1500, 3000, 2500))
    assert outline.mask_in(view).sum() == pytest.approx(np.pi * 60**2 / 4, rel=0.01)


def test_a_figure_of_eight_is_untangled():
    eight = Outline([(10, 10), (90, 71), (90, 10), (10, 71)], (100, 80))
    assert eight.area_px == 0
    assert eight.in_one_piece().area_px == pytest.approx(eight.in_one_piece().mask().sum(), abs=1)
    assert eight.in_one_piece().area_px > 1000


def test_a_region_cut_by_the_frame_reaches_it():
    assert Outline.from_field(np.ones((6, 8)), 0.5, (80, 60)).box == (0, 0, 80, 60)


@pytest.mark.parametrize("points", [[], [[0, 0], [1, 1]], [[0, 0], [1, 1], [np.nan, 0]]])
def test_what_is_no_polygon_is_refused(points):
    with pytest.raises(InputError):
        Outline(points, (10, 10))
