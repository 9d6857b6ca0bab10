"""A network's diagnosis from a crop round the lesion."""

import cv2
import numpy as np

from lesionkit.diagnose.calibration import read_logits
from lesionkit.diagnose.diagnosis import Diagnosis
from lesionkit.models.model import Model, Run
from lesionkit.models.softmax import softmax
from lesionkit.photo.geometry import Box, Pixels
from lesionkit.photo.photo import Photo
from lesionkit.photo.window import window
from lesionkit.segment.network import flipped, laid_out

_CONTEXT = 1.25  # the crop's side over the lesion's
_SMALLEST_SHARE = 0.35  # of the field's short side
_SURE = 0.8  # On validation data, a second pass changes little above this probability.


def crop_box(lesion: Box, field: Box) -> Box:
    """A square round the lesion, moved into the field, and cut only where the field is too small for it."""
    side = max(_CONTEXT * max(lesion.width, lesion.height), _SMALLEST_SHARE * min(field.width, field.height))
    return window(lesion.centre, side, side, field)


def steady_logits(pixels: Pixels, run: Run) -> np.ndarray:
    """The logits for a square picture: one pass where that is sure, else the mean with its mirror image."""
    laid, _ = laid_out(pixels)
    first = run(laid[None])[0]
    if softmax(first).max() >= _SURE:
        return first
    return (first + run(flipped(np.asarray(cv2.transpose(laid)), (0, 1))[None])[0]) / 2


def lesion_logits(photo: Photo, lesion: Box, model: Model) -> np.ndarray:
    """The model's uncalibrated output for the lesion in that box."""
    view = photo.view(model.card.input_size, crop_box(lesion, photo.field))
    return steady_logits(view.pixels, model.run)


def diagnose(photo: Photo, lesion: Box, model: Model) -> Diagnosis:
    return read_logits(lesion_logits(photo, lesion, model), model.card)
