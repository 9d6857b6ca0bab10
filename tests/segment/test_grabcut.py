from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from drawn import ellipse, painted

from lesionkit.evaluate.scores import overlap
from lesionkit.photo.geometry import Box
from lesionkit.segment.grabcut import grabcut


def noisy(pixels, spread):
    return (pixels + np.random.default_rng(0).normal(0, spread, pixels.shape)).clip(0, 255).astype(np.uint8)


def test_the_border_follows_the_pixels_and_not_the_box():
    y, x = np.mgrid[-50:50, -50:50] + 0.5
    lobed = np.hypot(x, y) < 32 + 4 * np.cos(8 * np.arctan2(y, x))
    assert overlap(lobed, ellipse(36, 36, size=(100, 100))).jaccard < 0.82
    assert overlap(lobed, grabcut(noisy(painted(lobed), 6), Box(14, 14, 86, 86))).jaccard > 0.98


def test_threads_and_earlier_random_draws_do_not_change_the_mask():
    faint = noisy(painted(ellipse(24, 18, 30, (64, 64)), colour=(212, 172, 148)), 25)

    def cut(seed):
        cv2.setRNGSeed(seed)
        return grabcut(faint, Box(9, 11, 55, 53)).tobytes()

    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(cut, range(1, 13))) == {cut(99)}


@pytest.mark.parametrize(
    "box", [Box(0, 0, 64, 48), Box(-50, -50, 200, 200), Box(30, 20, 33, 40), Box(31, 23, 31.2, 23.1)]
)
@pytest.mark.parametrize("spread", [0, 8])
def test_any_box_gives_a_mask_around_its_centre(box, spread):
    mask = grabcut(noisy(painted(np.ones((48, 64), bool)), spread), box)
    assert mask.shape == (48, 64)
    assert mask[23, 31]
