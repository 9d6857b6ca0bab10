"""How far the measurements move when the same lesion is turned, mirrored, enlarged or relit; and their cost.

python benchmarks/abcd_stability.py DATA [--split validation] [--count 60]

DATA is any data set with masks. Lesions that the frame cuts are left out.
"""

import argparse
import itertools
import sys
import time
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

from lesionkit.datasets.read import read_dataset
from lesionkit.measure.measurements import measure, working_view
from lesionkit.photo.masks import read_mask
from lesionkit.photo.outline import Outline
from lesionkit.photo.read import read_photo

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from drawn import measured, relit, turned

SIZES = {"area_px": 2, "diameter_px": 1, "perimeter_px": 1}
RATIOS = ("shape_asymmetry", "color_asymmetry", "radial_asymmetry", "compactness", "radial_irregularity")
SCORES = ("asymmetry", "border", "colors")
LONGEST_SIDE = 600
LIGHTS = {
    "0.7 stop darker": 0.62,
    "0.3 stop brighter": 1.23,
    "warmer": (1.1, 1, 0.8),
    "cooler": (0.82, 1, 1.15),
}


def variants(pixels, mask):
    """(name, pixels, mask, zoom); the mask is resampled with the photo, as a user's would be."""
    grey = mask.astype(np.uint8) * 255
    yield "turned 37 degrees", turned(pixels, 37), turned(grey, 37, cv2.BORDER_CONSTANT) > 127, 1
    yield "mirrored", pixels[:, ::-1], mask[:, ::-1], 1
    large = [cv2.resize(each, None, fx=4, fy=4, interpolation=cv2.INTER_CUBIC) for each in (pixels, grey)]
    yield "4 times the resolution", large[0], large[1] > 127, 4
    for name, gains in LIGHTS.items():
        yield name, relit(pixels, gains), mask, 1


def whole_lesions(cases, milliseconds):
    for case in cases:
        photo = read_photo(case.image)
        outline = Outline.from_mask(read_mask(case.mask, photo.size))
        view = working_view(photo, outline)
        start = time.process_time()
        cut_off = measure(view, outline, photo.field, None, greyscale=False).cut_off
        milliseconds.append(1000 * (time.process_time() - start))
        if not cut_off:
            small = photo.view(min(LONGEST_SIDE, max(photo.size)))
            yield small.pixels, outline.mask_in(small)


def main(folder, split, count):
    cv2.setNumThreads(1)
    cases = [case for case in read_dataset(folder, split).cases if case.mask]
    changes, milliseconds = defaultdict(list), []
    for pixels, mask in itertools.islice(whole_lesions(cases, milliseconds), count):
        first = vars(measured(pixels, mask))
        for name, *picture, zoom in variants(pixels, mask):
            second = vars(measured(*picture))
            changes[name].append(
                [
                    max(abs(second[key] / zoom**power / first[key] - 1) for key, power in SIZES.items()),
                    max(abs(second[key] - first[key]) for key in RATIOS),
                    max(abs(second["color_shares"][key] - at) for key, at in first["color_shares"].items()),
                    *(first[key] == second[key] for key in SCORES),
                ]
            )
    print(
        "| change | lesions | sizes | ratios | colour shares |",
        " | ".join(f"same {key}" for key in SCORES),
        "|",
    )
    for name, rows in changes.items():
        rows = np.array(rows)
        moves = [f"{np.median(column):.3f} / {column.max():.3f}" for column in rows.T[:3]]
        print(
            "|", " | ".join([name, str(len(rows)), *moves, *map("{:.0%}".format, rows[:, 3:].mean(0))]), "|"
        )
    print("Each move is the largest in its group: median / worst lesion.")
    print(f"CPU time of measure(): median {np.median(milliseconds):.1f} ms, most {max(milliseconds):.1f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument("--split")
    parser.add_argument("--count", type=int, default=60)
    main(**vars(parser.parse_args()))
