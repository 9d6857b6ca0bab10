"""What kind of picture a photo is, judged from its content."""

from enum import Enum

import numpy as np

from lesionkit.models.model import Run, bundled
from lesionkit.models.softmax import softmax
from lesionkit.photo.geometry import Pixels
from lesionkit.photo.photo import Photo
from lesionkit.segment.network import flipped, laid_out, working_size

SMALLEST_SIDE_PX = 96
_SURE = 0.85


class Kind(Enum):
    DERMOSCOPIC = "dermoscopic"
    CAMERA = "camera"  # skin, photographed without a dermatoscope
    PLAIN_SKIN = "plain_skin"
    TOO_POOR = "too_poor"  # too blurred or too small to read
    NOT_SKIN = "not_skin"


KINDS = tuple(Kind)


def judge(photo: Photo) -> Kind:
    model = bundled("suitability")
    if max(photo.field.width, photo.field.height) < SMALLEST_SIDE_PX:
        return Kind.TOO_POOR
    view = photo.view(working_size(photo.field, model.card.input_size))
    return decide(kind_probabilities(view.pixels, model.run), model.card.operating_point)


def kind_probabilities(pixels: Pixels, run: Run) -> np.ndarray:
    """The probability of each of `KINDS`, then a second opinion on `NOT_SKIN`.

    Where the network is unsure, it sees the half turn too.
    """

    def once(picture: Pixels) -> np.ndarray:
        logits = run(picture[None])[0].astype(float)
        return np.append(softmax(logits[:5]), 0.5 + 0.5 * np.tanh(logits[-1] / 2))

    laid, _ = laid_out(pixels)
    first = once(laid)
    return first if first[0] > _SURE else (first + once(flipped(laid, (0, 1)))) / 2


def dermoscopic_share(probabilities: np.ndarray) -> np.ndarray:
    """The probability of dermoscopy, given that the picture is not plain skin."""
    return probabilities[..., 0] / np.maximum(1 - probabilities[..., 2], 1e-9)


def decide(probabilities: np.ndarray, operating_point: dict[str, float]) -> Kind:
    _, camera, plain, poor, other, opinion = probabilities
    skin = other <= operating_point["not_skin"] and opinion <= operating_point["second_opinion"]
    if plain > operating_point["plain_skin"]:
        return Kind.PLAIN_SKIN
    if skin and dermoscopic_share(probabilities) >= operating_point["dermoscopic"]:
        return Kind.DERMOSCOPIC
    # A mere doubt of the second opinion withholds the probability, but leaves the photo its outline.
    doubt = opinion if opinion > 0.5 else 0.0
    odds = {Kind.CAMERA: camera, Kind.TOO_POOR: poor, Kind.NOT_SKIN: max(other, doubt)}
    return max(odds, key=odds.__getitem__)
