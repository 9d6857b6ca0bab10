import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lesionkit.errors import InputError
from lesionkit.photo.read import read_photo
from lesionkit.web.drawing import drawn_outline

PHOTO = read_photo(np.random.default_rng(0).integers(100, 200, (300, 400, 3), np.uint8))


def test_a_sound_ring_is_kept_as_it_is():
    ring = [[10.5, 20.25], [300, 40], [150, 280]]
    assert drawn_outline(ring, PHOTO).points.tolist() == ring


def test_a_figure_of_eight_does_not_cancel_itself():
    area = drawn_outline([[0, 0], [200, 200], [200, 0], [0, 200]], PHOTO).area_px
    assert area in (pytest.approx(10_000, rel=0.02), pytest.approx(20_000, rel=0.02))


@given(st.lists(st.tuples(st.integers(-50, 450), st.integers(-50, 350)), min_size=3, max_size=12))
def test_any_scribble_has_the_area_of_its_mask_or_is_refused(ring):
    try:
        outline = drawn_outline(ring, PHOTO)
    except InputError:
        return
    assert outline.area_px == pytest.approx(outline.mask().sum(), rel=0.03, abs=150)
