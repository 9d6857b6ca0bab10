"""Where the diagnosis begins to fail as photos get worse, which is where the gate's limits belong.

    python benchmarks/gate_limits.py DATA... [--draws N]

Flagged validation melanomas are spoiled at random strengths, and diagnosed with no answer withheld.
A fault's limit is the grade past which more than one in twenty is cleared.
"""

import argparse
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from sklearn.isotonic import IsotonicRegression

from lesionkit.analysis.method import Target
from lesionkit.batch.stream import map_in_order
from lesionkit.datasets.case import Case
from lesionkit.datasets.read import read_dataset
from lesionkit.diagnose.network import diagnose
from lesionkit.gate.suitability import photo_readings
from lesionkit.methods.default import network_outline
from lesionkit.models.model import bundled
from lesionkit.photo.read import read_photo
from lesionkit.train.augment.faults import SPOILERS

FAILING = 0.05
GRADES = np.arange(0.1, 0.95, 0.05)
CONFIDENCES = (0, 0.35, 0.45, 0.55, 0.65, 0.75, 1)


def observe(case: Case, fault: str | None = None, seed: int = 0) -> tuple[float, float, bool]:
    """The gate's grade for the fault, the outline's confidence, and whether the lesion is cleared."""
    photo, rng, model = read_photo(case.image), np.random.default_rng(seed), bundled("diagnosis")
    if fault:
        photo = read_photo(SPOILERS[fault](photo.view(600).pixels, rng.uniform(0.05, 1), rng))
    found, seen = network_outline(photo, Target(photo.field), bundled("outline")), photo_readings(photo)
    card = model.card.for_kind("camera" if seen["camera"] > seen["dermoscopic"] else None) or model.card
    diagnosis = diagnose(photo, found.outline.box if found.outline else photo.field, model, card)
    return seen.get(fault or "", 0), found.confidence or 0, not diagnosis.suspicious


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", nargs="+", type=Path)
    parser.add_argument("--draws", type=int, default=500, help="for each fault")
    options, card = parser.parse_args(), bundled("diagnosis").card
    cv2.setNumThreads(1)
    cases = [case for dataset in map(read_dataset, options.data) for case in dataset.cases if case.melanoma]
    cases = list({c.key: c for c in cases if c.key in card.calibrated_on - card.trained_on}.values())
    flagged = [case for case, seen in zip(cases, map_in_order(observe, cases), strict=True) if not seen[2]]
    print(f"{len(flagged)} flagged melanomas\n\n| fault | limit | cleared below | cleared above |")
    print(f"|{' --- |' * 4}")
    drawn, rows = np.random.default_rng(0).integers(len(flagged), size=options.draws).tolist(), []

    def spoiled(fault: str, draw: int) -> tuple[float, float, bool]:
        return observe(flagged[drawn[draw]], fault, draw)

    for fault in SPOILERS:
        rows.append(np.array(list(map_in_order(partial(spoiled, fault), range(options.draws)))))
        grades, _, cleared = rows[-1].T
        shares = IsotonicRegression(out_of_bounds="clip").fit(grades, cleared).predict(GRADES)
        limit = GRADES[min(np.count_nonzero(shares <= FAILING), len(GRADES) - 1)]
        sides = (cleared[grades <= limit], cleared[grades > limit])
        print(f"| {fault} | {limit:.2f} | {' | '.join(f'{s.sum():.0f} of {len(s)}' for s in sides)} |")
    _, confidences, cleared = np.concatenate(rows).T
    counts, wrong = (np.histogram(confidences, CONFIDENCES, weights=w)[0] for w in (None, cleared))
    print("\n| outline_confidence up to | cleared |\n| --- | --- |")
    for edge, count, own in zip(CONFIDENCES[1:], counts, wrong, strict=True):
        print(f"| {edge} | {own:.0f} of {count} |")


if __name__ == "__main__":
    main()
