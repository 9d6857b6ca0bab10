"""Losses of an outline network: logits and a mask from 0 to 1, both (batch, 1, height, width)."""

from collections.abc import Callable

from torch import Tensor
from torch.nn import functional

_SMOOTHING_PX = 20.0  # makes an empty prediction a perfect score for an empty mask


def _counts(logits: Tensor, mask: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Each image's soft true positives, false positives and false negatives."""
    predicted = logits.sigmoid()
    shared = (predicted * mask).sum((1, 2, 3))
    return shared, predicted.sum((1, 2, 3)) - shared, mask.sum((1, 2, 3)) - shared


def bce(logits: Tensor, mask: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, mask)


def bce_jaccard(logits: Tensor, mask: Tensor) -> Tensor:
    shared, extra, missed = _counts(logits, mask)
    jaccard = (shared + _SMOOTHING_PX) / (shared + extra + missed + _SMOOTHING_PX)
    return bce(logits, mask) + 1 - jaccard.mean()


LOSSES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {"bce": bce, "bce_jaccard": bce_jaccard}
