import math

import pytest
import torch
from torchvision.ops import sigmoid_focal_loss

from lesionkit.train.losses import LOSSES


def square(left, side):
    mask = torch.zeros(1, 1, 400, 400)
    mask[..., :side, left : left + side] = 1
    return mask


# 30,000 pixels shared, 60,000 predicted in excess, and 10,000 missed.
TRUTH, SURE = square(0, 200), 60 * square(50, 300) - 30
BCE = 30 * 70_000 / 160_000
DICE = 1 - 60_000 / 130_000
TVERSKY = 1 - 30_000 / (30_000 + 0.3 * 60_000 + 0.7 * 10_000)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("bce", BCE),
        ("dice", DICE),
        ("bce_dice", 0.2 * BCE + 0.8 * DICE),
        ("tversky", TVERSKY),
        ("focal_tversky", TVERSKY**0.75),
        ("bce_jaccard", BCE + 0.7),
    ],
)
def test_a_loss_has_its_value_for_two_squares(name, expected):
    assert LOSSES[name](SURE, TRUTH).item() == pytest.approx(expected, abs=1e-3)


def test_the_focal_loss_is_torchvisions():
    logits = 3 * torch.randn(TRUTH.shape, generator=torch.Generator().manual_seed(0))
    torch.testing.assert_close(
        LOSSES["focal"](logits, TRUTH), sigmoid_focal_loss(logits, TRUTH, -1, 2, "mean")
    )


@pytest.mark.parametrize("name", LOSSES)
@pytest.mark.parametrize("truth", [TRUTH, 0 * TRUTH])
def test_a_perfect_answer_costs_nothing_and_has_a_gradient(name, truth):
    logits = (200 * truth - 100).requires_grad_()
    loss = LOSSES[name](logits, truth)
    loss.backward()
    assert math.isclose(loss.item(), 0, abs_tol=1e-4)
    assert logits.grad.isfinite().all()
