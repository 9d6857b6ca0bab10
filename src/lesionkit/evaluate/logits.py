"""A diagnosis model's raw output on labelled cases, and the fitting of its card to them."""

from collections.abc import Sequence

import numpy as np

from lesionkit.analysis.method import Target
from lesionkit.batch.stream import map_in_order
from lesionkit.datasets.case import Case
from lesionkit.diagnose.calibration import fit_calibration, fit_operating_point
from lesionkit.diagnose.diagnosis import DIAGNOSES, MALIGNANT
from lesionkit.diagnose.network import lesion_outputs
from lesionkit.methods.default import network_outline
from lesionkit.models.card import Card
from lesionkit.models.model import Model, bundled
from lesionkit.photo.read import read_photo


def case_logits(cases: Sequence[Case], model: Model) -> np.ndarray:
    """A row for each case. Where no lesion is found, the model sees the whole field."""

    def logits(case: Case) -> np.ndarray:
        photo = read_photo(case.image)
        outline = network_outline(photo, Target(photo.field), bundled("outline")).outline
        return lesion_outputs(photo, outline.box if outline else photo.field, model)["logits"]

    return np.array(list(map_in_order(logits, cases)))


def _allows(case: Case, name: str) -> bool:
    if case.diagnosis in DIAGNOSES:
        return name == case.diagnosis
    return name != "mel" and case.malignant in (None, name in MALIGNANT)


def fit_to_cases(card: Card, cases: Sequence[Case], logits: np.ndarray) -> Card:
    """Fit the calibration, priors and operating point. "Benign" or "not melanoma" is label enough."""
    possible = np.array([[_allows(case, name) for name in DIAGNOSES] for case in cases])
    card = fit_calibration(card, logits, possible)
    return fit_operating_point(
        card, logits, [bool(case.melanoma) for case in cases], [case.presumed_benign for case in cases]
    )
