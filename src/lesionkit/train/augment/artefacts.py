"""Things in a dermoscopic photo that are not lesion, drawn over a sample."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from lesionkit.train.augment.framing import lesion_box, whole
from lesionkit.train.store import Sample

_INKS = (
    (75, 35, 130),
    (45, 45, 140),
    (105, 50, 150),
    (25, 60, 110),
    (30, 30, 45),
    (30, 110, 100),
    (25, 75, 180),
    (90, 40, 115),
    (60, 30, 95),
    (130, 80, 175),
)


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


def _off_lesion(sample: Sample, cover: np.ndarray, gap: int) -> np.ndarray:
    return cover * (cv2.dilate(sample.mask, np.ones((gap, gap), np.uint8)) < 100)


def hair(sample: Sample, rng: Generator) -> Sample:
    cover, width = np.zeros_like(sample.mask), sample.mask.shape[1]
    for _ in range(int(rng.choice([2, 5, 12, 30]))):
        points = _curve(_point(sample, rng), width * rng.uniform(0.3, 1.2), 0.06, rng)
        _draw(cover, points, rng.uniform(120, 255), 1 + int(rng.random() < 0.12))
    shade = rng.uniform(10, 80) if rng.random() < 0.85 else 220
    return _painted(sample, cover, shade * np.array([1.1, 0.85, 0.7]))


def _pen_strokes(sample: Sample, rng: Generator) -> list[np.ndarray]:
    """Dots or a line round the lesion, or strokes anywhere."""
    width, lesion = sample.mask.shape[1], lesion_box(sample.mask)
    if lesion is None or rng.random() < 0.3:
        lengths = width * rng.choice([0.02, 0.1, 0.5], rng.integers(1, 6))
        return [_curve(_point(sample, rng), length, 0.12, rng) for length in lengths]
    radii = np.array([lesion.width, lesion.height]) * rng.uniform(0.5, 0.8) + width * rng.uniform(0.02, 0.1)
    dotted = rng.random() < 0.6
    count = rng.integers(1, 9) if dotted else 40
    angles = np.arange(count) * rng.choice([rng.uniform(1, 6.3), 6.3]) / count + rng.uniform(0, 6.3)
    ring = np.column_stack([np.cos(angles), np.sin(angles)]) * rng.normal(
        1, 0.1 if dotted else 0.02, (count, 1)
    )
    points = lesion.centre + ring * radii
    return (
        [_curve(point, width * 0.003 * 30 ** rng.random(), 0.12, rng) for point in points]
        if dotted
        else [points]
    )


def ink(sample: Sample, rng: Generator) -> Sample:
    """A surgeon's marks beside the lesion, from a solid blot to a stain that only the skin's furrows hold."""
    cover, width = np.zeros_like(sample.mask), sample.mask.shape[1]
    level, thickness = min(rng.uniform(150, 290), 255), width * 0.012 * 9 ** rng.random()
    for points in _pen_strokes(sample, rng):
        _draw(cover, points, level, int(thickness * rng.uniform(0.8, 1.2)) + 1)
    cells, thinnest = int(rng.integers(16, 100)), rng.choice([30, 130, 190, 250])
    blotches = cv2.resize(rng.integers(thinnest, 256, (cells, cells), np.uint8), cover.shape[::-1])
    cover = cv2.GaussianBlur(_off_lesion(sample, cover, rng.choice([1, 5, 9])), (0, 0), rng.uniform(0.4, 2.2))
    colour = _INKS[rng.integers(len(_INKS))] + rng.normal(0, 10, 3)
    return _painted(sample, cv2.multiply(cover, blotches, scale=1 / 255), colour)


def loose_ink(sample: Sample, rng: Generator) -> Sample:
    """Ink that may cross the lesion's edge. An outline that has only seen it outside shrinks from it."""
    height, width = sample.mask.shape
    lesion = lesion_box(sample.mask) or whole(sample)
    move = cv2.getRotationMatrix2D(lesion.centre, rng.uniform(0, 360), rng.uniform(0.45, 1.05))
    move[:, 2] += rng.normal(0, 0.1, 2) * (lesion.width, lesion.height)
    supposed = np.asarray(cv2.warpAffine(sample.mask, move, (width, height)))
    return Sample(ink(Sample(sample.pixels, supposed), rng).pixels, sample.mask)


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
    return _ringed(sample, rng.uniform(0, 1, 3) * 8 + 25 * rng.random() ** 3, rng)


def surround(sample: Sample, rng: Generator) -> Sample:
    """The same in white or grey, as some dermatoscopes and scanned slides have it."""
    return _ringed(sample, rng.normal(0, 3, 3) + 260 - 130 * rng.random() ** 3, rng)


def _ringed(sample: Sample, colour: np.ndarray, rng: Generator) -> Sample:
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
    return _painted(sample, cover.astype(np.uint8), colour, hides=True)


def letterbox(sample: Sample, rng: Generator) -> Sample:
    cover = np.zeros_like(sample.mask)
    rows = cover if rng.random() < 0.5 else cover.T
    first, last = (rng.uniform(0, 0.16, 2) * len(rows)).astype(int)
    rows[:first] = rows[len(rows) - last :] = 255
    return _painted(sample, cover, np.full(3, rng.choice([0, 0, 15, 128, 255])), hides=True)
