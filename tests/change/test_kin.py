import numpy as np
import pytest

from lesionkit.change.kin import mutual_nearest, turnless


@pytest.mark.parametrize(("count", "patients"), [(1, 1), (5, 1), (40, 6), (300, 200)])
def test_mutual_nearest_agrees_with_a_plain_search(count, patients):
    random = np.random.default_rng(count)
    vectors, owners = random.random((count, 8)), random.integers(patients, size=count)
    cosines = vectors @ vectors.T / np.outer(*[np.linalg.norm(vectors, axis=1)] * 2)
    nearest = [
        max(np.flatnonzero(owners != owner), key=row.__getitem__, default=-1)
        for owner, row in zip(owners, cosines, strict=True)
    ]
    expected = [(i, j) for i, j in enumerate(nearest) if i < j and nearest[j] == i]
    assert mutual_nearest(vectors, owners) == expected


def test_a_turned_lesion_looks_the_same():
    signature = np.random.default_rng(0).integers(-40, 40, (4, 10, 32))
    assert turnless(np.roll(signature, 11, axis=2)) == pytest.approx(turnless(signature), abs=0.011)
