"""The CRF's weights, fitted on validation data, and what it and test-time augmentation gain there."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import product

import numpy as np

from lesionkit.evaluate.scores import overlap
from lesionkit.models.card import Card
from lesionkit.models.model import Run
from lesionkit.segment.crf import Crf
from lesionkit.segment.network import lesion_map
from lesionkit.train.store import Sample

# Two weights need no gradient descent, and a grid can judge them by the Jaccard index itself.
WEIGHTS = [{"spatial": s, "bilateral": b} for s, b in product((0.0, 4.0), (1.0, 3.0, 8.0))]


def with_postprocessing(card: Card, run: Run, validation: Callable[[], Iterable[Sample]]) -> Card:
    """The card with the CRF's best weights, and the Jaccard index with either stage and with both."""
    flipped = np.mean([_jaccards(sample, run, 4, WEIGHTS) for sample in validation()], axis=0).tolist()
    best = WEIGHTS[int(np.argmax(flipped[1:]))]
    plain = np.mean([_jaccards(sample, run, 1, [best]) for sample in validation()], axis=0).tolist()
    scores = {"jaccard_tta": flipped[0], "jaccard_crf": plain[1], "jaccard_tta_crf": max(flipped[1:])}
    return replace(card, settings=card.settings | {"crf": best}, scores=card.scores | scores)


def _jaccards(sample: Sample, run: Run, flips: int, weights: list[dict[str, float]]) -> list[float]:
    """Without the CRF, then with each of these weights."""
    values, crf = lesion_map(sample.pixels, run, flips), Crf(sample.pixels)
    maps = [values, *(crf.refine(values, **one) for one in weights)]
    return [overlap(sample.mask > 127, one > 0.5).jaccard for one in maps]
