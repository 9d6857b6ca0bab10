"""Carry one visit's outline over to another by following its border in the pictures.

Two outlines of an unchanged lesion can differ by more than a lesion grows: a method's moves with the framing
and the exposure, and a person draws more loosely or tightly than it does. One outline, moved as far as the
pigment's edge has moved, has neither error.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lesionkit.change.laid import Layer, usual_darkness
from lesionkit.measure.size import centroid
from lesionkit.photo.geometry import Points
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import View

RAYS, STEP = 72, 0.025  # a step along a ray is this much in log radius
INWARD, OUTWARD, REACH = 22, 12, 28  # in steps: the stretch about the border that is sought, and how far
SECTOR = 2.0  # rays, as a standard deviation: one ray alone matches anywhere
RELUCTANCE = 0.15  # the correlation that a sector must gain to move by one in log radius
CLEAR_DIFFERENCE = 0.4, 0.08  # new pigment: of the lesion's own darkness, and at least
_ANGLES = np.arange(RAYS) * 2 * np.pi / RAYS


class Carried(NamedTuple):
    """`clarity`, at most 1, is how well the pictures of the two borders agree."""

    outline: Outline
    clarity: float


def carry(canvas: View, source: Layer, target: Layer) -> Carried:
    """The outline that `target` has if it is drawn as `source`'s is."""
    points, levels = canvas.to_view(source.outline.points), usual_darkness(source, target)
    centre = centroid(points)
    radii = _reach(points, centre)[:, None] * np.exp(STEP * np.arange(-INWARD - REACH, OUTWARD + REACH + 1))
    rays = radii[..., None] * np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])[:, None]
    sought = _along_rays(source, levels[0], centre + rays[:, REACH:-REACH])
    shifts, clarity = _border_shifts(sought, _along_rays(target, levels[1], centre + rays))
    # Where a sector's rays moved unequally, each has taken on some of the others' shift.
    for _ in range(2 if np.ptp(shifts) > 2 * STEP else 0):
        again = _along_rays(target, levels[1], centre + rays * np.exp(shifts)[:, None, None])
        rest, clarity = _border_shifts(sought, again)
        shifts += rest
    points = centre + (points - centre) * _towards(points - centre, np.exp(shifts))
    followed = Outline(canvas.to_photo(points), source.outline.size)
    return Carried(_with_new_parts(canvas, followed, source, target, levels), clarity)


