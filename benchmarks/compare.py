"""What comparing visits answers where the truth is known.

python benchmarks/compare.py ISIC2018 [--count 100] [--pairs 200] [--splits validation,test] [--skip 0]

ISIC2018 is the task 3 folder at 600x450 with the ISIC Archive's lesion ids. No network trained on its
validation and test images, and the limits in `change/` were set on training images. Visits are made from
lesions that span under 60% of the short side, so that they stay in the frame when they grow and come nearer.
"""

import argparse
import datetime
import time
from collections import Counter, defaultdict

import cv2
import numpy as np
from made_visits import another_visit, grown, with_lobe, with_patch, with_rim

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.analysis.method import Classifier, Method
from lesionkit.change.pair import Sighting, measure_step
from lesionkit.change.timeline import Dated, Timeline, pairs_of
from lesionkit.datasets.read import read_dataset
from lesionkit.photo.read import read_photo


def outlining_analyzer():
    """The default method without its diagnosis, which comparing does not use."""
    method = Analyzer().method
    return Analyzer(Method("default", method.outline, Classifier(lambda photo, outline: None)))


def sighted(source, analyzer):
    photo = read_photo(source)
    return Sighting(photo, analyzer.analyze(photo))


def timeline(sightings):
    visits = [Dated(datetime.date(2020 + i, 1, 1), each.result) for i, each in enumerate(sightings)]
    return Timeline(visits, {(i, j): measure_step(sightings[i], sightings[j]) for i, j in pairs_of(visits)})


def made(lesions, count, analyzer, random):
    for images in lesions:
        if not count:
            return
        first = sighted(images[0], analyzer)
        photo, measured = first.photo, first.result.measurements
        if not measured or measured.cut_off or measured.diameter_px >= 0.6 * min(photo.size):
            continue
        pixels, mask = photo.view(photo.size, (0, 0, *photo.size)).pixels, first.result.mask
        if pixels.shape[:2] != mask.shape or photo.field != (0, 0, *photo.size):
            continue
        for kind, later in {
            "Unchanged": [pixels],
            "7% wider at each of three visits": [grown(pixels, mask, 1.07**visit) for visit in (1, 2, 3)],
            "22% wider at the rim alone": [with_rim(pixels, mask, 1.07**3)],
            "A dark patch over a tenth": [with_patch(pixels, mask, random)],
            "A lobe on one side": [with_lobe(pixels, mask, random)],
        }.items():
            yield kind, [first, *(sighted(another_visit(each, random), analyzer) for each in later)]
        count -= 1


def real(lesions, count, analyzer):
    previous = None
    for index, images in enumerate([images for images in lesions if len(images) > 1][:count]):
        first, second = (sighted(image, analyzer) for image in images[:2])
        yield "Two real photos of one lesion", [first, second]
        if index % 2:
            yield "Two different lesions", [previous, second]
        previous = first


def main(folder, count, pairs, splits, skip):
    cv2.setNumThreads(1)
    analyzer, random, images = outlining_analyzer(), np.random.default_rng(0), defaultdict(list)
    for case in read_dataset(folder).cases:
        if case.split in splits:
            images[case.lesion_id or case.image].append(case.image)
    lesions = list(images.values())
    lesions = [lesions[index] for index in random.permutation(len(lesions))[skip:]]
    answers, widths = defaultdict(Counter), defaultdict(list)
    for source in (made(lesions, count, analyzer, random), real(lesions, pairs, analyzer)):
        for kind, sightings in source:
            found = timeline(sightings)
            answer = {True: "changed", False: "unchanged", None: "no answer"}[found.changed]
            answers[kind].update(["count", answer, *found.changes])
            if found.changed is None:
                answers[kind].update({code for step in found.steps.values() for code in step.warnings})
            if found.diameter_change is not None:
                widths[kind].append(found.sizes[-1].widening)
    for kind, counts in answers.items():
        print(f"{kind}:", ", ".join(f"{name} {number}" for name, number in counts.most_common()))
        if widths[kind]:
            spread = np.percentile(widths[kind], [0, 5, 50, 95, 100])
            print("  change in width (least, 5%, median, 95%, most):", *map("{:+.1%}".format, spread))
    print(f"{time.process_time():.0f} s of CPU")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument("--count", type=int, default=100, help="Lesions to make visits of.")
    parser.add_argument("--pairs", type=int, default=200, help="Real pairs.")
    parser.add_argument("--splits", type=lambda text: text.split(","), default=["validation", "test"])
    parser.add_argument("--skip", type=int, default=0, help="Lesions to pass over, such as those tuned on.")
    main(**vars(parser.parse_args()))
