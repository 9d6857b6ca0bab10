"""Asymmetry and colours against the dermatologists' labels of PH2, on their own masks.

python benchmarks/ph2_abcd.py fit PH2Dataset      even-numbered images: cross-validate, print the constants
python benchmarks/ph2_abcd.py score PH2Dataset    odd-numbered images: score the constants in the source
"""

import argparse

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, softmax

from lesionkit.datasets.read import read_dataset
from lesionkit.evaluate.figures import estimate
from lesionkit.measure.asymmetry import mirror_mismatch
from lesionkit.measure.colour import COLOURS, SWATCHES, colour_shares
from lesionkit.measure.crop import REFERENCE_SKIN, balanced_crop, to_lab
from lesionkit.measure.measurements import measure, working_view
from lesionkit.measure.size import centroid
from lesionkit.photo.masks import read_mask
from lesionkit.photo.outline import Outline
from lesionkit.photo.read import read_photo

FOLDS = 5
SPREAD = np.arange(1500) / 1500  # the pixels of each lesion that the fit uses
# PH2 labels whole lesions, and has five red ones. These plain examples keep each name on its own colour.
EXAMPLES = {
    "white": [(255, 255, 255), (225, 215, 210), (220, 220, 225), (220, 230, 190)],
    "red": [(255, 0, 0), (170, 30, 40), (205, 85, 100), (150, 25, 50), (210, 120, 125), (185, 105, 135)],
    "light_brown": [(200, 155, 110), (170, 120, 70), (153, 102, 0), REFERENCE_SKIN],
    "dark_brown": [(80, 45, 25), (120, 75, 50), (65, 35, 20), (110, 45, 35)],
    "blue_gray": [(90, 100, 120), (130, 140, 160), (70, 85, 120), (110, 110, 118), (155, 140, 165)],
    "black": [(0, 0, 0), (32, 28, 28)],
}
SHARE_LIMITS = (0.02, 0.1)  # a speck is never a colour, and a clear patch always is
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


def fit_colours(lab, truth):
    """A softmax over each pixel's colour, trained through the lesion's shares on its labels."""
    to_features = np.array([[1, 0, 0, -50], [0, 1, 0, -12], [0, 0, 1, -15], [0, 0, 0, 20]]) * 3 / 20

    def features(values):
        return (to_features[:, :3] @ values.reshape(-1, 3).T + to_features[:, 3:]).astype(np.float32)

    examples = [(k, rgb) for k, name in enumerate(COLOURS) for rgb in [SWATCHES[name], *EXAMPLES[name]]]
    example_names = np.eye(6)[:, [k for k, _ in examples]]
    example_pixels, pixels = features(to_lab(np.uint8([[rgb for _, rgb in examples]]))), features(lab)
    slope, example_weight, decay = 1.2, 0.15, 0.002

    def loss(values):
        log_least, weights = values[:6, None], values[6:].reshape(6, 4).astype(np.float32)
        member, example_member = softmax(weights @ pixels, 0), softmax(weights @ example_pixels, 0)
        shares = member.reshape(6, len(lab), -1).mean(2) + 0.002
        # F1 is highest when a colour is called at odds a little under even.
        logit = slope * (np.log(shares) - log_least) - 0.6
        total = (np.logaddexp(0, logit) - truth.T * logit).sum() / len(lab) + decay * (weights**2).sum()
        total -= example_weight * (example_names * np.log(example_member + 1e-30)).sum()
        by_log_share = slope * (expit(logit) - truth.T) / len(lab)
        by_member = np.repeat((by_log_share / shares / lab.shape[1]).astype(np.float32), lab.shape[1], 1)
        by_weight = (member * (by_member - (by_member * member).sum(0))) @ pixels.T + 2 * decay * weights
        by_weight += example_weight * (example_member - example_names) @ example_pixels.T
        return total, np.r_[-by_log_share.sum(1), by_weight.ravel()]

    start, bounds = np.r_[np.full(6, -3.0), np.zeros(24)], [np.log(SHARE_LIMITS)] * 6 + [(None, None)] * 24
    values = minimize(loss, start, jac=True, bounds=bounds, options={"maxiter": 150}).x
    return values[6:].reshape(6, 4) @ to_features, np.exp(values[:6])


def fit(folder):
    views, outlines, _, asymmetry, colours = zip(*lesions(folder, parity=0), strict=True)
    asymmetry, colours = np.array(asymmetry), np.array(colours)
    crops = list(map(balanced_crop, views, outlines))
    mismatches = [
        mirror_mismatch(crop, centroid(outline.points), outline.points)
        for crop, outline in zip(crops, outlines, strict=True)
    ]
    limit, held_asymmetry = fit_asymmetry(mismatches, asymmetry)
    lab = np.array([crop.lesion_lab[np.intp(SPREAD * crop.lesion.sum())] for crop in crops])
    fold, held_colours = np.arange(len(crops)) % FOLDS, np.zeros_like(colours)
    for k in range(FOLDS):
        weights, least = fit_colours(lab[fold != k], colours[fold != k])
        held_colours[fold == k] = [colour_shares(crop, weights) >= least for crop in crops[k::FOLDS]]
    print(f"Even-numbered images, {FOLDS}-fold cross-validation")
    report(asymmetry, held_asymmetry, colours, held_colours)
    weights, least = fit_colours(lab, colours)
    print(f"COLOUR_LIMIT = {limit:.2f}")
    print(f"WEIGHTS = np.array({weights.round(3).tolist()}, np.float32)")
    print(f"LEAST_SHARES = {tuple(least.round(2).tolist())}")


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
