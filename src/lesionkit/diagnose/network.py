"""A network's diagnosis from a crop round the lesion."""

from dataclasses import replace

import numpy as np

from lesionkit.diagnose.calibration import read_logits
from lesionkit.diagnose.diagnosis import Diagnosis
from lesionkit.diagnose.evidence import evidence
from lesionkit.models.card import Card
from lesionkit.models.model import Model
from lesionkit.photo.geometry import Box
from lesionkit.photo.grid import Grid
from lesionkit.photo.photo import Photo
from lesionkit.photo.window import window
from lesionkit.segment.network import laid_out

_CONTEXT = 1.25  # the crop's side over the lesion's
_SMALLEST_SHARE = 0.35  # of the field's short side


def crop_box(lesion: Box, field: Box) -> Box:
    """A square round the lesion, moved into the field, and cut only where the field is too small for it."""
    side = max(_CONTEXT * max(lesion.width, lesion.height), _SMALLEST_SHARE * min(field.width, field.height))
    return window(lesion.centre, side, side, field)


def lesion_outputs(photo: Photo, lesion: Box, model: Model) -> dict[str, np.ndarray]:
    """The model's uncalibrated `logits` for the lesion in that box, and whatever else it gives.

    `patches` and `patch_logits` are grids that lie over `crop_box` as the photo shows it.
    """
    if model.card.settings.get("whole_photo"):  # A model from elsewhere, which gets it as its makers gave it.
        return {"logits": model.run(photo.view(model.card.input_size).pixels[None])[0]}
    laid, restore = laid_out(photo.view(model.card.input_size, crop_box(lesion, photo.field)).pixels)
    outputs = {name: batch[0] for name, batch in model.outputs(laid[None]).items()}
    grids = {name: restore(values) for name, values in outputs.items() if values.ndim == 3}
    return outputs | grids | {"logits": [*outputs.values()][-1]}


def diagnose(photo: Photo, lesion: Box, model: Model, card: Card) -> Diagnosis:
    """`card` is the model's, for this kind of photo."""
    return read_outputs(lesion_outputs(photo, lesion, model), card, crop_box(lesion, photo.field))


def read_outputs(outputs: dict[str, np.ndarray], card: Card, crop: Box | None = None) -> Diagnosis:
    """A clinic's own last layer, if the card has one, adds to the network's. The map lies over `crop`."""
    layer = np.asarray(card.calibration.get("layer", []))

    def layered(logits: str, features: str) -> np.ndarray:
        return outputs[logits] + outputs[features] @ layer if layer.size else outputs[logits]

    logits, found = layered("logits", "embedding"), None
    if crop and "patch_logits" in outputs:
        found = Grid(evidence(logits, layered("patch_logits", "patches"), card), crop)
    return replace(read_logits(logits, card), embedding=outputs.get("embedding"), evidence=found)
