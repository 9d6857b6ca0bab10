"""Rulers of known scale drawn over a photo, for the ruler reader's tests and its benchmark."""

import io
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

BLACK, WHITE, BLUE = (20, 18, 18), (250, 250, 248), (30, 50, 140)
_FINE = 4  # drawn this much larger, then shrunk


@dataclass(frozen=True)
class Design:
    """In mm. `lengths` says that every so manieth tick is so long."""

    spacing: float
    lengths: dict
    width: float = 0.07
    ink: tuple = BLACK
    paper: tuple | None = None
    baseline: bool = False
    centred: bool = False
    numerals: bool = False
    field: tuple = (10, 28)
    span: int = 10


TUNED = {
    "dashes": Design(1, {1: 0.5, 5: 1}),
    "light dashes": Design(1, {1: 0.6, 5: 1.1}, 0.09, WHITE),
    "halves": Design(0.5, {1: 0.5, 2: 1}, 0.04, span=15),
    "comb": Design(0.1, {1: 0.25, 5: 0.45, 10: 0.7}, 0.035, baseline=True),
    "sticker": Design(1, {1: 1.7, 5: 2.4, 10: 3}, 0.2, paper=WHITE, span=30),
    "sticker, by camera": Design(1, {1: 2.5, 5: 3.7, 10: 5}, 0.2, paper=WHITE, field=(30, 110), span=40),
    "graticule": Design(1, {1: 0.6, 5: 1.2}, 0.05, baseline=True, centred=True),
    "light halves on a line": Design(0.5, {1: 0.4, 2: 0.8}, 0.07, WHITE, baseline=True),
    "tenths with no line": Design(0.1, {1: 0.3, 5: 0.5, 10: 0.8}, 0.03, numerals=True, field=(7, 16)),
    "blue sticker, halves": Design(0.5, {1: 1, 2: 1.6, 10: 2.3}, 0.12, BLUE, WHITE, numerals=True, span=20),
    "white on black": Design(1, {1: 1.2, 5: 2}, 0.15, WHITE, BLACK, numerals=True, span=20),
    "yellow tape, by camera": Design(
        1, {1: 2, 5: 3, 10: 4.5}, 0.25, paper=(235, 205, 70), numerals=True, field=(30, 90), span=50
    ),
    "bold stubs": Design(1, {1: 0.3, 5: 0.6}, 0.14),
    "numbered, on a line": Design(1, {1: 0.8, 5: 1.3, 10: 1.8}, 0.06, baseline=True, numerals=True, span=20),
    "centred halves": Design(0.5, {1: 0.45, 2: 0.9, 10: 1.5}, 0.05, centred=True, span=15),
    "light tenths": Design(0.1, {1: 0.2, 5: 0.35, 10: 0.6}, 0.04, WHITE, baseline=True, field=(7, 20)),
    "red on green": Design(1, {1: 1, 5: 1.6}, 0.12, (170, 30, 30), (170, 215, 170), numerals=True, span=20),
    "steel, by camera": Design(
        0.5, {1: 1.5, 2: 2.5, 10: 4}, 0.12, paper=(165, 168, 172), numerals=True, field=(25, 60), span=40
    ),
    "hairlines, tall": Design(1, {1: 1, 5: 1.7}, 0.04, span=12),
    "light crosshair": Design(1, {1: 0.5, 5: 0.9, 10: 1.4}, 0.08, WHITE, centred=True, numerals=True),
    "green halves, bold": Design(0.5, {1: 0.35, 2: 0.7}, 0.1, (20, 90, 50), span=12),
    "centred tenths": Design(0.1, {1: 0.3, 5: 0.55, 10: 0.9}, 0.035, centred=True, field=(7, 18)),
    "grey on cream": Design(1, {1: 1.4, 5: 2.1, 10: 2.8}, 0.16, (90, 90, 90), (240, 230, 200), span=25),
    "clear plastic, by camera": Design(
        1, {1: 2.2, 5: 3.4, 10: 4.6}, 0.22, paper=(200, 190, 185), numerals=True, field=(30, 80), span=50
    ),
}
# The reader's limits were not set on these.
UNSEEN = {
    "brown dashes, numbered": Design(1, {1: 0.7, 5: 1.2}, 0.1, (70, 40, 25), numerals=True, span=15),
    "yellow on a line": Design(1, {1: 0.6, 5: 1, 10: 1.5}, 0.1, (255, 250, 170), baseline=True, span=20),
    "blue halves": Design(0.5, {1: 0.5, 2: 0.85, 10: 1.3}, 0.06, BLUE, span=15),
    "tenths on a middle line": Design(
        0.1, {1: 0.35, 5: 0.6, 10: 1}, 0.03, baseline=True, centred=True, field=(7, 16)
    ),
    "black on pale blue": Design(1, {1: 1.1, 5: 1.8, 10: 2.5}, 0.14, paper=(185, 215, 240), span=20),
    "orange card, by camera": Design(
        1, {1: 2.8, 5: 4, 10: 5.5}, 0.24, paper=(240, 150, 60), numerals=True, field=(30, 100), span=45
    ),
}
# Nothing in the picture says how far apart these ticks are in mm.
AMBIGUOUS = {
    "like ticks, 0.5 mm": Design(0.5, {1: 0.6}),
    "like ticks, 2 mm": Design(2, {1: 1}, 0.1, field=(16, 30), span=14),
    "sixteenths of an inch": Design(
        25.4 / 16, {1: 1.2, 2: 1.9, 4: 2.7, 8: 3.5}, 0.2, paper=WHITE, field=(20, 40), span=40
    ),
}


