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


def growth(size: Size, rng: Generator) -> Pixels:
    """Veins, cells or fibres on a softly lit ground, as in a leaf, a stone, an eye, a slide or a pelt."""
    hue = rng.choice([rng.uniform(0, 22), rng.uniform(0, 180)])
    hsv = [[[hue, rng.uniform(60, 230), rng.uniform(120, 255)]]]
    ground = cv2.cvtColor(np.array(hsv, np.uint8), cv2.COLOR_HSV2RGB)[0, 0]
    light = rng.normal(1, rng.uniform(0.04, 0.2), (rng.integers(2, 7), rng.integers(2, 7), 1))
    picture = cv2.resize((ground * light).clip(0, 255).astype(np.uint8), size, interpolation=cv2.INTER_CUBIC)
    hub, form = rng.random(2) * size, rng.choice(["veins", "cells", "fibres"], p=[0.5, 0.25, 0.25])
    shade = ground * rng.uniform(0.45, 0.95, 3)
    for _ in range(rng.integers(0, 3)):
        spot = cv2.circle(
            np.zeros(size[::-1], np.uint8),
            (rng.random(2) * size).astype(int).tolist(),
            int(rng.integers(6, 30)),
            (255,),
            -1,
        )
        tone = (ground * rng.choice([0.5, 0.75, 1.4])).clip(0, 255).tolist()
        picture = _laid_over(_flat(size, tone), picture, cv2.blur(spot, (int(rng.integers(2, 25)),) * 2))
    if form == "cells":
        radius = log_uniform(rng, 2, 18)
        for centre in (rng.random((int(900 / radius), 2)) * size).astype(int).tolist():
            tone = (shade * rng.uniform(0.7, 1.5)).tolist()
            cv2.circle(
                picture,
                centre,
                int(radius * rng.uniform(0.6, 1.3)),
                tone,
                int(rng.choice([-1, 1])),
                cv2.LINE_AA,
            )
    else:
        count, steps = (int(rng.integers(8, 45)), 30) if form == "veins" else (700, 4)
        starts = np.tile(hub, (count, 1)) if form == "veins" else rng.random((count, 2)) * size
        heading = rng.uniform(0, 2 * math.pi, (count, 1)) if form == "veins" else rng.uniform(0, math.pi)
        angles = heading + np.cumsum(rng.normal(0, 0.17, (count, steps)), axis=1)
        paths = starts[:, None] + 6 * np.cumsum(np.stack([np.cos(angles), np.sin(angles)], axis=2), axis=1)
        for path in paths.astype(np.int32):
            tone = (shade * rng.uniform(0.8, 1.2 if form == "veins" else 1.9)).tolist()
            cv2.polylines(picture, [path], False, tone, 1 + int(rng.random() < 0.15), cv2.LINE_AA)
    return np.asarray(cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.4, 1.2)))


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
