"""YOLOv3's class score as a diagnosis (Banerjee et al. 2020)."""

import numpy as np

from lesionkit.diagnose.calibration import read_logits
from lesionkit.diagnose.diagnosis import Diagnosis
from lesionkit.models.model import Model
from lesionkit.photo.geometry import Box
from lesionkit.photo.photo import Photo
from lesionkit.photo.window import window
from lesionkit.segment.yolo import oriented, predictions

CLASSES = ("mel", "other")
# Fitted on the ISIC 2017 validation split and held-out training images.
_CONTEXT = 1.5  # the close-up's side over the lesion's
_SMALLEST_SHARE = 0.35  # of the field


def yolo_diagnosis(photo: Photo, lesion: Box, model: Model) -> Diagnosis:
    """The calibrated probability that the lesion in that box is a melanoma."""
    return read_logits(lesion_logits(photo, lesion, model), model.card)


def lesion_logits(photo: Photo, lesion: Box, model: Model) -> np.ndarray:
    """The detector's uncalibrated class logits for a close-up of the lesion."""
    field = photo.field
    share = max(_CONTEXT * max(lesion.width / field.width, lesion.height / field.height), _SMALLEST_SHARE)
    region = window(lesion.centre, share * field.width, share * field.height, field)
    view = photo.view(oriented(model.card.input_size, region), region)
    return class_logits(predictions(view.pixels, model.run), region, lesion)


def class_logits(rows: np.ndarray, frame: Box, lesion: Box) -> np.ndarray:
    """The mean class logits of the predictions centred on the lesion, weighted by objectness.

    No threshold applies, so a lesion that the user outlined gets a score though the detector misses it.
    """
    centres = rows[:, :2] * (frame.width, frame.height) + frame[:2]
    reach = np.maximum((lesion.width / 2, lesion.height / 2), (frame.width / 8, frame.height / 8))
    near = (np.abs(centres - lesion.centre) <= reach).all(axis=1)
    return np.average(rows[near, 5:], axis=0, weights=rows[near, 4])
