"""What pen marks beside a lesion do to its area, and whether they are warned of.

    python benchmarks/ink.py DATA... [--split test] [--most N]

The marks are drawn here anew, and are not those that the networks were trained with.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter

from lesionkit import Analyzer
from lesionkit.batch.stream import map_in_order
from lesionkit.datasets.read import read_dataset
from lesionkit.photo.outline import Outline

INKS = ((95, 55, 160), (50, 60, 150), (45, 40, 50), (130, 70, 170))  # gentian violet, blue, black, purple


def marked(image: Image.Image, outline: Outline, rng: np.random.Generator) -> Image.Image:
    """With dots, dashes or an arc a little outside the outline."""
    ink, width = Image.new("RGB", image.size, "white"), round(image.width * rng.uniform(0.02, 0.05))
    pen, colour = ImageDraw.Draw(ink), INKS[rng.integers(len(INKS))]
    hull, centre = cv2.convexHull(outline.points.astype(np.float32))[:, 0], np.array(outline.box.centre)
    count, span = [(4, 0.02), (3, 0.4), (1, 2.5)][rng.integers(3)]
    gap, first = width * rng.uniform(1, 2), rng.uniform(0, 2 * np.pi)
    for start in first + 2 * np.pi * np.arange(count) / count:
        angles = np.linspace(start, start + span, 40)
        outward = np.column_stack([np.cos(angles), np.sin(angles)])
        for x, y in centre + outward * ((outward @ (hull - centre).T).max(axis=1, keepdims=True) + gap):
            pen.circle((x, y), width / 2, colour)
    return ImageChops.multiply(image, ink.filter(ImageFilter.GaussianBlur(width / 8)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", nargs="+", type=Path)
    parser.add_argument("--split", default="test", help="of the sets that have splits")
    parser.add_argument("--most", type=int, help="photos of each set")
    options, analyzer = parser.parse_args(), Analyzer()
    cv2.setNumThreads(1)

    def observe(numbered: tuple[int, Path]) -> tuple[bool, bool, bool] | None:
        image = Image.open(numbered[1]).convert("RGB")
        if not (clean := analyzer.segment(image)).outline:
            return None
        inked = analyzer.segment(marked(image, clean.outline, np.random.default_rng(numbered[0])))
        ratio = inked.outline.mask().sum() / clean.outline.mask().sum() if inked.outline else 0
        return abs(ratio - 1) <= 0.1, "ink" in inked.warnings, "ink" in clean.warnings

    print(f"| set | photos | area within 10% | warned | warned before marking |\n|{' --- |' * 5}")
    for dataset in map(read_dataset, options.data):
        paths = [case.image for case in dataset.cases if case.split in (options.split, None)][: options.most]
        rows = [row for row in map_in_order(observe, enumerate(paths)) if row]
        print(f"| {dataset.name} | {len(rows)} | {' | '.join(f'{s:.1%}' for s in np.mean(rows, axis=0))} |")


if __name__ == "__main__":
    main()
