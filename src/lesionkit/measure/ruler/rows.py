"""Strokes that stand side by side at even steps: where to look for a ruler."""

from dataclasses import dataclass

import numpy as np

from lesionkit.measure.ruler.strokes import BOLD, Strokes

_PARALLEL = np.cos(np.radians(14))
_NEIGHBOURS = 3  # a stroke's nearest on each side, any of which may be the next tick
_SEEDS = 3


@dataclass(frozen=True)
class TickRow:
    """A line through the middle of the shorter ticks, from one of them. Lengths are in pixels."""

    origin: np.ndarray
    along: np.ndarray
    upright: np.ndarray  # the ticks' own direction
    pitch: float
    length: float
    width: float
    contrast: float
    weight: float


def find_rows(strokes: Strokes) -> list[TickRow]:
    """The few likeliest, each of three strokes or more."""
    if len(strokes.length) < 3:
        return []
    first, second, step = _pairs(strokes)
    # Pairs that share a stroke, and step from it equally far in opposite directions, make a triple.
    one, other = _sharing(first)
    sizes = np.abs(step)
    uneven = np.abs(step[one] + step[other])
    even = (np.abs(sizes[one] - sizes[other]) < 0.5 + 0.05 * sizes[one]) & (uneven < 0.3 * sizes[one])
    if not even.any():
        return []
    one, other = one[even], other[even]
    triples = np.column_stack([second[one], first[one], second[other]])
    pitch = (sizes[one] + sizes[other]) / 2
    clarity = np.abs(strokes.contrast)[triples].min(1)
    # Triples of one pitch that share strokes vouch for each other.
    best = np.argsort(-clarity)[:40]
    triples, pitch, clarity = triples[best], pitch[best], clarity[best]
    shared = (triples[:, None, :, None] == triples[None, :, None, :]).any((2, 3))
    linked = shared & (np.abs(pitch[:, None] / pitch - 1) < 0.08)
    for _ in range(3):
        linked = linked @ linked
    weight = linked @ clarity
    rows: list[TickRow] = []
    while len(rows) < _SEEDS and weight.any():
        group = linked[weight.argmax()]
        members = np.unique(triples[group])
        rows.append(_row(strokes.only(members), float(pitch[group].mean()), float(weight.max())))
        weight[np.isin(triples, members).sum(1) > 1] = 0
    return rows


def _pairs(strokes: Strokes) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Like strokes that face each other: the first, the second, and the complex step straight across."""
    length, contrast = strokes.length, strokes.contrast
    centre, direction = strokes.centre @ (1, 1j), strokes.direction @ (1, 1j)
    offset = centre - centre[:, None]
    agreement, seen = strokes.direction @ strokes.direction.T, offset * direction.conj()[:, None]
    beside = np.abs(seen.real) < np.maximum(length, length[:, None]) / 2 + 0.25 * np.abs(seen.imag)
    first, second = np.nonzero((np.abs(agreement) > _PARALLEL) & beside)
    weighted = direction * length**2
    upright = weighted[first] + weighted[second] * np.sign(agreement[first, second])
    upright /= np.abs(upright)
    seen, ratio = offset[first, second] / upright, contrast[first] / contrast[second]
    step, gap, longer = 1j * seen.imag * upright, np.abs(seen.imag), np.maximum(length[first], length[second])
    widest = longer * np.where(np.abs(contrast[first]) < BOLD, 7, 10)
    facing = (np.abs(seen.real) < 0.5 * longer + 0.08 * gap) & (gap > 3) & (gap < widest)
    facing &= (ratio > 0.4) & (ratio < 2.5)
    order = np.flatnonzero(facing)[np.lexsort((gap[facing], first[facing]))]
    rank = np.arange(len(order)) - np.searchsorted(first[order], first[order])
    order = order[rank < 2 * _NEIGHBOURS]
    return first[order], second[order], step[order]


def _sharing(first: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every two places in a sorted list of strokes that hold the same stroke."""
    one = np.arange(len(first))[:, None]
    other = one + np.arange(1, 2 * _NEIGHBOURS)
    one, column = np.nonzero(np.append(first, [-1] * 2 * _NEIGHBOURS)[other] == first[one])
    return one, one + column + 1


def _row(ticks: Strokes, pitch: float, weight: float) -> TickRow:
    axial = (ticks.direction @ (1, 1j)) ** 2 @ ticks.length**2
    upright = np.array([np.cos(np.angle(axial) / 2), np.sin(np.angle(axial) / 2)])
    across = upright[::-1] * (1, -1)
    length = float(np.sort(ticks.length)[len(ticks.length) // 3])
    short = ticks.centre[ticks.length < 1.3 * length]
    x, y = short @ across, short @ upright
    # The ticks' own direction counts as one more witness to the row's, for when they are few.
    slope = (x - x.mean()) @ (y - y.mean()) / (np.sum((x - x.mean()) ** 2) + pitch**2)
    middle = x[np.abs(x - x.mean()).argmin()]
    origin = middle * across + (y.mean() + slope * (middle - x.mean())) * upright
    width, contrast = float(ticks.width.mean()), float(np.median(ticks.contrast))
    return TickRow(origin, across + slope * upright, upright, pitch, length, width, contrast, weight)
