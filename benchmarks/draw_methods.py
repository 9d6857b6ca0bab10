"""Draw the pictures of docs/methods.md: each method's stages on the synthetic sample.

python benchmarks/draw_methods.py docs
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure

from lesionkit.analysis.method import Found, Target
from lesionkit.clean.equalise import equalise
from lesionkit.clean.median import median_filter
from lesionkit.measure.measurements import working_view
from lesionkit.measure.texture import approximation_band
from lesionkit.methods.kmeans import KMEANS_PX, kmeans_outline
from lesionkit.methods.views import box_in, hairless
from lesionkit.methods.yolo_box import CONTEXT, yolo_box
from lesionkit.methods.yolo_fuzzy import FUZZY_PX, fuzzy_outline
from lesionkit.methods.yolo_grabcut import GRABCUT_PX, grabcut_outline
from lesionkit.models.model import bundled
from lesionkit.photo.read import read_photo
from lesionkit.photo.synthetic import synthetic_sample
from lesionkit.segment.ellipse import ellipse_radius
from lesionkit.segment.fuzzy import second_pass
from lesionkit.segment.grabcut import SURE_LESION, SURE_SKIN, grabcut
from lesionkit.segment.kmeans import kmeans_lesion
from lesionkit.segment.spanning_tree import first_pass, tree_weights

PHOTO = read_photo(synthetic_sample(hair=12)[0])
TARGET, DETECTOR, WHOLE = Target(PHOTO.field), bundled("yolo"), PHOTO.view(PHOTO.size).pixels
BOX = yolo_box(PHOTO, TARGET, DETECTOR).box
GREEN = (0, 110, 70)


def boxed() -> np.ndarray:
    corners = np.rint(BOX).astype(int).tolist()
    return cv2.rectangle(hairless(PHOTO, PHOTO.size, PHOTO.field).pixels, corners[:2], corners[2:], GREEN, 5)


def outlined(found: Found) -> np.ndarray:
    return cv2.polylines(WHOLE.copy(), [np.rint(found.outline.points).astype(np.int32)], True, GREEN, 5)


def yolo_grabcut() -> dict[str, np.ndarray]:
    view = hairless(PHOTO, GRABCUT_PX, BOX.grown(CONTEXT))
    box = box_in(view, BOX)
    return {
        "Photo": WHOLE,
        "DullRazor, YOLOv3 box": boxed(),
        "Seeds: lesion, open, skin": -np.digitize(
            ellipse_radius(view.pixels.shape, box), (SURE_LESION, SURE_SKIN)
        ),
        "GrabCut": grabcut(view.pixels, box),
        "Opened, closed, widened": outlined(grabcut_outline(PHOTO, TARGET, DETECTOR)),
    }


def yolo_fuzzy() -> dict[str, np.ndarray]:
    view = hairless(PHOTO, FUZZY_PX, BOX.grown(CONTEXT))
    weights = tree_weights(equalise(view.pixels[..., 2]))
    first = first_pass(weights, box_in(view, BOX))
    return {
        "DullRazor, YOLOv3 box": boxed(),
        "Equalised, tree weights": weights,
        "First pass": first,
        "Second pass": second_pass(weights, first),
        "Closed": outlined(fuzzy_outline(PHOTO, TARGET, DETECTOR)),
    }


def kmeans_svm() -> dict[str, np.ndarray]:
    pixels, found = median_filter(PHOTO.view(KMEANS_PX).pixels), kmeans_outline(PHOTO, TARGET)
    return {
        "Photo": WHOLE,
        "Median filter": pixels,
        "k-means, main region": kmeans_lesion(pixels)[0],
        "Outline": outlined(found),
        "Band for the texture": approximation_band(working_view(PHOTO, found.outline)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    for method in (yolo_grabcut, yolo_fuzzy, kmeans_svm):
        stages = method()
        figure = Figure((2.4 * len(stages), 2.15), layout="constrained")
        for axes, (title, picture) in zip(figure.subplots(1, len(stages)), stages.items(), strict=True):
            axes.imshow(picture, cmap="gray")
            axes.set(title=title, xticks=[], yticks=[], anchor="N")
        figure.savefig(
            folder / f"{method.__name__.replace('_', '-')}.jpg", dpi=110, pil_kwargs={"quality": 85}
        )


if __name__ == "__main__":
    main()
