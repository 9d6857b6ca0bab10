"""Asymmetry and colours against the dermatologists' labels of PH2, on their own masks.

python benchmarks/ph2_abcd.py fit PH2Dataset      even-numbered images: cross-validate, print the constants
python benchmarks/ph2_abcd.py score PH2Dataset    odd-numbered images: score the constants in the source
"""

import argparse
from functools import cache

import numpy as np

from lesionkit.datasets.read import read_dataset
from lesionkit.evaluate.intervals import estimate
from lesionkit.measure.asymmetry import mirror_mismatch
from lesionkit.measure.colour import COLOURS, colour_shares
from lesionkit.measure.crop import balanced_crop
from lesionkit.measure.measurements import measure, working_view
from lesionkit.measure.size import centroid
from lesionkit.photo.masks import read_mask
from lesionkit.photo.outline import Outline
from lesionkit.photo.read import read_photo

FOLDS = 5
# The candidates stop where a rule would misname a plain example of its colour, such as skin as white.
RULE_LIMITS = {
    "white": range(48, 60, 3),
    "black": range(20, 37, 2),
    "blue_gray": range(0, 13),
    "light_brown": range(70, 85, 2),
}
SHARES = np.array([0.01, 0.02, 0.03, 0.05, 0.08, 0.1])
COLOUR_LIMITS = np.arange(0.1, 0.35, 0.01)


def lesions(folder, parity):
    for case in read_dataset(folder).cases:
        if int(case.id[3:]) % 2 == parity:
            photo = read_photo(case.image)
            outline = Outline.from_mask(read_mask(case.mask, photo.size))
            colours = [name in case.columns["colors"].split(";") for name in COLOURS]
            yield working_view(photo, outline), outline, photo.field, int(case.columns["asymmetry"]), colours


def f1(truth, found):
    """Over all pairs of an image and a colour."""
    return 2 * (truth & found).sum() / (truth.sum() + found.sum())


def fit_asymmetry(mismatches, truth):
    scores = np.array([[sum(each.best_axes(limit)[1]) for each in mismatches] for limit in COLOUR_LIMITS])

    def best(rows):
        # A hundred images make a jagged curve: take the top of a hill rather than a spike.
        return np.convolve((scores == truth)[:, rows].mean(1), [1, 2, 3, 2, 1], "same").argmax()

    fold = np.arange(len(truth)) % FOLDS
    held_out = np.choose(fold, [scores[best(fold != k)] for k in range(FOLDS)])
    return COLOUR_LIMITS[best(fold >= 0)], held_out


def fit_colours(crops, truth):
    pixels = [crop.inner_lab[::3] for crop in crops]

    @cache
    def shares(**limits):
        return np.array([colour_shares(lab, limits) for lab in pixels])

    def merit(limits, rows):
        """For each least share and colour. F1 gains from any call that is right 4 times in 10."""
        called = shares(**limits)[rows] ** 3 / (shares(**limits)[rows] ** 3 + SHARES[:, None, None] ** 3)
        return (called * (truth[rows] - 0.4)).sum(1)

    def best(rows):
        limits = {name: values[len(values) // 2] for name, values in RULE_LIMITS.items()}
        for name, values in [*RULE_LIMITS.items()] * 2:
            limits[name] = values[np.argmax([merit(limits | {name: v}, rows).max(0).sum() for v in values])]
        return limits, SHARES[merit(limits, rows).argmax(0)]

    fold, held_out = np.arange(len(truth)) % FOLDS, np.zeros_like(truth)
    for k in range(FOLDS):
        limits, least = best(fold != k)
        held_out[k::FOLDS] = shares(**limits)[k::FOLDS] >= least
    return *best(fold >= 0), held_out


def fit(folder):
    views, outlines, _, asymmetry, colours = zip(*lesions(folder, parity=0), strict=True)
    asymmetry, colours = np.array(asymmetry), np.array(colours)
    crops = list(map(balanced_crop, views, outlines, strict=False))
    mismatches = [
        mirror_mismatch(crop, centroid(outline.points), outline.points)
        for crop, outline in zip(crops, outlines, strict=True)
    ]
    limit, held_asymmetry = fit_asymmetry(mismatches, asymmetry)
    limits, least, held_colours = fit_colours(crops, colours)
    print(f"Even-numbered images, {FOLDS}-fold cross-validation")
    report(asymmetry, held_asymmetry, colours, held_colours)
    print(f"COLOUR_LIMIT = {limit:.2f}")
    print(f"LIMITS = {limits}")
    print(f"LEAST_SHARES = {tuple(least.tolist())}")


def score(folder):
    *inputs, asymmetry, colours = zip(*lesions(folder, parity=1), strict=True)
    results = [measure(*each, None, greyscale=False) for each in zip(*inputs, strict=True)]
    found = np.array([[name in result.colors for name in COLOURS] for result in results])
    print("Odd-numbered images")
    report(np.array(asymmetry), np.array([result.asymmetry for result in results]), np.array(colours), found)


def report(asymmetry, found_asymmetry, colours, found_colours):
    def with_interval(statistic, *columns):
        figure = estimate(statistic, range(len(asymmetry)), *columns)
        return "{:.3f} (95% interval {:.2f} to {:.2f})".format(figure.value, *figure.interval)

    print(f"{len(asymmetry)} images")
    print("asymmetry accuracy", with_interval(np.mean, asymmetry == found_asymmetry))
    print(f"  always symmetric {np.mean(asymmetry == 0):.3f}")
    for label in range(3):
        print(
            f"  experts {label}, ours 0/1/2:", np.bincount(found_asymmetry[asymmetry == label], minlength=3)
        )
    print("colour F1", with_interval(f1, colours, found_colours))
    browns = np.broadcast_to(["brown" in name for name in COLOURS], colours.shape)
    print(f"  always the two browns {f1(colours, browns):.3f}")
    for name, truth, found in zip(COLOURS, colours.T, found_colours.T, strict=True):
        print(f"  {name}: experts {truth.sum()}, ours {found.sum()}, both {(truth & found).sum()}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("action", choices=["fit", "score"])
    parser.add_argument("folder")
    arguments = parser.parse_args()
    {"fit": fit, "score": score}[arguments.action](arguments.folder)
