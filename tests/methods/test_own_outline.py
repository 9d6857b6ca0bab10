import numpy as np
import pytest

from lesionkit.errors import InputError
from lesionkit.methods.own_outline import drawn_outline
from lesionkit.photo.read import read_photo

PHOTO = read_photo(np.random.default_rng(0).integers(100, 200, (300, 400, 3), np.uint8))


def test_only_what_lies_in_the_photo_counts():
    assert drawn_outline([[-50, -50], [100, -50], [100, 80], [-50, 80]], PHOTO).area_px == 100 * 80


def test_a_figure_of_eight_does_not_cancel_itself():
    outline = drawn_outline([[0, 0], [200, 200], [200, 0], [0, 200]], PHOTO)
    assert outline.area_px == pytest.approx(outline.mask().sum(), rel=0.02)
    assert outline.area_px > 9_800


def test_an_endless_scribble_is_refused():
    with pytest.raises(InputError, match="100 times"):
        drawn_outline([[i / 10, 300 * (i % 2)] for i in range(1000)], PHOTO)
