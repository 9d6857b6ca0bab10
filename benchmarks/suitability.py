"""Which pictures get a probability.

    python benchmarks/suitability.py DATA... [--split test] [--most N]

Prints a row for each data set, one for crops of plain skin from the sets with masks, and one for the
sample pictures of scikit-image and scikit-learn, on which nothing was trained.
"""

import argparse
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib.resources import files
from pathlib import Path

import cv2
import numpy as np

from lesionkit import Analyzer, Result
from lesionkit.batch.stream import map_in_order
from lesionkit.datasets.case import Case
from lesionkit.datasets.read import read_dataset
from lesionkit.photo.masks import read_mask
from lesionkit.photo.read import PhotoSource, read_photo

OUTCOMES = ("answered", "poor_quality", "unfamiliar", "doubtful_outline", "no_lesion", "unsuitable", "other")
CROPS_A_SET = 150


def other_things() -> list[Path]:
    folders = (Path(str(files("skimage") / "data")), Path(str(files("sklearn") / "datasets" / "images")))
    return sorted(path for folder in folders for path in folder.iterdir() if path.suffix in (".png", ".jpg"))


def plain_skin(cases: list[Case]) -> Iterator[np.ndarray]:
    """The largest square of each photo that is clear of its lesion, if that is a third of its height."""
    for case in [case for case in cases if case.mask][:CROPS_A_SET]:
        photo = read_photo(case.image)
        clear = np.pad(~read_mask(case.mask, photo.size), 1).astype(np.uint8)
        _, reach, _, (x, y) = cv2.minMaxLoc(cv2.distanceTransform(clear, cv2.DIST_C, 3))
        if (half := 0.85 * reach) > photo.size[1] / 6:
            yield photo.view(max(256, int(2 * half)), (x - half, y - half, x + half, y + half)).pixels


def outcome(result: Result) -> str:
    if result.diagnosis:
        return "answered"
    return next((word for word in (result.status, *result.warnings) if word in OUTCOMES), "other")


def print_row(name: str, photos: Iterable[PhotoSource]) -> None:
    counts = Counter(map(outcome, map_in_order(Analyzer().analyze, photos)))
    shares = " | ".join(f"{counts[word] / max(counts.total(), 1):.1%}" for word in OUTCOMES)
    print(f"| {name} | {counts.total()} | {shares} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", nargs="*", type=Path)
    parser.add_argument("--split", default="test", help="of the sets that have splits")
    parser.add_argument("--most", type=int, help="photos of each set")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    print(f"| pictures | count | {' | '.join(OUTCOMES)} |\n|{' --- |' * (2 + len(OUTCOMES))}")
    skin: list[np.ndarray] = []
    for dataset in map(read_dataset, options.data):
        cases = [case for case in dataset.cases if case.split in (options.split, None)][: options.most]
        print_row(dataset.name, [case.image for case in cases])
        skin += plain_skin(cases)
    print_row("plain skin", skin)
    print_row("other things", other_things())


if __name__ == "__main__":
    main()
