"""What `calibrate` gains on a clinic that the model has not seen, and how often similar cases are right.

python benchmarks/clinic_fit.py DATA [--classifier FILE] [--kind camera]

It leaves out the model's training images and any test split.
Each trial fits on the photos of some patients, drawn at random, and is scored on all the others.
"""

import argparse
from collections import Counter

import numpy as np

from lesionkit import Analyzer
from lesionkit.batch.stream import map_in_order
from lesionkit.datasets.read import read_dataset
from lesionkit.diagnose.neighbours import Index
from lesionkit.evaluate.calibrate import FEWEST
from lesionkit.evaluate.refit import Lesions, lesions_of, refit
from lesionkit.evaluate.scores import auc
from lesionkit.evaluate.text import aligned
from lesionkit.models.card import PhotoKind

SIZES, TRIALS = (100, 300, 1000), 20


def trial(lesions: Lesions, size: int, random: np.random.Generator) -> list[float] | None:
    """None where `calibrate` would refuse the sample."""
    groups = np.unique([case.group for case in lesions.cases], return_inverse=True)[1]
    rank = random.permutation(groups.max() + 1)[groups]
    chosen = rank < np.sort(rank)[size]
    own, others = lesions[chosen], lesions[~chosen]
    if min(own.melanoma.sum(), own.benign.sum()) < FEWEST:
        return None
    done = refit(own, 0.95)
    new = done.adjustment.probabilities(others)
    flagged = others.malignancy(new) >= done.threshold
    gain = auc(others.melanoma, new[:, 0]) - auc(others.melanoma, others.logs[:, 0])
    return [
        gain,
        done.adjustment.weights is not None,
        flagged[others.melanoma].mean(),
        1 - flagged[others.benign].mean(),
    ]


def report(lesions: Lesions) -> None:
    count, before = len(lesions.cases), auc(lesions.melanoma, lesions.logs[:, 0])
    print(f"{count:,} photos, {lesions.melanoma.sum()} melanomas, AUC {before:.3f}")
    random, rows = (
        np.random.default_rng(0),
        [["photos", "trials", "worst gain", "mean gain", "new layer", "flagged", "cleared"]],
    )
    for size in (size for size in SIZES if size <= 0.8 * count):
        if trials := np.array(
            [row for _ in range(TRIALS) if (row := trial(lesions, size, random))]
        ).T.tolist():
            figures = (min(trials[0]), *map(np.mean, trials))
            rows.append([str(size), str(len(trials[0])), *(f"{figure:.3f}" for figure in figures)])
    print("\n".join(aligned(rows)))

    named = lesions[np.array([bool(case.diagnosis) for case in lesions.cases])]
    index = Index(named.embeddings, np.array([case.group for case in named.cases]))
    truth, everyone = np.array([case.diagnosis for case in named.cases]), np.ones(len(named.cases), bool)
    near = truth[[[other for other, _ in index.nearest_to_own(n, everyone, 5)] for n in range(len(truth))]]
    votes = [Counter(row).most_common(1)[0][0] for row in near]
    print(
        f"Similar cases of {len(truth):,}: the nearest is right for {np.mean(near[:, 0] == truth):.1%}, "
        f"the commonest of five for {np.mean(votes == truth):.1%}, "
        f"the archive's commonest diagnosis for {max(Counter(truth).values()) / len(truth):.1%}. "
        f"Melanomas: the nearest is one for {np.mean(near[truth == 'mel', 0] == 'mel'):.1%}, "
        f"any of five for {np.mean((near[truth == 'mel'] == 'mel').any(axis=1)):.1%}."
    )


def answered(data: str, classifier: str | None, kind: PhotoKind) -> Lesions:
    analyzer = Analyzer(classifier=classifier)
    card = analyzer.diagnosis_card
    cases = [
        case for case in read_dataset(data).cases if (case.kind or kind) == kind and case.split != "test"
    ]
    cases = [case for case in cases if case.melanoma is not None and case.key not in card.trained_on]
    answers = map_in_order(lambda case: analyzer.analyze(case.image, kind=kind, read_ruler=False), cases)
    found = {case: one.diagnosis for case, one in zip(cases, answers, strict=True) if one.diagnosis}
    return lesions_of(found, card.classes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--classifier")
    parser.add_argument("--kind", choices=("dermoscopic", "camera"), default="dermoscopic")
    report(answered(**vars(parser.parse_args())))


if __name__ == "__main__":
    main()
