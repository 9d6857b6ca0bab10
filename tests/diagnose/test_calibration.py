import numpy as np
import pytest

from lesionkit.diagnose.calibration import (
    calibrated,
    fit_calibration,
    read_logits,
    softmax,
)
from lesionkit.diagnose.diagnosis import DIAGNOSES
from lesionkit.models.card import Card

CARD = Card("x", "diagnosis", (32, 32), classes=DIAGNOSES)


@pytest.fixture(scope="module")
def cases():
    """True probabilities, labels drawn from them, and the logits of an overconfident, biased classifier."""
    rng = np.random.default_rng(0)
    true_logits = rng.normal(0, 2, (4000, 8))
    labels = np.argmax(true_logits + rng.gumbel(size=true_logits.shape), axis=1)
    return softmax(true_logits), labels, 3 * true_logits + np.arange(8)


def test_calibration_recovers_the_true_probabilities(cases):
    true, labels, logits = cases
    card = fit_calibration(CARD, logits, np.eye(8, dtype=bool)[labels])
    assert np.abs(calibrated(logits, card) - true).mean() < 0.01 < np.abs(softmax(logits) - true).mean()
    assert card.priors == pytest.approx(np.bincount(labels) / len(labels), abs=0.005)


def test_another_cancer_is_suspicious_though_melanoma_is_unlikely():
    card = Card("x", "diagnosis", (32, 32), classes=DIAGNOSES, operating_point={"threshold": 0.1})
    diagnosis = read_logits(9 * np.eye(8)[DIAGNOSES.index("bcc")], card)
    assert diagnosis.melanoma_probability < 0.001
    assert diagnosis.suspicious is True


def test_a_card_without_an_operating_point_gives_no_verdict():
    assert read_logits(np.zeros(8), CARD).suspicious is None
