"""Pictures that must never get a probability, made up from the few real ones that there are."""

import math
import string

import cv2
import numpy as np
from numpy.random import Generator

from lesionkit.photo.geometry import Pixels, Size
from lesionkit.train.augment.framing import log_uniform


def _colour(rng: Generator) -> list[int]:
    """Any colour, a grey, or a colour of skin."""
    skin = rng.uniform(90, 250) * np.array([1, rng.uniform(0.65, 0.9), rng.uniform(0.5, 0.85)])
    return rng.choice([rng.uniform(0, 255, 3), np.full(3, rng.uniform(0, 255)), skin]).astype(int).tolist()


def _flat(size: Size, colour: list[int]) -> Pixels:
    return np.full((size[1], size[0], 3), colour, np.uint8)


def _laid_over(front: Pixels, back: Pixels, cover: np.ndarray) -> Pixels:
    weight = cv2.GaussianBlur(cover, (3, 3), 0).astype(np.float32) / 255
    return np.asarray(cv2.blendLinear(front, back, weight, 1 - weight))


def static(size: Size, rng: Generator) -> Pixels:
    """Noise of any grain and strength, down to one flat colour."""
    grain = log_uniform(rng, 1, 120) if rng.random() < 0.5 else 1
    shape = (math.ceil(size[1] / grain) + 1, math.ceil(size[0] / grain) + 1, rng.choice([1, 3]))
    strength = 0 if rng.random() < 0.3 else log_uniform(rng, 12, 120)
    coarse = (_colour(rng) + strength * rng.standard_normal(shape, np.float32)).clip(0, 255).astype(np.uint8)
    return np.asarray(
        cv2.resize(coarse, size, interpolation=int(rng.choice([cv2.INTER_NEAREST, cv2.INTER_CUBIC])))
    )


def page(size: Size, rng: Generator) -> Pixels:
    """A document or a screen: lines of text, and perhaps panels and buttons."""
    width, height = 2 * size[0], 2 * size[1]
    sheet = _flat((width, height), _colour(rng) if rng.random() < 0.4 else [int(rng.integers(215, 256))] * 3)
    for _ in range(rng.choice([0, 0, 3, 9])):
        corners = (rng.random((2, 2)) * (width, height)).astype(int).tolist()
        cv2.rectangle(sheet, corners[0], corners[1], _colour(rng), int(rng.choice([-1, -1, 2])))
    pitch, left = int(log_uniform(rng, 9, 50)), int(rng.integers(5, width // 4))
    colour = _colour(rng) if rng.random() < 0.3 else [20] * 3
    for baseline in range(2 * pitch, int(height * rng.uniform(0.3, 1)), pitch):
        text = "".join(rng.choice(list(string.ascii_letters + 10 * " "), rng.integers(1, 2 * width // pitch)))
        cv2.putText(
            sheet, text, (left, baseline), cv2.FONT_HERSHEY_SIMPLEX, pitch / 40, colour, 1, cv2.LINE_AA
        )
    return np.asarray(cv2.resize(sheet, size, interpolation=cv2.INTER_AREA))


def in_skin_colours(picture: Pixels, skin: Pixels, rng: Generator) -> Pixels:
    """`picture` with the colours of `skin`, brightness for brightness, so that colour gives nothing away."""
    palette = skin[::7, ::7].reshape(-1, 3)
    palette = palette[np.argsort(palette.sum(axis=1))]
    ramp = np.asarray(cv2.resize(palette[:, None], (1, 12), interpolation=cv2.INTER_AREA))
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    ranks = cv2.cvtColor(cv2.equalizeHist(grey), cv2.COLOR_GRAY2RGB)
    toned = cv2.LUT(ranks, cv2.resize(ramp, (1, 256)))
    detail = cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)
    kept = rng.uniform(0.15, 0.6)
    return np.asarray(cv2.addWeighted(toned, 1, detail, kept, -kept * float(grey.mean())))


def thing_on_ground(thing: Pixels, ground: Pixels, rng: Generator) -> Pixels:
    """A round piece of one picture in the middle of another, as a coin, a cup or a biscuit would lie."""
    height, width = thing.shape[:2]
    if rng.random() < 0.5:
        ground = _flat((width, height), _colour(rng))
    cover = np.zeros((height, width), np.uint8)
    centre = rng.normal(0.5, 0.08, 2) * (width, height)
    axes = height * rng.uniform(0.25, 1.0) * np.array([1, rng.uniform(0.6, 1)])
    cv2.ellipse(cover, (centre.tolist(), axes.tolist(), rng.uniform(0, 180)), (255,), -1)
    return _laid_over(thing, ground, cover)


def limb_in_room(skin: Pixels, room: Pixels, rng: Generator) -> Pixels:
    """Skin on a rounded limb or trunk against a background, as a camera sees it from further away."""
    height, width = skin.shape[:2]
    y, x = np.mgrid[:height, :width].astype(np.float32)
    x, y = x / width - 0.5, y / width - 0.5 * height / width
    angle = rng.uniform(0, math.pi)
    across, along = x * math.cos(angle) + y * math.sin(angle), y * math.cos(angle) - x * math.sin(angle)
    offset = rng.uniform(-0.15, 0.15) + rng.uniform(-0.5, 0.5) * along**2
    reach = np.abs(across - offset) / (rng.uniform(0.22, 0.6) + rng.uniform(-0.15, 0.15) * along)
    light = 1.08 - rng.uniform(0.15, 0.55) * reach.clip(0, 1) ** 2.5
    lit = (skin * light[..., None]).clip(0, 255).astype(np.uint8)
    if rng.random() < 0.4:
        room = _flat((width, height), _colour(rng))
    return _laid_over(
        lit, np.asarray(cv2.GaussianBlur(room, (0, 0), rng.uniform(0.5, 3))), (reach < 1) * np.uint8(255)
    )
