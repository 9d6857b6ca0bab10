"""Ways to photograph a lesion badly, each at a strength from 0 (not at all) to 1 (past reading)."""

import math
from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from lesionkit.gate.quality import FAULTS
from lesionkit.photo.geometry import Pixels
from lesionkit.train.augment.framing import log_uniform

_HUES = np.array([[1, 0, -1], [-1, 2, -1]]) / np.sqrt([[2], [6]])  # they span all colours of one brightness


def blurred(pixels: Pixels, strength: float, rng: Generator) -> Pixels:
    sigma = 0.3 + 0.025 * strength * max(pixels.shape)
    if rng.random() < 0.6:
        return np.asarray(cv2.GaussianBlur(pixels, (0, 0), sigma))
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * math.ceil(1.7 * sigma) + 1,) * 2)
    return np.asarray(cv2.filter2D(pixels, -1, disc / disc.sum()))


def shaken(pixels: Pixels, strength: float, rng: Generator) -> Pixels:
    reach = math.ceil(0.06 * strength * max(pixels.shape))
    angle = rng.choice([0, math.pi / 2]) if rng.random() < 0.2 else rng.uniform(0, math.pi)
    ends = (reach * (1 + np.outer([-1, 1], [math.cos(angle), math.sin(angle)]))).round().astype(int).tolist()
    path = cv2.line(np.zeros((2 * reach + 1,) * 2, np.float32), ends[0], ends[1], (1,))
    return np.asarray(cv2.filter2D(pixels, -1, path / path.sum()))


def tinted(pixels: Pixels, strength: float, rng: Generator) -> Pixels:
    angle = rng.uniform(0, 2 * math.pi)
    gains = np.exp(0.65 * strength * np.array([math.cos(angle), math.sin(angle)]) @ _HUES)
    return np.asarray(cv2.transform(pixels, np.diag(gains / gains.max() ** rng.random())))


def washed_out(pixels: Pixels, strength: float, rng: Generator) -> Pixels:
    """Overexposed, or hazy and pale."""
    if rng.random() < 0.3:
        return np.asarray(cv2.convertScaleAbs(pixels, alpha=1 + 1.2 * strength))
    contrast, saturation = 1 - 0.85 * strength, 1 - 0.7 * strength * rng.random()
    haze = np.array(cv2.mean(pixels)[:3]) if rng.random() < 0.3 else np.full(3, rng.uniform(130, 255))
    mixing = contrast * (saturation * np.eye(3) + (1 - saturation) / 3)
    return np.asarray(cv2.transform(pixels, np.column_stack([mixing, (1 - contrast) * haze])))


def dark(pixels: Pixels, strength: float, rng: Generator) -> Pixels:
    grain = np.frombuffer(rng.bytes(pixels.size), np.uint8).reshape(pixels.shape)
    noise = 0.06 * strength * rng.random()
    return np.asarray(cv2.addWeighted(pixels, 1 - 0.9 * strength, grain, noise, -127.5 * noise))


def compressed(pixels: Pixels, strength: float, rng: Generator) -> Pixels:
    """JPEG from quality 45 down to 4, of a file that may be smaller or larger than this picture."""
    factor = log_uniform(rng, 0.6, 2.2)
    saved = cv2.resize(pixels, None, fx=factor, fy=factor)
    _, data = cv2.imencode(".jpg", saved[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, round(45 * 0.09**strength)])
    opened = np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR_RGB))
    return np.asarray(cv2.resize(opened, pixels.shape[1::-1], interpolation=cv2.INTER_AREA))


SPOILERS: dict[str, Callable[[Pixels, float, Generator], Pixels]] = dict(
    zip(FAULTS, (blurred, shaken, tinted, washed_out, dark, compressed), strict=True)
)


def spoil(pixels: Pixels, chance: float, rng: Generator) -> tuple[Pixels, np.ndarray]:
    """With this chance, the picture with one fault or two; and the strength of each of `FAULTS` in it."""
    strengths = np.zeros(len(FAULTS), np.float32)
    if rng.random() < chance:
        count = 1 + (rng.random() < 0.2)
        strengths[rng.choice(len(FAULTS), count, replace=False)] = rng.uniform(0.05, 1, count) ** 1.3
    for spoiler, strength in zip(SPOILERS.values(), strengths.tolist(), strict=True):
        if strength:
            pixels = spoiler(pixels, strength, rng)
    return pixels, strengths
