"""Whether the same photo in another form gives the same outline and probability.

    python benchmarks/same_photo.py DATA [--split validation] [--most 100]

A form agrees when its mask has a Jaccard of 0.92 with the clean one's and its probability is within 0.1.
"""

import argparse
import io
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps
from pillow_heif import register_heif_opener

from lesionkit import Analyzer
from lesionkit.batch.stream import map_in_order
from lesionkit.datasets.read import read_dataset
from lesionkit.evaluate.scores import overlap

Form = tuple[Callable[[Image.Image], object], Callable[[np.ndarray], np.ndarray]]
BAR_PX = 75


def saved(image: Image.Image, kind: str, **options: object) -> bytes:
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def with_orientation(image: Image.Image) -> bytes:
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(image.rotate(90, expand=True), "JPEG", quality=95, exif=exif)


def sixteen_bit(image: Image.Image) -> bytes:
    return cv2.imencode(".png", np.asarray(image)[..., ::-1] * np.uint16(257))[1].tobytes()


def same(mask: np.ndarray) -> np.ndarray:
    return mask


FORMS: dict[str, Form] = {
    "JPEG, quality 90": (lambda image: saved(image, "JPEG", quality=90, progressive=True), same),
    "EXIF orientation": (with_orientation, same),
    "WebP": (lambda image: saved(image, "WEBP", quality=90), same),
    "HEIC": (lambda image: saved(image, "HEIF", quality=80), same),
    "CMYK JPEG": (lambda image: saved(image.convert("CMYK"), "JPEG", quality=95), same),
    "palette PNG, dithered": (lambda image: saved(image.quantize(palette=image.quantize()), "PNG"), same),
    "palette PNG, not dithered": (lambda image: saved(image.quantize(), "PNG"), same),
    "16-bit PNG": (sixteen_bit, same),
    "enlarged 5 times": (
        lambda image: saved(ImageOps.scale(image, 5), "JPEG", quality=92),
        lambda mask: mask[2::5, 2::5],
    ),
    "portrait": (lambda image: image.rotate(90, expand=True), lambda mask: np.rot90(mask, -1)),
    "letterboxed": (
        lambda image: saved(ImageOps.expand(image, (0, BAR_PX)), "JPEG", quality=95),
        lambda mask: mask[BAR_PX:-BAR_PX],
    ),
}


def agreement(path: Path) -> list[tuple[bool, bool]]:
    analyzer, image = Analyzer(), Image.open(path).convert("RGB")
    clean, rows = analyzer.analyze(path), []
    for make, undo in FORMS.values():
        other = analyzer.analyze(make(image))
        first, second = (r.diagnosis.melanoma_probability if r.diagnosis else -1 for r in (clean, other))
        rows.append((overlap(clean.mask, undo(other.mask)).jaccard >= 0.92, abs(first - second) <= 0.1))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="validation")
    parser.add_argument("--most", type=int, default=100)
    options = parser.parse_args()
    register_heif_opener()
    cv2.setNumThreads(1)
    paths = [case.image for case in read_dataset(options.data, options.split).cases[: options.most]]
    agreed = np.array(list(map_in_order(agreement, paths)))
    print(f"| form of {len(paths)} photos | outline | probability | both |\n| --- | --- | --- | --- |")
    for name, rows in zip(FORMS, agreed.swapaxes(0, 1), strict=True):
        print(
            f"| {name} | {rows[:, 0].mean():.0%} | {rows[:, 1].mean():.0%} | {rows.all(axis=1).mean():.0%} |"
        )


if __name__ == "__main__":
    main()
