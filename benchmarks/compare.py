"""The growth margin, and what `compare` answers where the truth is known.

python benchmarks/compare.py ISIC2018 [--count 30]

ISIC2018 is the task 3 folder with HAM10000's lesion ids. Made visits use its validation images, which
no model trained on; real pairs are lesions that its training split shows twice.
"""

import argparse
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

import cv2
import numpy as np

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.change.compare import compare
from lesionkit.change.growth import MARGIN, widening
from lesionkit.datasets.read import read_dataset
from lesionkit.photo.read import read_photo

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from drawn import grown, revisit


def another_visit(pixels, random):
    """Any turn; up to 30% in zoom, 5% in position, half a stop in exposure and 10% in each channel."""
    zoom = 1.3 ** random.uniform(-1, 1)
    gains = 2 ** random.uniform(-0.5, 0.3) * random.uniform(0.9, 1.1, 3)
    shift = random.uniform(-0.05, 0.05, 2) * pixels.shape[1::-1]
    return revisit(pixels, random.uniform(0, 360), zoom, shift, gains, random.integers(2**31))


def pairs(cases, count, analyzer):
    random, made = np.random.default_rng(0), 0
    for case in (case for case in cases if case.split == "validation"):
        photo = read_photo(case.image)
        result = analyzer.analyze(photo)
        # A larger lesion would leave the frame when it is enlarged and brought nearer.
        if result.outline and result.measurements.diameter_px < 0.6 * min(photo.size):
            pixels = photo.view(photo.size, (0, 0, *photo.size)).pixels
            yield "Unchanged; turned, zoomed and relit", pixels, another_visit(pixels, random)
            yield (
                "30% wider; turned, zoomed and relit",
                pixels,
                another_visit(grown(pixels, result.mask, 1.3), random),
            )
            if (made := made + 1) == count:
                break
    lesions = defaultdict(list)
    for case in cases:
        if case.split == "train":
            lesions[case.lesion_id].append(case.image)
    repeated = [images[:2] for images in lesions.values() if len(images) > 1]
    chosen = [repeated[index] for index in random.permutation(len(repeated))[:count]]
    for index, (first, second) in enumerate(chosen):
        yield "Two real photos of one lesion", first, second
        yield "Two different lesions", first, chosen[index - 1][1]


def main(folder, count):
    cv2.setNumThreads(1)
    analyzer, answers, widths = Analyzer(), defaultdict(Counter), defaultdict(list)
    for kind, before, after in pairs(read_dataset(folder).cases, count, analyzer):
        found = compare(before, after, analyzer=analyzer)
        answers[kind].update(["pairs", found.grew, *found.warnings])
        if found.grew is not None:
            widths[kind].append(
                widening(found.before.measurements, found.after.measurements, found.relative_scale)
            )
    columns = ["pairs", True, False, None, "different_lesion", "no_scale", "cut_off", "uncertain_outline"]
    print(f"With a margin of {MARGIN:.0%}:\n| |", " | ".join(map(str, columns)), "|")
    for kind, counts in answers.items():
        print(f"| {kind} |", " | ".join(str(counts[column]) for column in columns), "|")
    print("Change in width where there is an answer: least, 5%, median, 95%, most")
    for kind, values in widths.items():
        print(f"  {kind}:", *map("{:+.1%}".format, np.percentile(values, [0, 5, 50, 95, 100])))
    print(f"{time.process_time():.0f} s of CPU")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument("--count", type=int, default=30)
    main(**vars(parser.parse_args()))
