"""Fitting `outline_confidence` to the Jaccard that an outline model reaches on validation data."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lesionkit.analysis.method import Target
from lesionkit.batch.stream import map_in_order
from lesionkit.datasets.case import Case
from lesionkit.evaluate.scores import overlap
from lesionkit.methods.default import look_for_lesion
from lesionkit.models.card import Card
from lesionkit.models.model import Model
from lesionkit.photo.masks import read_mask
from lesionkit.photo.read import read_photo
from lesionkit.segment.confidence import doubt_features, fit_confidence


def with_confidence(card: Card, model: Model, cases: Sequence[Case]) -> Card:
    """The card with the confidence's weights, and the Jaccard of the outlines as users get them."""

    def observe(case: Case) -> list[float]:
        assert case.mask
        photo = read_photo(case.image)
        look = look_for_lesion(photo, Target(photo.field), model)
        truth = read_mask(case.mask, photo)
        found = look.outline.mask() if look.outline else np.zeros_like(truth)
        return [overlap(truth, found).jaccard, *doubt_features(look.values, look.region)]

    rows = np.array(list(map_in_order(observe, cases)))
    return replace(
        card,
        calibration=card.calibration | {"confidence": fit_confidence(rows[:, 1:], rows[:, 0])},
        scores=card.scores | {"jaccard_final_outline": float(rows[:, 0].mean())},
    )
