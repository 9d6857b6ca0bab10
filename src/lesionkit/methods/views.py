"""Between a photo and the small view of it that a paper's method works on."""

from dataclasses import replace

import cv2
import numpy as np

from lesionkit.clean.dullrazor import dullrazor
from lesionkit.photo.geometry import Box, Mask, Size
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import Photo, View
from lesionkit.photo.steps import show
from lesionkit.segment.confidence import predict_jaccard

type Weights = tuple[float, float]


def expected_jaccard(score: float, weights: Weights) -> float:
    """From a method's own score. benchmarks/paper_confidence.py fits the weights."""
    return round(float(predict_jaccard(np.array([score]), weights)), 3)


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
    show("mask", mask)
    return Outline.from_field(cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 0.8), 0.5, photo.size, box)
