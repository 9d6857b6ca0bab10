"""Which parts of a lesion raised its malignant probability."""

import numpy as np

from lesionkit.diagnose.diagnosis import MALIGNANT
from lesionkit.models.card import Card
from lesionkit.models.softmax import softmax


def evidence(logits: np.ndarray, patch_logits: np.ndarray, card: Card) -> np.ndarray:
    """Each patch's log-odds of malignancy, as rows by columns.

    The logits are the mean of the patches'. So the slope of the malignant log-odds by each logit gives each
    patch's part in them.
    """
    scale, malignant = card.calibration.get("scale", 1.0), np.isin(card.classes, MALIGNANT)
    calibrated = scale * logits.astype(float) + np.asarray(card.calibration.get("bias", 0.0))
    slope = np.empty(len(logits))
    slope[malignant], slope[~malignant] = softmax(calibrated[malignant]), -softmax(calibrated[~malignant])
    return (scale * patch_logits @ slope).astype(np.float32)
