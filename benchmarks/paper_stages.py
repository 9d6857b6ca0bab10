"""Score what the YOLO methods' stages add to the detector's box.

python benchmarks/paper_stages.py DATA [--split validation]
"""

import argparse
from dataclasses import replace
from functools import partial

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.analysis.method import Found, Method, Target
from lesionkit.analysis.papers import yolo_fuzzy, yolo_grabcut
from lesionkit.evaluate.evaluation import evaluate
from lesionkit.evaluate.text import cell
from lesionkit.methods.views import box_in, smooth_outline
from lesionkit.methods.yolo_box import CONTEXT, yolo_box
from lesionkit.methods.yolo_grabcut import grabcut_outline
from lesionkit.models.model import bundled
from lesionkit.photo.photo import Photo
from lesionkit.segment.ellipse import ellipse_radius


def ellipse_in_box(photo: Photo, target: Target) -> Found:
    found = yolo_box(photo, target, bundled("yolo"))
    if found.box is None:
        return found
    view = photo.view(128, found.box.grown(CONTEXT))
    mask = ellipse_radius(view.pixels.shape, box_in(view, found.box)) < 1
    return replace(found, outline=smooth_outline(mask, photo, view.box))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--split", default="validation")
    arguments = parser.parse_args()
    methods = {
        "An ellipse in the box": Method("ellipse", ellipse_in_box),
        "GrabCut": Method("grabcut", partial(grabcut_outline, detector=bundled("yolo"), margin=0)),
        "GrabCut, widened": yolo_grabcut(bundled("yolo")),
        "The spanning-tree pass alone": yolo_fuzzy(bundled("yolo"), passes=1),
        "Both passes": yolo_fuzzy(bundled("yolo")),
    }
    for name, method in methods.items():
        summary = evaluate(arguments.data, Analyzer(method), split=arguments.split, only="outlines").summary
        print(f"{name}: Jaccard {cell(summary.figures['jaccard'])} on {summary.images} images")


if __name__ == "__main__":
    main()
