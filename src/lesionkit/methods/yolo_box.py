"""The first and last step of the two methods that start from a detector's box."""

from dataclasses import replace

import cv2
import numpy as np

from lesionkit.analysis.method import Found, Target
from lesionkit.methods.views import Weights, box_in, expected_jaccard, hairless, smooth_outline
from lesionkit.models.model import Model
from lesionkit.photo.geometry import Mask
from lesionkit.photo.photo import Photo, View
from lesionkit.photo.steps import is_recording, show
from lesionkit.segment.separation import separation
from lesionkit.segment.yolo import choose_lesion, detect, oriented, predictions

# Fitted on the ISIC 2017 validation split and held-out training images.
CONTEXT = 0.25  # the skin that a crop shows on each side of the box, as a share of the box

_MISSED = Found(None, warnings=("not_detected",))


def yolo_box(photo: Photo, target: Target, detector: Model, hair_removal: bool = True) -> Found:
    """The detector's box and its confidence in it, or the warning of a miss. There is no outline yet."""
    view = hairless(photo, oriented(detector.card.input_size, target.region), target.region, hair_removal)
    detections = detect(predictions(view.pixels, detector.run), view.box)
    lesion, rivals = choose_lesion(detections, view.box, target.point)
    if lesion is None:
        return _MISSED
    if is_recording():
        corners = np.rint(box_in(view, lesion.box)).astype(int).tolist()
        show("detector-box", cv2.rectangle(view.pixels.copy(), corners[:2], corners[2:], (0, 160, 90), 2))
    return Found(None, round(lesion.objectness, 3), ("several_lesions",) if rivals else (), lesion.box)


def outlined(boxed: Found, mask: Mask, photo: Photo, view: View, weights: Weights) -> Found:
    """The confidence rests on the detector's times the mask's separation, which ranks better than either."""
    if (outline := smooth_outline(mask, photo, view.box)) is None:
        return _MISSED
    pixels = np.asarray(cv2.resize(view.pixels, mask.shape[::-1], interpolation=cv2.INTER_AREA), np.uint8)
    score = (boxed.confidence or 0) * separation(pixels, mask)
    return replace(boxed, outline=outline, confidence=expected_jaccard(score, weights))
