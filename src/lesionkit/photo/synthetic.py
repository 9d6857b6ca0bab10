"""A drawn dermoscopic photo, for the demo, the docs and the tests. It shows no real person."""

import cv2
import numpy as np
from numpy.random import Generator

from lesionkit.photo.geometry import Mask, Pixels

SIZE = (768, 576)
MM_PER_PIXEL = 0.02

_SKIN = np.array([228, 196, 188], np.float32)
_MELANIN = np.array([0.55, 0.9, 1.25], np.float32)  # optical density in red, green and blue
_BLOOD = np.array([0.02, 0.10, 0.07], np.float32)


def synthetic_sample(seed: int = 0, *, hair: int = 5, caption: bool = True) -> tuple[Pixels, Mask]:
    """A photo of a mole with a pigment network, globules and some hair, and its true mask."""
    rng = np.random.default_rng(seed)
    width, height = SIZE
    y, x = np.mgrid[:height, :width].astype(np.float32)
    x, y = x - 0.5 * width, y - 0.48 * height
    depth = 1 - np.hypot((x + 0.25 * y) / 200, y / 155) + 0.07 * _clouds(rng, 110) + 0.025 * _clouds(rng, 24)
    lesion = np.clip(depth / 0.35 + 0.35, 0, 1)
    blotch = np.exp(-((x + 45) ** 2 + (y - 15) ** 2) / 90**2)
    pigment = 0.4 + 0.3 * _network(rng) + 0.7 * blotch + 0.14 * _clouds(rng, 40) + 0.1 * _clouds(rng, 12)
    globules = cv2.GaussianBlur((rng.random((height, width)) < 0.0009).astype(np.float32), (0, 0), 3) * 36
    melanin = lesion * (pigment + globules * (depth > 0.2)) + 0.008 * _clouds(rng, 14)
    blood = 0.15 * _clouds(rng, 70) + 0.15 * _clouds(rng, 12) + np.clip(depth + 0.3, 0, 0.5)
    light = 1.02 - 0.22 * (x**2 + y**2) / (0.6 * width) ** 2
    for _ in range(hair):
        light *= 1 - rng.uniform(0.35, 0.6) * _strand(rng)
    colour = _SKIN * light[..., None] * np.exp(-melanin[..., None] * _MELANIN - blood[..., None] * _BLOOD)
    colour = cv2.GaussianBlur(colour, (0, 0), 0.8) + rng.normal(0, 1.6, colour.shape)
    pixels = colour.clip(0, 255).astype(np.uint8)
    if caption:
        cv2.putText(pixels, "SYNTHETIC", (14, height - 14), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (245, 238, 232), 1)
    return pixels, depth > 0


def _clouds(rng: Generator, grain_px: int) -> np.ndarray:
    coarse = rng.standard_normal((SIZE[1] // grain_px + 2, SIZE[0] // grain_px + 2), np.float32)
    return cv2.resize(coarse, SIZE, interpolation=cv2.INTER_CUBIC)


def _network(rng: Generator) -> np.ndarray:
    """A mesh of pigment round pale holes, from 0 in a hole to 1 on a line."""
    walls = (rng.random(SIZE[::-1]) > 0.009).astype(np.uint8)
    return np.clip(cv2.distanceTransform(walls, cv2.DIST_L2, 5) / 7, 0, 1) ** 1.5


def _strand(rng: Generator) -> np.ndarray:
    angles = rng.uniform(0, 2 * np.pi) + np.cumsum(rng.normal(rng.normal(0, 0.02), 0.02, 50))
    points = rng.random(2) * SIZE + 9 * np.cumsum(np.column_stack([np.cos(angles), np.sin(angles)]), axis=0)
    cover = np.zeros(SIZE[::-1], np.uint8)
    cv2.polylines(cover, [(8 * points).astype(np.int32)], False, (255,), 2, cv2.LINE_AA, 3)
    return cover / np.float32(255)