def with_ruler(pixels, design, mm_per_pixel, angle=0.0, offset=0.38, opacity=1.0):
    """The ruler passes `offset` of the short side from the middle, with its ticks towards the middle."""
    height, width = pixels.shape[:2]
    along, up = np.array([[np.cos(angle), np.sin(angle)], [np.sin(angle), -np.cos(angle)]])
    middle = np.array([width, height]) / 2 - up * offset * min(width, height)
    paper, ink = np.zeros((2, _FINE * height, _FINE * width), np.uint8)

    def at(x, y):
        return _FINE * (middle + (along * (x - design.span / 2) + up * y) / mm_per_pixel)

    def fill(cover, x0, y0, x1, y1):
        corners = np.array([at(x0, y0), at(x1, y0), at(x1, y1), at(x0, y1)])
        cv2.fillConvexPoly(cover, np.rint(16 * corners).astype(np.int32), 255, cv2.LINE_8, 4)

    # A polygon is filled one pixel wider than it is.
    half, longest = max(design.width - mm_per_pixel / _FINE, 0) / 2, max(design.lengths.values())
    # Ticks on paper start at the edge that faces the lesion.
    foot, way = (longest / 2, -1) if design.paper else (0, 1)
    for tick in range(round(design.span / design.spacing) + 1):
        x, length = tick * design.spacing, max(mm for nth, mm in design.lengths.items() if tick % nth == 0)
        start = foot - design.centred * length / 2
        fill(ink, x - half, start, x + half, start + way * length)
        if design.numerals and length == longest:
            size = _FINE * 0.5 * longest / mm_per_pixel
            place = at(x, foot + way * 1.5 * longest) + np.array([-0.4, 0.5]) * size
            cv2.putText(ink, str(round(x)), place.astype(int), cv2.FONT_HERSHEY_SIMPLEX, size / 22, 255, 5)
    if design.baseline:
        fill(ink, 0, -half, design.span, half)
    if design.paper:
        fill(paper, -2, foot, design.span + 2, foot - 2.5 * longest)
    for cover, colour, share in ((paper, design.paper, 1), (ink, design.ink, opacity)):
        if colour:
            alpha = share * cv2.resize(cover, (width, height), interpolation=cv2.INTER_AREA)[..., None] / 255
            pixels = pixels * (1 - alpha) + np.array(colour) * alpha
    return np.rint(pixels).astype(np.uint8)


def photographed(pixels, design, seed):
    """A JPEG with the ruler at any angle, faded, blurred and in part hidden; and its mm per pixel."""
    random = np.random.default_rng(seed)
    height, width = pixels.shape[:2]
    mm_per_pixel = np.exp(random.uniform(*np.log(design.field))) / max(width, height)
    angle, offset, opacity = random.uniform((0, 0.25, 0.6), (2 * np.pi, 0.42, 1))
    drawn = with_ruler(pixels, design, mm_per_pixel, angle, offset, opacity)
    if random.random() < 0.4:
        spot = np.array([width, height]) / 2 + offset * height * np.array([-np.sin(angle), np.cos(angle)])
        spot += random.uniform(-4, 4) / mm_per_pixel * np.array([np.cos(angle), np.sin(angle)])
        hidden = cv2.circle(
            np.zeros((height, width), np.uint8), spot.astype(int), int(1 / mm_per_pixel), 1, -1
        )
        drawn = np.where(hidden[..., None], pixels, drawn)
    drawn = cv2.GaussianBlur(drawn, (0, 0), random.uniform(0.4, 1.2) * width / 1024)
    file = io.BytesIO()
    Image.fromarray(drawn).save(file, "JPEG", quality=int(random.integers(70, 96)))
    return file.getvalue(), mm_per_pixel
