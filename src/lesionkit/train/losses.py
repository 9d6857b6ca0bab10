"""Losses of an outline network: logits and a mask from 0 to 1, both (batch, 1, height, width).

Overlap is taken for each image and then averaged, as the scores are.
"""

from collections.abc import Callable

from torch import Tensor
from torch.nn import functional

_SMOOTHING_PX = 20.0  # makes an empty prediction a perfect score for an empty mask
_MISSED_WEIGHT = 0.7  # Tversky's β, as Salehi et al. 2017 set it


def _overlap(logits: Tensor, mask: Tensor, extra_weight: float, missed_weight: float) -> Tensor:
    """Each image's soft Tversky index. Weights of 1 make it Jaccard's, and weights of a half Dice's."""
    predicted = logits.sigmoid()
    shared = (predicted * mask).sum((1, 2, 3))
    extra, missed = predicted.sum((1, 2, 3)) - shared, mask.sum((1, 2, 3)) - shared
    return (shared + _SMOOTHING_PX) / (shared + extra_weight * extra + missed_weight * missed + _SMOOTHING_PX)


def bce(logits: Tensor, mask: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, mask)


def dice(logits: Tensor, mask: Tensor) -> Tensor:
    return 1 - _overlap(logits, mask, 0.5, 0.5).mean()


def bce_dice(logits: Tensor, mask: Tensor) -> Tensor:
    return 0.2 * bce(logits, mask) + 0.8 * dice(logits, mask)


def focal(logits: Tensor, mask: Tensor) -> Tensor:
    """Lin et al. 2017 with a focusing power of 2, and no weight by class."""
    entropy = functional.binary_cross_entropy_with_logits(logits, mask, reduction="none")
    return ((logits.sigmoid() - mask).square() * entropy).mean()


def tversky(logits: Tensor, mask: Tensor) -> Tensor:
    return 1 - _overlap(logits, mask, 1 - _MISSED_WEIGHT, _MISSED_WEIGHT).mean()


def focal_tversky(logits: Tensor, mask: Tensor) -> Tensor:
    """Abraham and Khan 2019, with their power of 3/4."""
    # The power has no finite slope at zero, which a perfect image reaches.
    return (1 - _overlap(logits, mask, 1 - _MISSED_WEIGHT, _MISSED_WEIGHT)).clamp(min=1e-6).pow(0.75).mean()


def bce_jaccard(logits: Tensor, mask: Tensor) -> Tensor:
    return bce(logits, mask) + 1 - _overlap(logits, mask, 1, 1).mean()


LOSSES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    loss.__name__: loss for loss in (bce, dice, bce_dice, focal, tversky, focal_tversky, bce_jaccard)
}
