"""Short straight lines, dark or light: what a ruler's ticks may be among."""

from typing import NamedTuple

import cv2
import numpy as np

# Levels follow the logarithm of brightness, so that a tick has one contrast in light and in shade. They rise
# faster near white, which is all the room that a light tick has on pale skin.
_LEVELS = np.round(75 * np.log1p(np.arange(256) / 16) + 42 * np.linspace(0, 1, 256) ** 4).astype(np.uint8)
_FAINTEST = 4.0  # levels
BOLD = 30.0  # levels; such a stroke may be a stub, while a fainter one must be slender
_CURVATURE_PER_LEVEL = 14  # the filter's answer to a thin line
_BEND = 26  # of the 256 steps in a half turn, between neighbouring pixels of one line
_MOST = (140, 60, 30)  # strokes kept in each octave, which finds lines up to about four of its pixels wide
_MOST_LINE = 0.07  # of the pixels


class Strokes(NamedTuple):
    """Arrays with a row for each stroke, in pixels. `contrast` is in levels, and negative for a light one."""

    centre: np.ndarray
    direction: np.ndarray
    length: np.ndarray
    width: np.ndarray
    contrast: np.ndarray

    def only(self, which: np.ndarray) -> Strokes:
        return Strokes(*(values[which] for values in self))


def levels_of(pixels: np.ndarray) -> np.ndarray:
    return cv2.LUT(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), _LEVELS)


def find_strokes(levels: np.ndarray) -> list[Strokes]:
    """The clearest strokes of each octave, from thin to thick."""
    found = []
    for octave, most in enumerate(_MOST):
        centre, direction, length, width, contrast = _strokes(levels, most)
        zoom = 2**octave
        found.append(Strokes(centre * zoom, direction, length * zoom, width * zoom, contrast))
        levels = cv2.pyrDown(levels)
    return found


def _strokes(levels: np.ndarray, most: int) -> Strokes:
    at, weight = _line_pixels(levels)
    lines = np.zeros(levels.shape, np.uint8)
    lines.ravel()[at] = 1
    label = cv2.connectedComponents(lines, connectivity=4)[1].ravel()[at].astype(np.intp)
    large = np.bincount(label, minlength=1) >= 4
    keep = np.flatnonzero(large[label])
    at, weight, label = at[keep], weight[keep], (np.cumsum(large) - 1)[label[keep]]
    y = at // levels.shape[1]
    x, y = (at - y * levels.shape[1]).astype(float), y.astype(float)
    sums = [np.bincount(label, weight * term) for term in (1, x, y, x * x, y * y, x * y)]
    mean_x, mean_y, xx, yy, xy = np.divide(sums[1:], sums[0])
    xx, yy, xy = xx - mean_x**2, yy - mean_y**2, xy - mean_x * mean_y
    stretch, angle = np.hypot(xx - yy, 2 * xy), np.arctan2(2 * xy, xx - yy) / 2
    length, width = (np.sqrt(6 * (xx + yy + sign * stretch) + 1) for sign in (1, -1))
    direction = np.column_stack([np.cos(angle), np.sin(angle)])
    strokes = Strokes(np.column_stack([mean_x, mean_y]), direction, length, width, width)
    strokes = strokes.only(np.flatnonzero((length > 3.5) & (length > 1.2 * width) & (width < 5.5)))
    if not len(strokes.length):
        return strokes
    strokes = strokes._replace(contrast=_contrast(levels, strokes))
    slender = (strokes.length > 1.8 * strokes.width) & (strokes.width < 4.5)
    clear = np.flatnonzero(np.abs(strokes.contrast) >= np.where(slender, _FAINTEST, BOLD))
    return strokes.only(clear[np.argsort(-np.abs(strokes.contrast[clear]))[:most]])


def _line_pixels(levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the picture curves across one direction only, and how much. Lines are cut where they turn."""
    straight: np.ndarray = cv2.Sobel(levels, cv2.CV_16S, 2, 0, ksize=5)
    straight -= cv2.Sobel(levels, cv2.CV_16S, 0, 2, ksize=5)
    oblique = cv2.Sobel(levels, cv2.CV_16S, 1, 1, ksize=5, scale=2)
    a, b = (cv2.convertScaleAbs(part, alpha=2 / _CURVATURE_PER_LEVEL) for part in (straight, oblique))
    strength = cv2.addWeighted(cv2.max(a, b), 0.96, cv2.min(a, b), 0.4, 0)  # their hypotenuse, within 4%
    # Rough skin is lines all over, and following them all would only cost time.
    sampled = np.sort(strength[::7, ::7], axis=None, kind="stable")
    faintest = max(2 * _FAINTEST, int(sampled[int((1 - _MOST_LINE) * sampled.size)]))
    lines = strength > cv2.max(cv2.dilate(strength, np.ones((3, 3), np.uint8)) >> 1, faintest)
    lines[0] = lines[:, 0] = False
    at = np.flatnonzero(lines)
    angle = np.arctan2(oblique.ravel()[at], straight.ravel()[at])
    turn, bent = np.zeros(levels.size, np.uint8), np.zeros(len(at), bool)
    turn[at] = own = (angle * (127.5 / np.pi)).astype(np.int8).view(np.uint8)
    for before in (at - 1, at - levels.shape[1]):
        bent |= lines.ravel()[before] & (own - turn[before] + _BEND > 2 * _BEND)
    at = at.compress(~bent)
    return at, strength.ravel()[at].astype(np.float64)


def _contrast(levels: np.ndarray, strokes: Strokes) -> np.ndarray:
    """Against the nearer in level of a stroke's two sides, so that a mere edge has none."""
    centre, direction = (values @ (1, 1j) for values in (strokes.centre, strokes.direction))
    along, across = np.array([-0.25, 0, 0.25])[:, None, None], np.array([-3j, -2j, 0, 2j, 3j])[:, None]
    points = (centre + direction * (along * strokes.length + across)).astype(np.complex64)
    grid = points.view(np.float32).reshape(15, -1, 2)
    cut = (
        cv2.remap(levels, grid, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE).reshape(3, 5, -1).mean(0)
    )
    sides = (cut - cut[2])[[0, 1, 3, 4]].reshape(2, 2, -1)
    return np.maximum(sides.max(1).min(0), 0) + np.minimum(sides.min(1).max(0), 0)
