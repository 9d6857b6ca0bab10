"""The memory of a run into a large results folder, and the time that a decision takes in it.

    python benchmarks/large_folder.py WORK [--photos 50000]

WORK is an empty folder, which keeps the results. The photos are one drawn photo, told apart by a last few
bytes. So that the folder is all that is measured, the run gives each the same result and figure. The
decisions go through the real models. One is saved once the store and its copy are on the disk, and done once
results.csv, its mask and its figure show it.
"""

import argparse
import io
import resource
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from unittest.mock import patch

import cv2
from PIL import Image

from lesionkit import Analyzer
from lesionkit.batch.analyze import analyze_batch
from lesionkit.batch.review import Review
from lesionkit.batch.workers import Workers
from lesionkit.photo.outline import Outline
from lesionkit.photo.read import read_photo
from lesionkit.photo.synthetic import synthetic_sample
from lesionkit.report.figure import figure_svg
from lesionkit.study.copies import write_copy

DECISIONS = 10


def peak_mb():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def fifths(items, total, what=""):
    for number, item in enumerate(items, 1):
        yield item
        if number % max(total // 5, 1) == 0:
            print(f"After {number:,} photos: at most {peak_mb():.0f} MB", flush=True)


def run(work, count):
    Image.fromarray(synthetic_sample(hair=0)[0]).resize((320, 240)).save(file := io.BytesIO(), "JPEG")
    (work / "photos").mkdir(parents=True)
    for number in range(count):
        (work / "photos" / f"{number:05}.jpg").write_bytes(file.getvalue() + str(number).encode())
    analyzer, photo = Analyzer(), read_photo(file.getvalue())
    result = analyzer.analyze(photo, mm_per_pixel=0.05)
    figure = figure_svg(photo, result)
    analyzer.analyze = lambda *given, **options: result
    print(f"With the models loaded: {peak_mb():.0f} MB")
    with patch("lesionkit.report.figure.figure_svg", lambda *given: figure):
        analyze_batch(work / "photos", work / "results", analyzer, workers=Workers(1), progress=fifths)
    print(f"With the table and the report written: {peak_mb():.0f} MB; {time.process_time():.0f} s of CPU")


def decide(results):
    review, times = Review(results), defaultdict(list)
    names = [queued.image for queued in review.folder.queue()]
    outline = review.folder.get(names[0]).original.outline
    smaller = Outline(outline.points * 0.9 + 10, outline.size)
    review.correct(names[0], smaller)  # It loads the models.
    review.undo(names[0])
    saved = []

    def timed_copy(*given):
        write_copy(*given)
        saved.append(time.perf_counter())

    for name in names[:: -len(names) // DECISIONS]:
        for action, given in (("accept", ()), ("exclude", ()), ("correct", (smaller,)), ("undo", ())):
            with patch("lesionkit.batch.review.write_copy", timed_copy):
                start = time.perf_counter()
                getattr(review, action)(name, *given)
                times[action].append((saved[-1] - start, time.perf_counter() - start))
    for action, each in times.items():
        for what, own in zip(("saved", "done"), zip(*each, strict=True), strict=True):
            print(
                f"{action} among {len(names):,}, {what}: median {median(own):.3f} s, longest {max(own):.3f} s"
            )
    print(f"Stale afterwards: {', '.join(review.stale)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("--photos", type=int, default=50_000)
    asked = parser.parse_args()
    cv2.setNumThreads(1)
    if not (asked.work / "results").exists():
        run(asked.work, asked.photos)
    decide(asked.work / "results")
