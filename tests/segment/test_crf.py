import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lesionkit.evaluate.scores import overlap
from lesionkit.segment import crf


def brute_force(pixels, values, spatial, bilateral, gap=1):
    """Mean field with a matrix of all pairs, two labels and the Potts model."""
    places = np.indices(values.shape).reshape(2, -1).T
    steps = places[:, None] - places
    distances = np.square(steps).sum(axis=2)
    colours = pixels.reshape(-1, 3).astype(float)
    near = np.exp(-distances / (2 * crf.SPATIAL_SIGMA_PX**2)) * (np.abs(steps).max(axis=2) <= 2)
    alike = np.exp(
        -distances / (2 * (gap * crf.REACH / 2) ** 2)
        - np.square(colours[:, None] - colours).sum(axis=2) / (2 * crf.COLOUR_SIGMA**2)
    ) * ((distances <= (gap * crf.REACH) ** 2) & (steps % gap == 0).all(axis=2))
    pairs = 0
    for weight, kernel in ((spatial, near), (bilateral, alike)):
        np.fill_diagonal(kernel, 0)
        pairs = pairs + weight * kernel / (kernel.sum(axis=1, keepdims=True) + 1e-6)
    beliefs = prior = np.column_stack([1 - values.ravel(), values.ravel()]).astype(float)
    for _ in range(crf.ITERATIONS):
        beliefs = prior * np.exp(-pairs @ beliefs @ (1 - np.eye(2)))
        beliefs /= beliefs.sum(axis=1, keepdims=True)
    return beliefs[:, 1].reshape(values.shape)


def random_input(shape, seed):
    random = np.random.default_rng(seed)
    return random.integers(100, 140, (*shape, 3), np.uint8), random.uniform(0.02, 0.98, shape).astype(
        np.float32
    )


@given(st.integers(1, 14), st.integers(1, 14), st.floats(0, 6), st.floats(0, 6), st.integers(0, 99))
def test_it_is_brute_force_mean_field(height, width, spatial, bilateral, seed):
    pixels, values = random_input((height, width), seed)
    refined = crf.Crf(pixels).refine(values, spatial, bilateral)
    assert refined == pytest.approx(brute_force(pixels, values, spatial, bilateral), abs=1e-3)


def test_a_larger_picture_has_gaps_between_the_neighbours():
    pixels, values = random_input((3, 256), 0)
    assert crf.Crf(pixels).refine(values, 1, 4) == pytest.approx(
        brute_force(pixels, values, 1, 4, gap=2), abs=1e-3
    )


def test_it_moves_a_loose_border_to_the_edge_in_the_picture():
    radii = np.hypot(*(np.indices((64, 64)) - 32))
    pixels = np.where(radii[..., None] < 16, (90, 60, 40), (210, 170, 150)).astype(np.uint8)
    values = (1 / (1 + np.exp((radii - 18) / 2))).astype(np.float32)
    assert overlap(radii < 16, values > 0.5).jaccard < 0.8
    assert overlap(radii < 16, crf.Crf(pixels).refine(values, 0, 8) > 0.5).jaccard > 0.97


def test_a_map_of_zeros_and_ones_stays_finite():
    pixels, values = random_input((8, 8), 0)
    assert np.isfinite(crf.Crf(pixels).refine(values.round(), 4, 8)).all()
