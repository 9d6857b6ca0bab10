"""The methods of three papers, each a short composition of public stages."""

from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from lesionkit.analysis.method import Classifier, Found, Method, Target
from lesionkit.clean.dullrazor import dullrazor
from lesionkit.clean.equalise import equalise
from lesionkit.clean.median import median_filter
from lesionkit.diagnose.svm import svm_diagnosis
from lesionkit.diagnose.yolo import yolo_diagnosis
from lesionkit.models.model import Model
from lesionkit.photo.geometry import Box, Mask, Size
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import Photo, View
from lesionkit.segment.fuzzy import second_pass
from lesionkit.segment.grabcut import grabcut
from lesionkit.segment.kmeans import kmeans_lesion
from lesionkit.segment.morphology import open_and_close, widened
from lesionkit.segment.separation import separation
from lesionkit.segment.spanning_tree import first_pass, tree_weights
from lesionkit.segment.yolo import choose_lesion, detect, oriented, predictions

# Fitted on the ISIC 2017 validation split and held-out training images.
CONTEXT = 0.25  # the skin that a crop shows on each side of the box, as a share of the box
GRABCUT_PX, FUZZY_PX, KMEANS_PX = 112, 320, 128
GRABCUT_MARGIN = 0.08  # of the radius
FUZZY_CLOSING_BLOCKS = 15

_MISSED = Found(None, warnings=("not_detected",))
_SWITCHES = ("hair_removal",)


def yolo_grabcut(detector: Model) -> Method:
    """Ünver and Ayan 2019. The diagnosis is the default method's."""
    return Method("yolo-grabcut", partial(grabcut_outline, detector=detector), None, (detector,), _SWITCHES)


def yolo_fuzzy(detector: Model, passes: int = 2) -> Method:
    """Banerjee et al. 2020, with both of its passes or only the first."""
    classifier = Classifier(lambda photo, outline: yolo_diagnosis(photo, outline.box, detector), detector)
    outline = partial(fuzzy_outline, detector=detector, passes=passes)
    return Method("yolo-fuzzy", outline, classifier, (detector,), _SWITCHES)


def kmeans_svm(svm: Model) -> Method:
    """Rajesh Kumar and Vignesh Babu."""
    classifier = Classifier(lambda photo, outline: svm_diagnosis(photo, outline, svm), svm)
    return Method("kmeans-svm", kmeans_outline, classifier, switches=_SWITCHES)


def grabcut_outline(photo: Photo, target: Target, detector: Model, hair_removal: bool = True) -> Found:
    found = yolo_box(photo, target, detector, hair_removal)
    if found.box is None:
        return found
    view = hairless(photo, GRABCUT_PX, found.box.grown(CONTEXT), hair_removal)
    mask = open_and_close(grabcut(view.pixels, box_in(view, found.box)))
    return _outlined(found, widened(mask, GRABCUT_MARGIN), photo, view)


def fuzzy_outline(
    photo: Photo, target: Target, detector: Model, passes: int = 2, hair_removal: bool = True
) -> Found:
    found = yolo_box(photo, target, detector, hair_removal)
    if found.box is None:
        return found
    view = hairless(photo, FUZZY_PX, found.box.grown(CONTEXT), hair_removal)
    weights = tree_weights(equalise(view.pixels[..., 2]))  # Melanin absorbs blue most.
    blocks = first_pass(weights, box_in(view, found.box))
    if passes > 1:
        blocks = second_pass(weights, blocks)
    return _outlined(found, open_and_close(blocks, 1, FUZZY_CLOSING_BLOCKS), photo, view)


def kmeans_outline(photo: Photo, target: Target, hair_removal: bool = False) -> Found:
    view = hairless(photo, KMEANS_PX, target.region, hair_removal)
    pixels = median_filter(view.pixels)
    mask, rivals = kmeans_lesion(pixels, target.point and view.to_view(target.point).tolist())
    warnings = ("several_lesions",) if rivals.any() else ()
    return Found(smooth_outline(mask, photo, view.box), round(separation(pixels, mask), 3), warnings)


def yolo_box(photo: Photo, target: Target, detector: Model, hair_removal: bool = True) -> Found:
    """The detector's box and its confidence in it, or the warning of a miss. There is no outline yet."""
    view = hairless(photo, oriented(detector.card.input_size, target.region), target.region, hair_removal)
    detections = detect(predictions(view.pixels, detector.run), view.box)
    lesion, rivals = choose_lesion(detections, view.box, target.point)
    if lesion is None:
        return _MISSED
    return Found(None, round(lesion.objectness, 3), ("several_lesions",) if rivals else (), lesion.box)


def hairless(photo: Photo, size: int | Size, box: Box, hair_removal: bool = True) -> View:
    """A view after DullRazor, unless that is switched off."""
    view = photo.view(size, box)
    if not hair_removal:
        return view
    zoom = max(view.size) / max(view.box.width, view.box.height)
    return replace(view, pixels=dullrazor(view.pixels, zoom * max(photo.field.width, photo.field.height)))


def box_in(view: View, box: Box) -> Box:
    """A box of the photo, in the view's pixels."""
    return Box(*view.to_view(np.reshape(box, (2, 2))).ravel().tolist())


def smooth_outline(mask: Mask, photo: Photo, box: Box) -> Outline | None:
    """The outline of a small mask that covers `box` of the photo, without its pixels' corners."""
    return Outline.from_field(cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 0.8), 0.5, photo.size, box)


def _outlined(boxed: Found, mask: Mask, photo: Photo, view: View) -> Found:
    """The confidence becomes the detector's times the mask's separation, which ranks better than either."""
    if (outline := smooth_outline(mask, photo, view.box)) is None:
        return _MISSED
    pixels = np.asarray(cv2.resize(view.pixels, mask.shape[::-1], interpolation=cv2.INTER_AREA), np.uint8)
    confidence = (boxed.confidence or 0) * separation(pixels, mask)
    return replace(boxed, outline=outline, confidence=round(confidence, 3))
