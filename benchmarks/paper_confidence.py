"""How near each method's `outline_confidence` is to the Jaccard reached, and the weights that fit best.

    python benchmarks/paper_confidence.py DATA

It uses ISIC 2017's validation split, and as many HAM10000 images that the detector was not trained on.
"""

import sys
from pathlib import Path

import numpy as np
from scipy.special import logit

from lesionkit.analysis.method import Target
from lesionkit.analysis.methods import METHODS
from lesionkit.datasets.read import read_dataset
from lesionkit.evaluate.scores import overlap
from lesionkit.methods import kmeans, yolo_fuzzy, yolo_grabcut
from lesionkit.models.model import bundled
from lesionkit.photo.masks import read_mask
from lesionkit.photo.read import read_photo
from lesionkit.segment.confidence import fit_confidence, predict_jaccard

WEIGHTS = {
    "yolo-grabcut": yolo_grabcut.CONFIDENCE,
    "yolo-fuzzy": yolo_fuzzy.CONFIDENCE,
    "kmeans-svm": kmeans.CONFIDENCE,
}


def main(data: Path) -> None:
    cases = read_dataset(data / "isic2017").only("validation").cases
    seen = set(bundled("yolo").card.trained_on)
    unseen = [case for case in read_dataset(data / "isic2018").cases if case.mask and case.key not in seen]
    cases += [unseen[index] for index in np.random.default_rng(0).permutation(len(unseen))[: len(cases)]]
    for name, weights in WEIGHTS.items():
        method, rows = METHODS[name].build(), []
        for case in cases:
            photo = read_photo(case.image)
            found = method.outline(photo, Target(photo.field))
            if found.outline:
                rows.append([found.confidence, overlap(read_mask(case.mask), found.outline.mask()).jaccard])
        said, reached = np.array(rows).T
        scores = (logit(said)[:, None] - weights[0]) / weights[1]
        held_out, fold = np.zeros(len(said)), np.arange(len(said)) % 5
        for left in (fold == number for number in range(5)):
            held_out[left] = predict_jaccard(scores[left], fit_confidence(scores[~left], reached[~left]))
        fifths = np.array_split(np.argsort(held_out), 5)
        print(
            f"{name}: {len(said)} outlines; confidence {said.mean():.3f}, Jaccard {reached.mean():.3f}; best "
            f"weights {np.round(fit_confidence(scores, reached), 2)}; by fifths, out of fold, said/reached:",
            *(f"{held_out[part].mean():.2f}/{reached[part].mean():.2f}" for part in fifths),
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
