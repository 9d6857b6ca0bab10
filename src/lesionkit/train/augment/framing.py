"""Random framings of a sample: where the camera points, how close it is and how it is turned."""

import math

import cv2
import numpy as np

from lesionkit.photo.geometry import Box, Size
from lesionkit.train.store import Sample


def whole(sample: Sample) -> Box:
    return Box(0, 0, sample.mask.shape[1], sample.mask.shape[0])


def lesion_box(mask: np.ndarray) -> Box | None:
    x, y, width, height = cv2.boundingRect((mask > 127).view(np.uint8))
    return Box(x, y, x + width, y + height) if width else None


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def frame(
    sample: Sample,
    box: Box,
    size: Size,
    rng: np.random.Generator,
    *,
    zoom: tuple[float, float] = (0.8, 1.3),
    shift: float = 0.1,
    stretch: float = 1.15,
    turned: float = 0.5,
) -> Sample:
    """`box` at `size`, after a random zoom, shift, stretch and flip, and with chance `turned` any turn.

    Beyond its edges the sample is mirrored, mask and all.
    """
    scale, squeeze = log_uniform(rng, *zoom), math.sqrt(log_uniform(rng, 1 / stretch, stretch))
    angle = rng.uniform(0, 2 * math.pi) if rng.random() < turned else 0.0
    step = np.array([box.width / size[0] * squeeze, box.height / size[1] / squeeze]) / scale
    turn = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    linear = turn * step * rng.choice([-1, 1], 2)
    centre = box.centre + rng.uniform(-shift, shift, 2) * (box.width, box.height) - 0.5
    matrix = np.column_stack([linear, centre - linear @ (np.subtract(size, 1) / 2)])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    pixels, mask = (
        cv2.warpAffine(plane, matrix, size, flags=flags, borderMode=cv2.BORDER_REFLECT)
        for plane in (sample.pixels, sample.mask)
    )
    return Sample(pixels, mask)


def plain_skin(sample: Sample, size: Size, rng: np.random.Generator) -> Sample | None:
    """A random crop that stays clear of the lesion and of dark corners, if there is room for one."""
    height, width = sample.mask.shape
    blocked = (sample.mask > 0) | (cv2.cvtColor(sample.pixels, cv2.COLOR_RGB2GRAY) < 40)
    for _ in range(12):
        crop_width = max(int(width * rng.uniform(0.2, 0.5)), 1)
        crop_height = min(max(crop_width * size[1] // size[0], 1), height)
        x, y = rng.integers(width - crop_width + 1), rng.integers(height - crop_height + 1)
        margin = width // 20
        near = np.s_[
            max(y - margin, 0) : y + crop_height + margin, max(x - margin, 0) : x + crop_width + margin
        ]
        if not sample.mask[near].any() and blocked[near].mean() < 0.1:
            crop = np.s_[y : y + crop_height, x : x + crop_width]
            skin = Sample(sample.pixels[crop], sample.mask[crop])
            return frame(skin, whole(skin), size, rng, zoom=(0.5, 1.1))
    return None
