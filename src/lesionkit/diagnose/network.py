"""A network's diagnosis from a crop round the lesion."""

import numpy as np

from lesionkit.diagnose.calibration import read_logits
from lesionkit.diagnose.diagnosis import Diagnosis
from lesionkit.models.model import Model, Run
from lesionkit.photo.geometry import Box, Pixels
from lesionkit.photo.photo import Photo
from lesionkit.photo.window import window

_CONTEXT = 1.25  # the crop's side over the lesion's
_SMALLEST_SHARE = 0.35  # of the field's short side


def crop_box(lesion: Box, field: Box) -> Box:
    """A square round the lesion, moved into the field, and cut only where the field is too small for it."""
    side = max(_CONTEXT * max(lesion.width, lesion.height), _SMALLEST_SHARE * min(field.width, field.height))
    return window(lesion.centre, side, side, field)


def turned_logits(pixels: Pixels, run: Run, turns: int = 4) -> np.ndarray:
    """The mean logits over 1, 2 or 4 evenly spaced turns of a square picture."""
    return np.mean([run(np.rot90(pixels, turn)[None])[0] for turn in range(0, 4, 4 // turns)], axis=0)


def lesion_logits(photo: Photo, lesion: Box, model: Model) -> np.ndarray:
    """The model's uncalibrated output for the lesion in that box."""
    view = photo.view(model.card.input_size, crop_box(lesion, photo.field))
    return turned_logits(view.pixels, model.run)


def diagnose(photo: Photo, lesion: Box, model: Model) -> Diagnosis:
    return read_logits(lesion_logits(photo, lesion, model), model.card)
