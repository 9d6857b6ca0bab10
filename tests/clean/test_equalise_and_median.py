import numpy as np
from scipy import ndimage, stats

from lesionkit.clean.equalise import equalise
from lesionkit.clean.median import median_filter


def test_equalised_grey_is_each_pixels_rank():
    grey = np.random.default_rng(0).normal(120, 12, (80, 100)).astype(np.uint8)
    ranks = stats.rankdata(grey, "max").reshape(grey.shape) / grey.size
    assert np.abs(equalise(np.dstack([grey] * 3)) - 255 * ranks).max() <= 1


def test_median_filter_matches_scipy():
    pixels = np.random.default_rng(0).integers(0, 256, (30, 40, 3), np.uint8)
    assert np.array_equal(median_filter(pixels), ndimage.median_filter(pixels, (5, 5, 1), mode="nearest"))
