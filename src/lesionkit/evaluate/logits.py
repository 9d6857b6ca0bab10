"""A diagnosis model's raw output on labelled cases, reached as the default method reaches it."""

from collections.abc import Sequence

import numpy as np

from lesionkit.analysis.default import network_outline
from lesionkit.analysis.method import Target
from lesionkit.batch.stream import map_in_order
from lesionkit.datasets.case import Case
from lesionkit.diagnose.network import lesion_logits
from lesionkit.models.model import Model, bundled
from lesionkit.photo.read import read_photo


def case_logits(cases: Sequence[Case], model: Model) -> np.ndarray:
    """A row for each case. Where no lesion is found, the model sees the whole field."""

    def logits(case: Case) -> np.ndarray:
        photo = read_photo(case.image)
        outline = network_outline(photo, Target(photo.field), bundled("outline")).outline
        return lesion_logits(photo, outline.box if outline else photo.field, model)

    return np.array(list(map_in_order(logits, cases)))
