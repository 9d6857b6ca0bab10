"""Banerjee et al. 2020: a YOLOv3 box, then spanning-tree and fuzzy thresholds."""

from lesionkit.analysis.method import Found, Target
from lesionkit.clean.equalise import equalise
from lesionkit.methods.views import box_in, hairless
from lesionkit.methods.yolo_box import CONTEXT, outlined, yolo_box
from lesionkit.models.model import Model
from lesionkit.photo.photo import Photo
from lesionkit.photo.steps import show
from lesionkit.segment.fuzzy import second_pass
from lesionkit.segment.morphology import open_and_close
from lesionkit.segment.spanning_tree import first_pass, tree_weights

# Fitted on the ISIC 2017 validation split and held-out training images.
FUZZY_PX = 320
FUZZY_CLOSING_BLOCKS = 15
CONFIDENCE = (-0.53, 3.62)


def fuzzy_outline(
    photo: Photo, target: Target, detector: Model, passes: int = 2, hair_removal: bool = True
) -> Found:
    found = yolo_box(photo, target, detector, hair_removal)
    if found.box is None:
        return found
    view = hairless(photo, FUZZY_PX, found.box.grown(CONTEXT), hair_removal)
    weights = tree_weights(equalise(view.pixels[..., 2]))  # Melanin absorbs blue most.
    blocks = first_pass(weights, box_in(view, found.box))
    show("crop", view.pixels)
    show("tree-weights", weights)
    show("first-pass", blocks)
    if passes > 1:
        blocks = second_pass(weights, blocks)
        show("second-pass", blocks)
    return outlined(found, open_and_close(blocks, 1, FUZZY_CLOSING_BLOCKS), photo, view, CONFIDENCE)
