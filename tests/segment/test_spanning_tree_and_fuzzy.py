import numpy as np
import pytest
from drawn import ellipse
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from lesionkit.evaluate.scores import overlap
from lesionkit.photo.geometry import Box
from lesionkit.segment.fuzzy import fuzzy_threshold, second_pass
from lesionkit.segment.spanning_tree import first_pass, tree_weights


def prim(matrix):
    reached, total = {0}, 0
    while len(reached) < 4:
        weight, vertex = min(
            (min(matrix[a][b], matrix[b][a]), b) for a in reached for b in range(4) if b not in reached
        )
        reached.add(vertex)
        total += weight
    return total


@settings(max_examples=60, derandomize=True, deadline=None)
@given(arrays(np.uint8, st.tuples(st.integers(4, 14), st.integers(4, 14)), fill=st.nothing()))
def test_weights_are_those_of_prims_algorithm(grey):
    rows, columns = (range(0, side - 3, 4) for side in grey.shape)
    expected = [[prim(grey[y : y + 4, x : x + 4].tolist()) for x in columns] for y in rows]
    assert tree_weights(grey).tolist() == expected


def test_the_threshold_is_the_area_under_the_l_function():
    levels = np.linspace(0, 765, 76_501)
    area = np.trapezoid(np.interp(levels, (200, 600), (1, 0)), levels)
    assert fuzzy_threshold(np.array([90, 150, 200, 210, 600])) == pytest.approx(area)


def test_the_second_pass_drops_the_skin_that_the_first_lets_through():
    lesion = ellipse(110, 80, 40, (400, 400))
    grey = np.random.default_rng(0).normal(np.where(lesion, 80, 190), 8).astype(np.uint8)
    weights, truth = tree_weights(grey), lesion[2::4, 2::4]
    first = first_pass(weights, Box(101, 106, 299, 294))
    second = second_pass(weights, first)
    assert not (second & ~first).any()
    assert overlap(truth, first).jaccard < 0.92 < overlap(truth, second).jaccard


def test_a_box_with_no_skin_around_it_keeps_every_block():
    assert first_pass(np.arange(100).reshape(10, 10), Box(-40, -40, 80, 80)).all()


def test_nothing_kept_stays_nothing():
    assert not second_pass(np.ones((3, 3)), np.zeros((3, 3), bool)).any()
