import numpy as np
from scipy import ndimage, stats

from lesionkit.clean.equalise import equalise
from lesionkit.clean.median import median_filter


def test_equalised_grey_is_each_pixels_rank():
    grey = np.random.default_rng(0).normal(120, 12, (80, 100)).astype(np.uint8)
    ranks = stats.rankdata(grey, "max").reshape(grey.shape) / grey.size
    assert np.abs(equalise(grey, limit=0) - 255 * ranks).max() <= 1


def test_the_limit_bounds_how_far_levels_are_spread():
    grey = np.random.default_rng(0).normal(120, 6, (200, 200)).astype(np.uint8)
    assert 1.5 * grey.std() < equalise(grey, limit=2).std() < 3 * grey.std()


def test_median_filter_matches_scipy():
    pixels = np.random.default_rng(0).integers(0, 256, (30, 40, 3), np.uint8)
    assert np.array_equal(median_filter(pixels), ndimage.median_filter(pixels, (5, 5, 1), mode="nearest"))
