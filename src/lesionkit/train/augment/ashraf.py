"""The ten augmentations of Ashraf et al. 2022, and their four sets. The paper gives no strengths."""

import cv2
import numpy as np
from numpy.random import Generator

from lesionkit.train.augment.camera import LEVELS, curved
from lesionkit.train.store import Sample

_THREE = ("rotate_90", "vertical_flip", "horizontal_flip")
_SEVEN = (*_THREE, "hue_saturation_value", "rgb_shift", "brightness", "contrast")
_TEN = (*_SEVEN, "grey", "motion_blur", "gamma")
_CHANCES = dict.fromkeys(_TEN, 0.5) | {"rotate_90": 0.75, "grey": 0.1, "motion_blur": 0.2}

SETS = {
    name: {change: _CHANCES[change] for change in changes}
    for name, changes in {"none": (), "three": _THREE, "seven": _SEVEN, "ten": _TEN}.items()
}


def rotate_90(sample: Sample, rng: Generator) -> Sample:
    """One, two or three quarter turns. A picture that is not square is stretched back to its shape."""
    turn, size = int(rng.integers(3)), sample.mask.shape[::-1]
    return Sample(*(cv2.resize(cv2.rotate(plane, turn), size) for plane in (sample.pixels, sample.mask)))


def vertical_flip(sample: Sample, rng: Generator) -> Sample:
    return Sample(cv2.flip(sample.pixels, 0), cv2.flip(sample.mask, 0))


def horizontal_flip(sample: Sample, rng: Generator) -> Sample:
    return Sample(cv2.flip(sample.pixels, 1), cv2.flip(sample.mask, 1))


def hue_saturation_value(sample: Sample, rng: Generator) -> Sample:
    table = np.arange(256)[:, None] + rng.integers((-8, -25, -20), (9, 26, 21))
    table[:, 0] %= 180
    hsv = cv2.LUT(
        cv2.cvtColor(sample.pixels, cv2.COLOR_RGB2HSV), table.clip(0, 255).astype(np.uint8)[:, None]
    )
    return Sample(cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB), sample.mask)


def rgb_shift(sample: Sample, rng: Generator) -> Sample:
    return curved(sample, LEVELS + rng.uniform(-0.06, 0.06, 3))


def brightness(sample: Sample, rng: Generator) -> Sample:
    return curved(sample, LEVELS * rng.uniform(0.75, 1.2))


def contrast(sample: Sample, rng: Generator) -> Sample:
    mean = np.array(cv2.mean(sample.pixels)[:3]) / 255
    return curved(sample, mean + (LEVELS - mean) * rng.uniform(0.7, 1.3))


def gamma(sample: Sample, rng: Generator) -> Sample:
    return curved(sample, LEVELS ** rng.uniform(0.8, 1.2))


def motion_blur(sample: Sample, rng: Generator) -> Sample:
    side = 2 * int(rng.integers(1, 4)) + 1
    streak, offset = np.zeros((side, side), np.float32), int(rng.integers(side))
    cv2.line(streak, (0, offset), (side - 1, side - 1 - offset), (1,))
    streak = streak.T if rng.random() < 0.5 else streak
    return Sample(cv2.filter2D(sample.pixels, -1, streak / streak.sum()), sample.mask)