def stretched(values: np.ndarray, canvas: View, outline: Outline, onto: Outline) -> np.ndarray:
    """A map of the canvas, stretched from the lesion's centre so that one outline meets the other."""
    first, second = canvas.to_view(outline.points), canvas.to_view(onto.points)
    centre = centroid(first)
    shrink = _round_blur(_reach(first, centre) / np.maximum(_reach(second, centre), 1), 1)
    offsets = (np.dstack(np.meshgrid(*[np.arange(canvas.size[0] // 4)] * 2)) + 0.5) * 4 - centre
    grid = cv2.resize((centre + offsets * _towards(offsets, shrink) - 0.5).astype(np.float32), canvas.size)
    return cv2.remap(values, grid, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _towards(offsets: np.ndarray, by_ray: np.ndarray) -> np.ndarray:
    """The value for each offset's direction."""
    angles = np.arctan2(offsets[..., 1], offsets[..., 0])
    return np.interp(angles, _ANGLES, by_ray, period=2 * np.pi)[..., None]


def _along_rays(layer: Layer, level: float, grid: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The darkness, levelled off so that a dark spot inside the lesion is no edge; and 1 where it is seen."""
    maps = np.dstack([np.tanh(layer.darkness / (1.2 * level)), layer.seen]).astype(np.float32)
    darkness, seen = cv2.remap(maps, (grid - 0.5).astype(np.float32), None, cv2.INTER_LINEAR).transpose(
        2, 0, 1
    )
    return darkness, (seen > 0.99).astype(np.float32)


def _reach(points: Points, centre: Points) -> np.ndarray:
    """How far the outline lies from the centre along each ray."""
    offsets = points - centre
    return np.interp(
        _ANGLES, np.arctan2(offsets[:, 1], offsets[:, 0]), np.hypot(*offsets.T), period=2 * np.pi
    )


def _border_shifts(
    source: tuple[np.ndarray, np.ndarray], target: tuple[np.ndarray, np.ndarray]
) -> tuple[np.ndarray, float]:
    """For each ray, the log of how much farther out the border lies in `target`; and the clarity."""
    (a, seen_a), (b, seen_b) = source, target

    def summed(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        windows = sliding_window_view(second * seen_b, a.shape[1], axis=1)
        return _round_blur(np.einsum("rk,rsk->rs", first * seen_a, windows), SECTOR)

    ones_a, ones_b = np.ones_like(a), np.ones_like(b)
    count = summed(ones_a, ones_b) + 1e-3
    sum_a, sum_b = summed(a, ones_b), summed(ones_a, b)
    spread_a, spread_b = summed(a * a, ones_b) - sum_a**2 / count, summed(ones_a, b * b) - sum_b**2 / count
    # The floor keeps a flat or unseen stretch from matching well by chance.
    floor = 0.004 * a.shape[1]
    scores = (2 * (summed(a, b) - sum_a * sum_b / count)) / (spread_a + spread_b + 2 * floor)
    steps = np.arange(-REACH, REACH + 1) * STEP
    overall = _peak(scores.mean(0, keepdims=True) - RELUCTANCE * np.abs(steps) / 2)
    shifts = _peak(scores - RELUCTANCE * np.abs(steps - overall))
    shifts = np.median([np.roll(shifts, by) for by in range(-2, 3)], axis=0)
    chosen = scores[np.arange(RAYS), np.rint(shifts / STEP).astype(int) + REACH]
    return _round_blur(shifts, 1), float(chosen.mean())


def _peak(scores: np.ndarray) -> np.ndarray:
    """Each row's best shift, between the steps."""
    best = scores[:, 1:-1].argmax(1) + 1
    left, middle, right = (scores[np.arange(len(scores)), best + by] for by in (-1, 0, 1))
    between = ((right - left) / np.maximum(2 * (2 * middle - left - right), 1e-6)).clip(-0.5, 0.5)
    return (best + between - REACH) * STEP


def _round_blur(values: np.ndarray, rays: float) -> np.ndarray:
    apart = np.abs(np.arange(RAYS)[:, None] - np.arange(RAYS))
    weights = np.exp(-0.5 * (np.minimum(apart, RAYS - apart) / rays) ** 2)
    return weights / weights.sum(1, keepdims=True) @ values


def _with_new_parts(
    canvas: View, followed: Outline, source: Layer, target: Layer, levels: tuple[float, float]
) -> Outline:
    """The target's own outline is right where pigment came or went beyond what was followed."""
    first, second = levels
    expected = stretched(source.darkness, canvas, source.outline, followed)
    gained = cv2.GaussianBlur(target.darkness / second - expected / first, (0, 0), 1.5)
    clear = max(CLEAR_DIFFERENCE[0], CLEAR_DIFFERENCE[1] / min(first, second))
    mask, own = followed.mask_in(canvas), target.lesion
    disputed = (mask != own) & source.seen & target.seen & (np.where(own, gained, -gained) > clear)
    broad = cv2.morphologyEx(disputed.view(np.uint8), cv2.MORPH_OPEN, np.ones((5, 5), np.uint8)) > 0
    if not broad.any():
        return followed
    _, parts = cv2.connectedComponents(disputed.view(np.uint8))
    settled = mask ^ np.isin(parts, np.unique(parts[broad]))
    return (
        Outline.from_field(cv2.blur(settled.astype(np.float32), (5, 5)), 0.5, followed.size, canvas.box)
        or followed
    )
