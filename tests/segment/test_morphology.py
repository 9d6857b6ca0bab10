import numpy as np
import pytest
from drawn import ellipse

from lesionkit.segment.morphology import open_and_close, widened


def test_specks_and_cracks_go_and_the_shape_stays():
    disc = ellipse(30, 30, size=(100, 100))
    noisy = disc.copy()
    noisy[3:6, 3:6] = True
    noisy[35:65, 49:52] = False
    tidy = open_and_close(noisy)
    assert not tidy[:10].any()
    assert tidy[35:65, 49:52].all()
    assert (tidy != disc).sum() < 10


def test_closing_neither_joins_a_lesion_to_the_frame_nor_parts_it_from_it():
    near = ellipse(17, 17, size=(40, 40))
    assert not open_and_close(near, 1, 15)[0].any()
    assert open_and_close(np.ones((40, 40), bool), 5, 15).all()


def test_a_margin_is_a_share_of_the_radius():
    assert widened(ellipse(100, 100), 0.2).sum() == pytest.approx(np.pi * 120**2, rel=0.02)
    assert not widened(np.zeros((9, 9), bool), 0.2).any()
