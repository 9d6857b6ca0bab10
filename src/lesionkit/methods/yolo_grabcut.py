"""Ünver and Ayan 2019: DullRazor, a YOLOv3 box, GrabCut."""

from lesionkit.analysis.method import Found, Target
from lesionkit.methods.views import box_in, hairless
from lesionkit.methods.yolo_box import CONTEXT, outlined, yolo_box
from lesionkit.models.model import Model
from lesionkit.photo.photo import Photo
from lesionkit.photo.steps import show
from lesionkit.segment.grabcut import grabcut
from lesionkit.segment.morphology import open_and_close, widened

# Fitted on the ISIC 2017 validation split and held-out training images.
GRABCUT_PX = 112
GRABCUT_MARGIN = 0.08  # of the radius
CONFIDENCE = (0.09, 2.34)


def grabcut_outline(
    photo: Photo, target: Target, detector: Model, hair_removal: bool = True, margin: float = GRABCUT_MARGIN
) -> Found:
    found = yolo_box(photo, target, detector, hair_removal)
    if found.box is None:
        return found
    view = hairless(photo, GRABCUT_PX, found.box.grown(CONTEXT), hair_removal)
    show("crop", view.pixels)
    cut = grabcut(view.pixels, box_in(view, found.box))
    show("grabcut", cut)
    return outlined(found, widened(open_and_close(cut), margin), photo, view, CONFIDENCE)
