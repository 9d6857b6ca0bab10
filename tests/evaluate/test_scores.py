import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest, norm
from sklearn import metrics

from lesionkit.evaluate import scores
from lesionkit.evaluate.intervals import estimate

quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)
tied_scores = st.lists(st.tuples(st.booleans(), st.sampled_from([0, 0.1, 0.5, 0.51, 1])), max_size=30).map(
    lambda pairs: list(zip(*pairs, (True, 0.5), (False, 0.1), strict=True))
)


@quick
@given(tied_scores)
def test_ranking_scores_agree_with_scikit_learn(columns):
    assert scores.auc(*columns) == pytest.approx(metrics.roc_auc_score(*columns))
    assert scores.average_precision(*columns) == pytest.approx(metrics.average_precision_score(*columns))


@quick
@given(tied_scores)
def test_calibration_error_ignores_the_order_of_the_rows(columns):
    backwards = [column[::-1] for column in columns]
    assert scores.calibration_error(*columns) == pytest.approx(scores.calibration_error(*backwards))


def test_calibration_error_over_bins_of_equal_count():
    probabilities = np.linspace(0.01, 0.2, 20) ** 2
    truth = np.arange(20) % 3 == 0
    expected = np.abs((probabilities - truth).reshape(10, 2).mean(axis=1)).mean()
    assert scores.calibration_error(truth, probabilities) == pytest.approx(expected)
    assert scores.calibration_error([1] * 5 + [0] * 15, [0.25] * 20) == pytest.approx(0)


def test_two_squares_of_known_overlap():
    truth, predicted = np.zeros((2, 10, 10), bool)
    truth[:4, :4] = predicted[2:6, :2] = True
    found = scores.overlap(truth, predicted)
    assert (found.jaccard, found.sensitivity, found.precision) == (4 / 20, 4 / 16, 4 / 8)
    assert scores.overlap(truth, truth & False).precision == 0


def test_a_score_that_the_data_cannot_define_is_nan():
    undefined = [scores.auc([1, 1], [0.2, 0.3]), scores.auc([], []), scores.average_precision([0], [0.5])]
    assert all(map(math.isnan, [*undefined, scores.balanced_accuracy(["a"], ["a"])]))


def test_the_interval_matches_theory_and_is_not_narrowed_by_repeat_photos():
    values = np.random.default_rng(0).normal(size=100)
    patients = [str(number) for number in range(100)]
    low, high = estimate(np.mean, patients, values).interval
    assert high - low == pytest.approx(2 * 1.96 * values.std() / 10, rel=0.1)
    assert estimate(np.mean, patients * 9, np.tile(values, 9)).interval == pytest.approx((low, high))


def test_no_interval_is_claimed_from_few_patients_or_a_perfect_record():
    assert estimate(np.mean, ["a", "b"] * 20, np.arange(40)).interval is None
    assert estimate(np.mean, list("abcdefghijkl"), np.ones(12)).interval is None


@pytest.mark.parametrize(("hits", "count"), [(12, 12), (0, 3), (11, 12), (1, 1), (198, 200)])
def test_a_share_of_few_has_wilsons_interval(hits, count):
    figure = estimate(np.mean, list(map(str, range(count))), np.arange(count) < hits)
    assert figure.interval == pytest.approx(binomtest(hits, count).proportion_ci(method="wilson"), abs=2e-4)


def test_the_interval_of_an_auc_of_three_melanomas_holds_the_truth():
    random, truth, true_auc = np.random.default_rng(0), np.arange(60) < 3, norm.cdf(1.8 / 2**0.5)
    given = random.normal(1.8 * truth, size=(200, 60))
    intervals = [estimate(scores.auc, list(map(str, range(60))), truth, row).interval for row in given]
    assert np.mean([low <= true_auc <= high for low, high in intervals]) > 0.93
