import numpy as np
import pytest
from drawn import BROWN, ellipse, painted
from sklearn.cluster import KMeans

from lesionkit.evaluate.scores import overlap
from lesionkit.segment.kmeans import kmeans, kmeans_lesion

SIZE = (128, 96)


@pytest.mark.parametrize("k", [2, 3])
def test_clusters_are_those_of_scikit_learn(k):
    values = np.random.default_rng(k).normal(np.repeat(np.arange(k) * 5, 200))
    clusters, centres = kmeans(values, k)
    reference = KMeans(k, n_init=3, tol=0, random_state=0).fit(values[:, None])
    assert centres == pytest.approx(np.sort(reference.cluster_centers_[:, 0]), abs=0.03)
    assert np.array_equal(clusters, np.abs(values[:, None] - centres).argmin(axis=1))


def test_a_vignette_and_uneven_light_are_not_the_lesion():
    lesion = ellipse(24, 16, 20, SIZE)
    lit = painted(lesion) * np.linspace(0.75, 1, SIZE[0])[:, None] * ellipse(62, 62, size=SIZE)[..., None]
    found, rivals = kmeans_lesion(lit.astype(np.uint8))
    assert not rivals.any()
    assert found[lesion].all()
    assert overlap(lesion, found).jaccard > 0.8


def test_a_point_chooses_among_lesions():
    middle, other = ellipse(14, 14, size=SIZE), ellipse(9, 9, size=SIZE, centre=(105, 25))
    pixels = painted(middle | other)
    found, rivals = kmeans_lesion(pixels)
    assert overlap(middle, found).jaccard > 0.8
    assert overlap(other, rivals).jaccard > 0.8
    assert overlap(other, kmeans_lesion(pixels, point=(105, 25))[0]).jaccard > 0.7


def test_plain_skin_has_no_lesion():
    grain = np.random.default_rng(0).normal(0, 2, (96, 128, 1))
    assert not kmeans_lesion((painted(np.zeros((96, 128), bool)) + grain).astype(np.uint8))[0].any()


@pytest.mark.parametrize("shape", [(96, 128), (1, 128), (2, 2)])
@pytest.mark.parametrize("colour", [(0, 0, 0), BROWN])
def test_one_colour_has_no_lesion(shape, colour):
    assert not kmeans_lesion(painted(np.ones(shape, bool), colour))[0].any()
