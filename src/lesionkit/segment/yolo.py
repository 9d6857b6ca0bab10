"""From YOLOv3's output to lesions: a threshold on objectness, then non-maximum suppression."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lesionkit.models.model import Run
from lesionkit.photo.geometry import Box, Pixels, Size

# Fitted on the ISIC 2017 validation split and held-out training images.
LEAST_OBJECTNESS = 0.05
SAME_LESION_IOU = 0.45
RIVAL_OBJECTNESS = 0.25

_FLIPS = ((), (0, 1), (0,), (1,))


@dataclass(frozen=True)
class Detection:
    box: Box
    objectness: float


def oriented(input_size: Size, region: Box) -> Size:
    """The size at which the network views a region: its own, or that turned for a portrait."""
    return (input_size[1], input_size[0]) if region.height > region.width else input_size


def predictions(pixels: Pixels, run: Run, flips: int = 4) -> np.ndarray:
    """The network's rows over 1, 2 or 4 flips of an image of its size, which may stand upright.

    A row holds a centre, width and height as shares of the image, objectness from 0 to 1, and class logits.
    """
    if pixels.shape[0] > pixels.shape[1]:
        rows = predictions(pixels.swapaxes(0, 1), run, flips)
        rows[:, :4] = rows[:, [1, 0, 3, 2]]
        return rows
    views = np.array([run(np.flip(pixels, axes)[None])[0] for axes in _FLIPS[:flips]], float)
    for rows, axes in zip(views, _FLIPS, strict=False):
        for axis in axes:
            rows[:, 1 - axis] = 1 - rows[:, 1 - axis]
    views[..., 4] = np.exp(-np.logaddexp(0, -views[..., 4]))
    return np.concatenate(views)


def detect(rows: np.ndarray, frame: Box) -> list[Detection]:
    """The lesions among the predictions for an image that shows `frame`, the surest first.

    Each is the mean, weighted by objectness, of a box and of those that it suppresses.
    """
    rows = rows[rows[:, 4] >= LEAST_OBJECTNESS]
    shares = np.hstack([rows[:, :2] - rows[:, 2:4] / 2, rows[:, :2] + rows[:, 2:4] / 2]).clip(0, 1)
    corners, objectness = shares * np.tile((frame.width, frame.height), 2) + np.tile(frame[:2], 2), rows[:, 4]
    return [
        Detection(
            Box(*np.average(corners[group], 0, objectness[group]).tolist()), float(objectness[group[0]])
        )
        for group in non_maximum_suppression([Box(*row) for row in corners.tolist()], objectness)
    ]


def non_maximum_suppression(
    boxes: list[Box], scores: np.ndarray, iou: float = SAME_LESION_IOU
) -> list[list[int]]:
    """Groups of indices: a box that is kept, then those that it suppresses. The best comes first."""
    groups: list[list[int]] = []
    for index in np.argsort(-scores, kind="stable").tolist():
        group = next((group for group in groups if boxes[group[0]].iou(boxes[index]) > iou), None)
        if group is None:
            groups.append([index])
        else:
            group.append(index)
    return groups


def choose_lesion(
    found: list[Detection], frame: Box, point: Sequence[float] | None = None
) -> tuple[Detection | None, list[Detection]]:
    """The surest lesion at `point`, or else the main one; and the sure lesions that lie apart from it.

    Since the photographer aims at the lesion, one in the middle counts three times one in a corner.
    """

    def prominence(lesion: Detection) -> float:
        off_centre = math.dist(lesion.box.centre, frame.centre) / math.dist(frame[:2], frame.centre)
        return lesion.objectness / (1 + 2 * off_centre**2 * (point is None))

    candidates = (lesion for lesion in found if point is None or lesion.box.contains(point))
    if (chosen := max(candidates, key=prominence, default=None)) is None:
        return None, []
    apart = (
        one
        for one in found
        if not (chosen.box.contains(one.box.centre) or one.box.contains(chosen.box.centre))
    )
    return chosen, [lesion for lesion in apart if lesion.objectness >= RIVAL_OBJECTNESS]
