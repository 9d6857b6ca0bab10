"""What kind of picture a photo is, and how well it was taken, judged from its content."""

from dataclasses import dataclass
from enum import Enum
from typing import Any

import cv2
import numpy as np

from lesionkit.gate.quality import FAULTS
from lesionkit.models.model import Run, bundled
from lesionkit.models.softmax import softmax
from lesionkit.photo.geometry import Pixels
from lesionkit.photo.photo import Photo
from lesionkit.segment.network import laid_out, working_size

SMALLEST_SIDE_PX = 96
_VIEW = (224, 160)  # the default outline's, so that the photo is resampled once for both


class Kind(Enum):
    DERMOSCOPIC = "dermoscopic"
    CAMERA = "camera"  # skin, photographed without a dermatoscope
    PLAIN_SKIN = "plain_skin"
    TOO_POOR = "too_poor"  # too blurred or too small to read
    NOT_SKIN = "not_skin"


KINDS = tuple(Kind)
READINGS = (*(kind.value for kind in KINDS), *FAULTS, "ink", "second_opinion")
"""The network's outputs. The last is a second opinion on `NOT_SKIN`."""


@dataclass(frozen=True)
class Verdict:
    """`fault` is that of `FAULTS` furthest past its limit. `strange` is a doubt that this is skin."""

    kind: Kind
    fault: str | None = None
    strange: bool = False
    inked: bool = False


def judge(photo: Photo) -> Verdict:
    if max(photo.field.width, photo.field.height) < SMALLEST_SIDE_PX:
        return Verdict(Kind.TOO_POOR)
    return decide(photo_readings(photo), bundled("suitability").card.operating_point)


def photo_readings(photo: Photo) -> dict[str, float]:
    model = bundled("suitability")
    view = photo.view(working_size(photo.field, _VIEW))
    # Of OpenCV's filters, the cubic one comes closest to the sharpness of a view at the network's own size.
    size = working_size(photo.field, model.card.input_size)
    pixels = cv2.resize(view.pixels, size, interpolation=cv2.INTER_CUBIC)
    return readings(np.asarray(pixels, np.uint8), model.run)


def readings(pixels: Pixels, run: Run) -> dict[str, float]:
    """Each of `READINGS`, from 0 to 1."""
    logits = run(laid_out(pixels)[0][None])[0].astype(float)
    values = np.append(softmax(logits[: len(KINDS)]), 0.5 + 0.5 * np.tanh(logits[len(KINDS) :] / 2))
    return dict(zip(READINGS, values.tolist(), strict=True))


def decide(seen: dict[str, float], limits: dict[str, Any]) -> Verdict:
    lesion = seen["dermoscopic"] + seen["camera"]
    if seen["plain_skin"] > limits["plain_skin"]:
        return Verdict(Kind.PLAIN_SKIN)
    strange = seen["not_skin"] > limits["not_skin"] or seen["second_opinion"] > limits["second_opinion"]
    # A mere doubt withholds the probability, but leaves the photo its outline.
    if strange and max(seen["not_skin"], seen["second_opinion"]) > max(0.5, seen["too_poor"]):
        return Verdict(Kind.NOT_SKIN)
    if seen["too_poor"] > lesion:
        return Verdict(Kind.TOO_POOR)
    worst = max(FAULTS, key=lambda fault: seen[fault] / limits[fault])
    return Verdict(
        Kind.CAMERA if seen["camera"] > seen["dermoscopic"] else Kind.DERMOSCOPIC,
        worst if seen[worst] > limits[worst] else None,
        strange,
        seen["ink"] > 0.5,
    )
