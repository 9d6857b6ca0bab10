"""DullRazor (Lee et al. 1997): find dark hair, check that it is long and thin, and paint it out."""

from functools import lru_cache

import cv2
import numpy as np

from lesionkit.photo.geometry import Mask, Pixels
from lesionkit.photo.steps import show

# Shares of the whole photo's long side, and grey levels. Fitted on the ISIC 2017 validation split,
# with hair drawn over its hairless images.
WIDEST_HAIR = 0.012
SHORTEST_HAIR = 0.045
DARKER_BY = 20
_DIRECTIONS = 16


def dullrazor(pixels: Pixels, photo_px: float | None = None) -> Pixels:
    """The image without its dark hair. Every other pixel is left as it was.

    If `pixels` is a crop, `photo_px` is the length in its pixels of the whole photo's long side,
    which sets how wide and how long a hair is.
    """
    # A crop too small to hold the shortest hair is judged as one that just does.
    photo_px = min(photo_px or max(pixels.shape[:2]), max(pixels.shape[:2]) / SHORTEST_HAIR)
    width_px = max(2, round(WIDEST_HAIR * photo_px))
    length_px = max(3 * width_px, round(SHORTEST_HAIR * photo_px))
    hair = long_and_thin(dark_lines(pixels, width_px), length_px, width_px)
    show("hair-mask", hair)
    return replace_hair(pixels, hair)


def dark_lines(pixels: Pixels, width_px: int) -> Mask:
    """Step 1: the pixels that a grey closing along some direction brightens, in any channel."""
    closings = [cv2.morphologyEx(pixels, cv2.MORPH_CLOSE, line) for line in _lines(width_px + 2, 4)]
    red, green, blue = cv2.split(np.maximum.reduce(closings) - pixels)
    return np.maximum(np.maximum(red, green), blue) > DARKER_BY


def long_and_thin(candidates: Mask, length_px: int, width_px: int) -> Mask:
    """Step 2: the candidates on a straight run of `length_px`, outside any patch wider than a hair.

    A pigment network is as thin as hair, but its lines are short.
    """
    found = candidates.astype(np.uint8)
    square = np.ones((width_px + 3, width_px + 3), np.uint8)
    thin = found - _opened(found, square)
    runs = np.maximum.reduce([_opened(thin, line) for line in _lines(length_px, _DIRECTIONS)])
    # One pixel more on each side takes in the hair's blurred edge.
    return cv2.dilate(runs, np.ones((3, 3), np.uint8)) > 0


def replace_hair(pixels: Pixels, hair: Mask) -> Pixels:
    """Step 3: interpolate bilinearly across the hair, then smooth it with an adaptive median."""
    rows, columns = np.nonzero(hair)
    across_x, weight_x = _between_neighbours(pixels, hair, rows, columns)
    across_y, weight_y = _between_neighbours(pixels.transpose(1, 0, 2), hair.T, columns, rows)
    weight = weight_x + weight_y
    shaved = pixels.copy()
    shaved[rows, columns] = np.rint((across_x * weight_x + across_y * weight_y) / weight)
    # The window grows with the gap, whose streaks it has to hide.
    narrow = weight > 1 / 5**2
    small, large = (cv2.medianBlur(shaved, window)[rows, columns] for window in (3, 5))
    shaved[rows, columns] = np.where(narrow, small, large)
    return shaved


def _between_neighbours(
    pixels: Pixels, hair: Mask, rows: np.ndarray, columns: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each hair pixel interpolated along its row, with a weight that favours a short gap."""
    width = hair.shape[1]
    steps = np.diff(hair, axis=1, prepend=False, append=False)
    ends = np.flatnonzero(steps).reshape(-1, 2)
    run = ends[np.searchsorted(ends[:, 0], rows * (width + 1) + columns, side="right") - 1] % (width + 1)
    left, right = run[:, 0] - 1, run[:, 1]
    gap = (right - left)[:, None]
    share = (columns - left)[:, None] / gap
    # At the frame, the one neighbour there is serves for both.
    left, right = np.where(left < 0, right, left), np.where(right == width, left, right)
    before, after = (pixels[rows, side.clip(0, width - 1)] for side in (left, right))
    # A run from edge to edge has no neighbour at all, and all but loses its say.
    return before * (1 - share) + after * share, np.where(gap > width, 1e-9, 1 / gap**2)


def _opened(mask: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    # Beyond the frame counts as empty, or every speck on it would pass for the end of a hair.
    return cv2.morphologyEx(mask, cv2.MORPH_OPEN, kernel, borderType=cv2.BORDER_CONSTANT, borderValue=(0,))


@lru_cache(maxsize=8)
def _lines(length_px: int, directions: int) -> tuple[np.ndarray, ...]:
    """Kernels that each hold one line through the centre."""
    radius = length_px // 2
    steps = np.linspace(-radius, radius, 2 * radius + 1)
    kernels = np.zeros((directions, len(steps), len(steps)), np.uint8)
    for kernel, angle in zip(kernels, np.arange(directions) * np.pi / directions, strict=True):
        rows, columns = np.rint(np.outer([np.sin(angle), np.cos(angle)], steps)).astype(int) + radius
        kernel[rows, columns] = 1
    return tuple(kernels)
