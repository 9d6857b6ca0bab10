"""What is fitted to a finished diagnosis network on validation photos, and measured on others."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.analysis.method import Target
from lesionkit.batch.stream import map_in_order
from lesionkit.datasets.case import Case
from lesionkit.diagnose.calibration import MELANOMA_SENSITIVITY, fit_calibration, malignancy
from lesionkit.diagnose.network import lesion_outputs
from lesionkit.evaluate.calibrate import FEWEST
from lesionkit.methods.default import network_outline
from lesionkit.models.card import Card, PhotoKind
from lesionkit.models.model import Model, bundled
from lesionkit.photo.read import read_photo
from lesionkit.train import mix
from lesionkit.train.corpus import FOLDER

_ENOUGH = 100  # melanomas


def kind_of(case: Case) -> PhotoKind:
    return case.kind or "dermoscopic"


def case_outputs(cases: Sequence[Case], model: Model) -> dict[str, np.ndarray]:
    """The logits, and any embedding, of each case. Where no lesion is found, it sees the whole field."""

    def outputs(case: Case) -> dict[str, np.ndarray]:
        photo = read_photo(case.image)
        outline = network_outline(photo, Target(photo.field), bundled("outline")).outline
        found = lesion_outputs(photo, outline.box if outline else photo.field, model)
        return {name: found[name] for name in ("logits", "embedding") if name in found}

    rows = list(map_in_order(outputs, cases))
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def fitted(card: Card, cases: Sequence[Case], logits: np.ndarray, population: str, allowance: float) -> Card:
    """The card, calibrated for each kind of photo. Camera photos are served only with enough melanomas."""
    kinds = np.array([kind_of(case) for case in cases])
    for kind in ("dermoscopic", "camera"):
        # Dermoscopy that the cases lack borrows the others' calibration, and counts as rough.
        chosen = np.flatnonzero(kinds == kind) if kind in kinds else np.arange(len(cases))
        own = [cases[index] for index in chosen]
        enough = len({case.group for case in own if case.melanoma and kind_of(case) == kind}) >= FEWEST
        if kind == "camera" and not enough:
            continue
        sources, melanoma = [mix.source(case) for case in own], [bool(case.melanoma) for case in own]
        sizes = Counter(sources)
        weights = np.array([1 / sizes[source] for source in sources])
        possible = np.array([case.possible() for case in own])
        one = fit_calibration(card, logits[chosen], possible, weights / weights.mean())
        one = replace(one, population=f"{len(own):,} {population}, weighted to {one.priors[0]:.0%} melanomas")
        if enough:
            threshold = safe_threshold(malignancy(logits[chosen], one)[melanoma], np.array(sources)[melanoma])
            one = replace(one, operating_point={"threshold": allowance * threshold})
        else:
            # A threshold set on a handful of melanomas would clear many others.
            one = replace(one, operating_point={}, calibration=one.calibration | {"rough": True})
        card = card.with_kind(kind, one)
    return card


def safe_threshold(melanomas: np.ndarray, sources: np.ndarray) -> float:
    """The probability that 95% of the melanomas reach in the hardest source.

    A source with too few to tell is joined by the next hardest, until they have a hundred together.
    """

    def reached(own: np.ndarray) -> float:
        return float(np.quantile(own, 1 - MELANOMA_SENSITIVITY, method="lower"))

    groups = sorted((melanomas[sources == name] for name in np.unique(sources)), key=reached)
    hardest = np.searchsorted(np.cumsum([len(group) for group in groups]), _ENOUGH) + 1
    return min(map(reached, [np.concatenate(groups[:hardest]), *groups[hardest:]]))


def measured(model: Model, external: Sequence[Case]) -> Card:
    """The card with what users would have got on each of these sources. A withheld answer is a miss."""
    analyzer, card = Analyzer(classifier=model.path), model.card

    def suspicious(case: Case) -> bool | None:
        diagnosis = analyzer.analyze(case.image).diagnosis
        return diagnosis.suspicious if diagnosis else None

    answers: dict[tuple[PhotoKind, str], list[tuple[Case, bool | None]]] = {}
    for case, answer in zip(external, map_in_order(suspicious, external), strict=True):
        answers.setdefault((kind_of(case), case.columns[FOLDER]), []).append((case, answer))
    for (kind, source), own in answers.items():
        if (one := card.for_kind(kind)) and one.operating_point:
            rows = [*one.operating_point.get("measured", []), _performance(source, own)]
            card = card.with_kind(
                kind, replace(one, operating_point=one.operating_point | {"measured": rows})
            )
    return card


def _performance(source: str, answers: Sequence[tuple[Case, bool | None]]) -> dict[str, Any]:
    melanomas = [answer for case, answer in answers if case.melanoma]
    benign = [answer for case, answer in answers if case.presumed_benign]
    return {
        "source": source,
        "sensitivity": melanomas.count(True) / max(len(melanomas), 1),
        "specificity": benign.count(False) / max(len(benign), 1),
        "melanomas": len(melanomas),
        "benign": len(benign),
    }
