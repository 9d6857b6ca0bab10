"""What becomes of flagged melanomas when they are photographed worse.

    python benchmarks/worse_photos.py DATA... [--split test] [--most N]

The ways of being worse are written here anew, and are not those that the networks were trained with.
"""

import argparse
import io
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageEnhance, ImageFilter

from lesionkit import Analyzer
from lesionkit.batch.stream import map_in_order
from lesionkit.datasets.read import read_dataset


def blurred(image: Image.Image, share: float) -> Image.Image:
    return image.filter(ImageFilter.GaussianBlur(share * image.width))


def shaken(image: Image.Image, share: float) -> Image.Image:
    path = np.eye(round(share * image.width / 2**0.5) | 1)
    return Image.fromarray(cv2.filter2D(np.asarray(image), -1, path / path.sum()))


def tinted(image: Image.Image, by: float) -> Image.Image:
    return image.convert("RGB", (1 + by, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1 - by, 0))


def washed_out(image: Image.Image, share: float) -> Image.Image:
    return Image.blend(image, Image.new("RGB", image.size, "white"), share)


def dark(image: Image.Image, brightness: float) -> Image.Image:
    return ImageEnhance.Brightness(image).enhance(brightness)


def jpeg(image: Image.Image, quality: float) -> Image.Image:
    image.save(file := io.BytesIO(), "JPEG", quality=int(quality))
    return Image.open(file)


WAYS: dict[Callable[[Image.Image, float], Image.Image], tuple[float, ...]] = {
    blurred: (0.003, 0.006, 0.012),
    shaken: (0.015, 0.03, 0.06),
    tinted: (0.2, -0.2, -0.4),
    washed_out: (0.3, 0.5, 0.7),
    dark: (0.5, 0.25),
    jpeg: (25, 12, 6),
}


def opened(path: Path) -> Image.Image:
    return Image.open(path).convert("RGB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", nargs="+", type=Path)
    parser.add_argument("--split", default="test", help="of the sets that have splits")
    parser.add_argument("--most", type=int, help="melanomas of each set")
    options, analyzer = parser.parse_args(), Analyzer()
    cv2.setNumThreads(1)

    def answer(image: Image.Image) -> bool | None:
        diagnosis = analyzer.analyze(image).diagnosis
        return diagnosis.suspicious if diagnosis else None

    paths = []
    for dataset in map(read_dataset, options.data):
        paths += [c.image for c in dataset.cases if c.melanoma and c.split in (options.split, None)][
            : options.most
        ]
    flagged = [
        path for path, said in zip(paths, map_in_order(answer, map(opened, paths)), strict=True) if said
    ]
    print(f"{len(flagged)} flagged melanomas\n\n| way | flagged | withheld | cleared |\n|{' --- |' * 4}")
    for way, amounts in WAYS.items():
        for amount in amounts:
            counts = Counter(map_in_order(answer, (way(opened(path), amount) for path in flagged)))
            shares = " | ".join(f"{counts[said] / len(flagged):.1%}" for said in (True, None, False))
            print(f"| {way.__name__} {amount} | {shares} |", flush=True)


if __name__ == "__main__":
    main()
