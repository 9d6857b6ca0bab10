"""Things in a dermoscopic photo that are not lesion, drawn over a sample."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from lesionkit.train.augment.framing import lesion_box
from lesionkit.train.store import Sample

_INKS = ((75, 35, 130), (45, 45, 140), (105, 50, 150), (25, 60, 110), (30, 30, 45), (30, 110, 100))


def _painted(sample: Sample, cover: np.ndarray, colour: np.ndarray, *, hides: bool = False) -> Sample:
    """Lay `colour` over the picture where `cover` (0 to 255) says. If it `hides`, no lesion shows there."""
    weight = cover.astype(np.float32) / 255
    paint = cv2.merge([np.full(cover.shape, level, np.uint8) for level in np.clip(colour, 0, 255)])
    pixels = cv2.blendLinear(paint, sample.pixels, weight, 1 - weight)
    return Sample(pixels, sample.mask * (cover < 200) if hides else sample.mask)


def _point(sample: Sample, rng: Generator) -> np.ndarray:
    return rng.random(2) * sample.mask.shape[::-1]


def _draw(cover: np.ndarray, points: np.ndarray, level: float, thickness: int) -> None:
    cv2.polylines(cover, [(8 * points).astype(np.int32)], False, (level,), thickness, cv2.LINE_AA, 3)


def _curve(start: np.ndarray, length: float, bend: float, rng: Generator) -> np.ndarray:
    angles = rng.uniform(0, 2 * math.pi) + np.cumsum(rng.normal(rng.normal(0, bend), bend, 16))
    return start + np.cumsum(np.column_stack([np.cos(angles), np.sin(angles)]), axis=0) * length / 16


def _off_lesion(sample: Sample, cover: np.ndarray) -> np.ndarray:
    return cover * (cv2.dilate(sample.mask, np.ones((9, 9), np.uint8)) == 0)


def hair(sample: Sample, rng: Generator) -> Sample:
    cover, width = np.zeros_like(sample.mask), sample.mask.shape[1]
    for _ in range(int(rng.choice([2, 5, 12, 30]))):
        points = _curve(_point(sample, rng), width * rng.uniform(0.3, 1.2), 0.06, rng)
        _draw(cover, points, rng.uniform(120, 255), 1 + int(rng.random() < 0.12))
    shade = rng.uniform(10, 80) if rng.random() < 0.85 else 220
    return _painted(sample, cover, shade * np.array([1.1, 0.85, 0.7]))


def ink(sample: Sample, rng: Generator) -> Sample:
    """A surgeon's dots and strokes beside the lesion."""
    cover, width = np.zeros_like(sample.mask), sample.mask.shape[1]
    for _ in range(rng.integers(1, 6)):
        points = _curve(_point(sample, rng), width * rng.choice([0.02, 0.1, 0.5]), 0.12, rng)
        _draw(cover, points, rng.uniform(150, 255), int(width * rng.uniform(0.015, 0.07)) + 1)
    blotches = cv2.resize(rng.integers(170, 256, (24, 32), np.uint8), cover.shape[::-1])
    cover = cv2.multiply(cv2.GaussianBlur(_off_lesion(sample, cover), (7, 7), 0), blotches, scale=1 / 255)
    return _painted(sample, cover, _INKS[rng.integers(len(_INKS))] + rng.normal(0, 10, 3))


def ruler(sample: Sample, rng: Generator) -> Sample:
    cover, width = np.zeros_like(sample.mask), sample.mask.shape[1]
    angle = rng.uniform(0, 2 * math.pi)
    along, across = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
    pitch, tick, count = (
        width * rng.uniform(0.012, 0.06),
        width * rng.uniform(0.015, 0.05),
        rng.integers(6, 30),
    )
    feet = _point(sample, rng) + np.outer(np.arange(count) - count / 2, along * pitch)
    thickness = int(rng.integers(1, 3))
    for index, foot in enumerate(feet):
        _draw(cover, np.array([foot, foot + across * tick * (1.7 if index % 5 == 0 else 1)]), 230, thickness)
    if rng.random() < 0.5:
        _draw(cover, feet[[0, -1]], 230, thickness)
    return _painted(sample, cover, np.full(3, 25 if rng.random() < 0.85 else 240))


def bubbles(sample: Sample, rng: Generator) -> Sample:
    cover, width = np.zeros_like(sample.mask), sample.mask.shape[1]
    for _ in range(rng.integers(1, 14)):
        radius = int(width * 0.006 * 12 ** rng.random()) + 1
        cv2.circle(
            cover, _point(sample, rng).astype(int).tolist(), radius, (rng.uniform(80, 230),), 1, cv2.LINE_AA
        )
    shadowed = _painted(sample, np.roll(cover, (1, 1), (0, 1)) // 2, np.full(3, 60))
    return _painted(shadowed, cover, np.full(3, 250))


def sticker(sample: Sample, rng: Generator) -> Sample:
    """A flat disc or square of any strong colour, beside the lesion."""
    cover, width = np.zeros_like(sample.mask), sample.mask.shape[1]
    corners = 4 if rng.random() < 0.3 else 48
    angles = rng.uniform(0, math.pi) + np.arange(corners) * 2 * math.pi / corners
    for _ in range(6):
        rim = _point(sample, rng) + width * rng.uniform(0.06, 0.3) * np.column_stack(
            [np.cos(angles), np.sin(angles)]
        )
        cv2.fillConvexPoly(cover, rim.astype(np.int32), (255,), cv2.LINE_AA)
        if not sample.mask[cover > 0].any():
            hsv = np.array([[[rng.integers(180), rng.integers(130, 256), rng.integers(130, 256)]]], np.uint8)
            return _painted(sample, cover, cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)[0, 0])
        cover[:] = 0
    return sample


def vignette(sample: Sample, rng: Generator) -> Sample:
    """The dark ring of a dermatoscope, from the corners alone to a small disc that just holds the lesion."""
    height, width = sample.mask.shape
    centre = np.array([width, height]) * rng.normal(0.5, 0.025, 2)
    radius = rng.uniform(0.33 * height, 0.5 * math.hypot(width, height))
    if box := lesion_box(sample.mask):
        reach = np.abs(np.reshape(box, (2, 2)) - centre).max()
        radius = max(radius, min(reach * rng.uniform(0.95, 1.2), 0.52 * width))
    y, x = (
        np.arange(n, dtype=np.float32) - np.float32(c)
        for n, c in zip((height, width), centre[::-1], strict=True)
    )
    beyond = np.sqrt(x**2 + y[:, None] ** 2) - np.float32(radius)
    cover = (beyond * np.float32(255 / (width * 0.008 * 14 ** rng.random())) + 200).clip(0, 255)
    return _painted(
        sample, cover.astype(np.uint8), rng.uniform(0, 1, 3) * 8 + 25 * rng.random() ** 3, hides=True
    )


def letterbox(sample: Sample, rng: Generator) -> Sample:
    cover = np.zeros_like(sample.mask)
    rows = cover if rng.random() < 0.5 else cover.T
    first, last = (rng.uniform(0, 0.16, 2) * len(rows)).astype(int)
    rows[:first] = rows[len(rows) - last :] = 255
    return _painted(sample, cover, np.full(3, rng.choice([0, 0, 15, 128, 255])), hides=True)
