"""Time the papers' methods on full-size photos, in CPU time on one core.

    python benchmarks/paper_speed.py FULL_SIZE_PHOTOS

yolo-grabcut is set against its own stages at the photo's full size, both from the file to a full-size mask.
The full-size GrabCut gets only the surroundings of the box, which flatters it.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.analysis.method import Target
from lesionkit.clean.dullrazor import dullrazor
from lesionkit.clean.equalise import equalise
from lesionkit.methods.views import box_in, hairless
from lesionkit.methods.yolo_box import CONTEXT, yolo_box
from lesionkit.methods.yolo_fuzzy import FUZZY_PX
from lesionkit.models.model import bundled
from lesionkit.photo.find import find_photos
from lesionkit.photo.geometry import Box
from lesionkit.photo.read import read_photo
from lesionkit.segment.fuzzy import second_pass
from lesionkit.segment.grabcut import grabcut
from lesionkit.segment.morphology import open_and_close
from lesionkit.segment.spanning_tree import first_pass, tree_weights


def cpu_ms(work: Callable[[], object], repeats: int = 2) -> float:
    """The best of the repeats."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return 1000 * min(times)


def grabcut_at_full_size(path: Path) -> None:
    photo = read_photo(path)
    pixels = dullrazor(photo.view(photo.size).pixels)
    box = yolo_box(photo, Target(photo.field), bundled("yolo")).box
    x0, y0, x1, y1 = map(round, box.grown(CONTEXT).clipped(photo.field))
    crop = np.ascontiguousarray(pixels[y0:y1, x0:x1])
    open_and_close(grabcut(crop, Box(*np.subtract(box, (x0, y0, x0, y0)))))


def times(path: Path) -> dict[str, float]:
    photo, svm, yolo = read_photo(path), Analyzer("kmeans-svm"), Analyzer("yolo-grabcut")
    box = yolo.segment(photo).box
    view = hairless(photo, FUZZY_PX, box.grown(CONTEXT))
    grey = equalise(view.pixels[..., 2])

    def both_passes() -> None:
        weights = tree_weights(grey)
        second_pass(weights, first_pass(weights, box_in(view, box)))

    return {
        "yolo-grabcut": cpu_ms(lambda: yolo.segment(path).mask),
        "its stages at full size": cpu_ms(partial(grabcut_at_full_size, path), repeats=1),
        "yolo-fuzzy's two passes": cpu_ms(both_passes),
        # The first repeat leaves the photo decoded.
        "kmeans-svm's whole analysis, once decoded": cpu_ms(partial(svm.analyze, photo)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    cv2.setNumThreads(1)
    rows = [times(path) for path in find_photos(parser.parse_args().photos)]
    columns = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    for name, values in columns.items():
        print(f"{name}: mean {values.mean():.1f} ms, longest {values.max():.1f} ms, {len(values)} photos")
    ratio = columns["its stages at full size"].sum() / columns["yolo-grabcut"].sum()
    print(f"yolo-grabcut is {ratio:.0f} times faster than its stages at full size")


if __name__ == "__main__":
    main()
