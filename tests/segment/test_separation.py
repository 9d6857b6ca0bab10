import numpy as np
import pytest
from drawn import ellipse, painted

from lesionkit.segment.separation import separation


def test_only_the_true_border_explains_all_the_colour():
    lesion = ellipse(60, 40)
    assert separation(painted(lesion), lesion) == pytest.approx(1, abs=1e-3)
    assert separation(painted(lesion), ellipse(60, 40, 90)) < 0.5


@pytest.mark.parametrize("mask", [np.zeros((9, 9), bool), np.ones((9, 9), bool), np.eye(9, dtype=bool)])
def test_nothing_to_part_scores_zero(mask):
    assert separation(np.full((9, 9, 3), 100, np.uint8), mask) == 0
