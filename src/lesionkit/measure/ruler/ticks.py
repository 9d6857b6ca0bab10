"""Follow a row across the photo, and measure each of its ticks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from lesionkit.measure.ruler.rows import TickRow

_FINEST_PX = 3.2  # ticks any closer blur into a band
_HIDDEN = 5  # ticks in a row that may be missing
_MOST_SCATTER = 0.03  # of the pitch
_PHASES = 60  # places between two ticks at which finer ones are looked for


@dataclass(frozen=True)
class Ticks:
    """`index` counts pitches along `row`, and `place` pixels. `ends` is 2×N; `cut` by the frame."""

    row: TickRow
    index: np.ndarray
    place: np.ndarray
    ends: np.ndarray
    cut: np.ndarray
    ink: float  # a tick's contrast, in levels
    blotchy: float  # the share of that by which a typical tick differs
    clutter: float  # the contrast of what lies between the ticks, as a share of that
    pitch: float
    scatter: float  # of the ticks about even steps, in pixels
    taper: float  # the share by which the pitch changes from the first tick to the last
    parts: int  # into which finer ticks divide the gaps between these; 1 if none show

    @cached_property
    def reach(self) -> np.ndarray:
        """2×N: how far each tick reaches on each side beyond the line of the shorter ones, in pixels."""
        # Of the slopes between two ends, the one that levels most ends; among equals, the row's own.
        first, second = np.triu_indices(len(self.index), 1)
        every = slice(None, None, 1 + len(first) // 60)
        first, second = first[every], second[every]
        slopes = np.append(
            (self.ends[:, second] - self.ends[:, first]) / (self.index[second] - self.index[first]), 0
        )
        spread = np.abs(slopes)
        for ends, cut in zip(self.ends, self.cut, strict=True):
            if (whole := np.sum(~cut)) > 2:
                level = np.sort(ends[~cut] - slopes[:, None] * self.index[~cut], axis=1)
                half = max(2, (whole - 1) // 2)
                spread += (level[:, half:] - level[:, :-half]).min(1)
        reach = (self.ends - slopes[spread.argmin()] * self.index) * [[-1], [1]]
        for side, cut in zip(reach, self.cut, strict=True):
            side -= np.sort(side[~cut])[np.sum(~cut) // 4] if np.sum(~cut) > 1 else side
        return reach

    @property
    def length(self) -> float:
        return median(np.ptp(self.ends, axis=0))

    @property
    def lines(self) -> np.ndarray:
        """N×2×2: both ends of each tick in the picture."""
        feet = self.row.origin + self.place[:, None] * self.row.along
        return feet[:, None] + self.ends.T[..., None] * self.row.upright


def trace(levels: np.ndarray, row: TickRow) -> Iterator[Ticks]:
    """The row's ticks, if three or more stand at even steps. Finer ones between them come first."""
    strip = _Strip(levels, row)
    index, place = strip.walk()
    if len(index) < 3 or len(index) < np.ptp(index) / 2:
        return
    # A lens stretches the pitch smoothly, which a long row is allowed to show.
    degree = 1 if len(index) < 6 else 2 if len(index) < 9 else 3
    off = np.abs(place - _fitted(index, place, degree))
    keep = off <= max(3 * median(off), 0.4, 0.02 * row.pitch)
    if keep.sum() >= degree + 3:
        index, place = index[keep], place[keep]
    even = _fitted(index, place, degree)
    scatter = float(np.sqrt(np.sum((place - even) ** 2) / (len(index) - degree - 1)))
    if scatter > max(_MOST_SCATTER * row.pitch, 0.25):
        return
    if finer := strip.finer(index, place):
        yield from trace(levels, finer)
    steps = np.diff(even) / np.diff(index)
    ends, cut = strip.ends(place)
    inks = strip.profile[strip.columns(place)]
    ink = median(inks)
    yield Ticks(
        row,
        index,
        place,
        ends,
        cut,
        ink,
        blotchy=median(np.abs(inks - ink)) / ink,
        clutter=strip.clutter(index, place) / ink,
        pitch=float(np.cov(index, place)[0, 1] / index.var(ddof=1)),
        scatter=scatter,
        taper=float(np.ptp(steps) / steps.mean()),
        parts=round(row.pitch / finer.pitch) if finer else 1,
    )


def median(values: np.ndarray) -> float:
    """NumPy's own takes ten times as long on so few values."""
    ordered = np.sort(values, axis=None)
    return float(ordered[(ordered.size - 1) // 2] + ordered[ordered.size // 2]) / 2


def _fitted(index: np.ndarray, place: np.ndarray, degree: int) -> np.ndarray:
    powers = np.vander(index / np.abs(index).max(), degree + 1)
    return powers @ np.linalg.solve(powers.T @ powers, powers.T @ place)


class _Strip:
    """The picture along a row, turned so that ticks stand upright, as the ink that each place has."""

    def __init__(self, levels: np.ndarray, row: TickRow) -> None:
        self.row, self.step = row, min(1.0, row.pitch / 8)
        size = np.array(levels.shape[::-1])
        exits = np.sort((np.array([(-3, -3), size + 2]) - row.origin) / (row.along + 1e-9), axis=0)
        self.start = exits[0].max()
        self.middle = round(2.5 * row.length + 8)
        shape = max(2, round((exits[1].min() - self.start) / self.step)), 2 * self.middle + 1
        corner = row.origin + self.start * row.along - self.middle * row.upright
        turn = np.column_stack([self.step * row.along, row.upright, corner])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        strip = cv2.warpAffine(levels, turn, shape, None, flags, cv2.BORDER_REPLICATE)
        flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        self.seen = cv2.warpAffine(np.ones_like(levels), turn, shape, None, flags)
        widest = min(row.pitch, max(3 * row.width + 3, 0.4 * row.pitch)) / self.step
        hat = cv2.MORPH_BLACKHAT if row.contrast > 0 else cv2.MORPH_TOPHAT
        self.ink = cv2.morphologyEx(strip, hat, np.ones((1, int(widest) | 1), np.uint8)) * self.seen
        half = max(1, round(0.3 * row.length))
        band = slice(self.middle - half, self.middle + half + 1)
        self.profile = self.ink[band].sum(0) / np.maximum(self.seen[band].sum(0), 2)

    def columns(self, place: np.ndarray) -> np.ndarray:
        return np.rint((place - self.start) / self.step).astype(int).clip(0, len(self.profile) - 1)

    def walk(self) -> tuple[np.ndarray, np.ndarray]:
        """From the row's origin in both directions, a pitch at a time."""
        row, faintest = self.row, 0.35 * abs(self.row.contrast)
        reach = max(1.0, 0.08 * row.pitch)
        # The tick at the origin may be the one that is half hidden.
        starts = (self._peak(near * row.pitch, reach, faintest) for near in (0, 1))
        if (first := next((place for place in starts if place is not None), None)) is None:
            return np.zeros(0, int), np.zeros(0)
        found = {0: first}
        for way in (1, -1):
            last, index, pitch = 0, way, row.pitch
            while abs(index - last) <= max(_HIDDEN + 1, 60 / row.pitch):
                if (place := self._peak(found[last] + (index - last) * pitch, reach, faintest)) is not None:
                    pitch += 0.3 * ((place - found[last]) / (index - last) - pitch)
                    found[index], last = place, index
                index += way
        # A mark with no neighbour is as likely a hair.
        indices = [k for k in sorted(found) if k - 1 in found or k + 1 in found]
        return np.array(indices, int), np.array([found[k] for k in indices])

    def _peak(self, near: float, reach: float, faintest: float) -> float | None:
        """The middle of the mark there, between the two places where its ink has halved."""
        at, profile = (near - self.start) / self.step, self.profile
        low, high = round(at - reach / self.step), round(at + reach / self.step) + 1
        if low < 1 or high >= len(profile):
            return None
        left = right = top = low + int(profile[low:high].argmax())
        if (half := profile[top] / 2) < faintest / 2:
            return None
        while left > 0 and profile[left] > half:
            left -= 1
        while right < len(profile) - 1 and profile[right] > half:
            right += 1
        mark = np.maximum(profile[left : right + 1] - half, 0)
        place = self.start + self.step * (left + float(mark @ np.arange(len(mark)) / mark.sum()))
        return place if abs(place - near) <= reach else None

    def _between(self, index: np.ndarray, place: np.ndarray) -> np.ndarray:
        """Columns at even phases from each tick to its next."""
        next_to = np.diff(index) == 1
        return self.columns(place[:-1, None] + np.diff(place)[:, None] * np.arange(_PHASES) / _PHASES)[
            next_to
        ]

    def finer(self, index: np.ndarray, place: np.ndarray) -> TickRow | None:
        """The row of ticks between these, if most gaps show the same ones."""
        row, cells = self.row, self._between(index, place)[:12]
        typical = np.sort(cv2.blur(self.ink, (1, 3))[:, cells], axis=1)[:, (len(cells) - 1) // 2].astype(
            float
        )
        for parts in (2, 3, 5, 10):
            if row.pitch / parts < _FINEST_PX:
                break
            step = _PHASES // parts
            marks = (typical[:, step::step] - typical[:, step // 2 :: step][:, 1:]).min(1)
            beside = typical[:, 0] > 0.4 * typical[self.middle, 0]
            marks = np.where(beside, marks, 0)
            if marks.max() > max(0.2 * typical[self.middle, 0], 2.5):
                rows = np.flatnonzero(marks > 0.6 * marks.max())
                start = place[np.abs(place).argmin()] * row.along
                return replace(
                    row,
                    origin=row.origin + start + (median(rows) - self.middle) * row.upright,
                    pitch=row.pitch / parts,
                    length=max(len(rows), 3),
                    contrast=np.sign(row.contrast) * marks.max(),
                )
        return None

    def ends(self, place: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where each tick's ink has halved, on both sides of the row, and whether that is at the frame."""
        columns = self.columns(place)
        ink = self.ink[:, (columns[:, None] + (-1, 0, 1)).clip(0, len(self.profile) - 1)].max(2).astype(float)
        ink -= 0.45 * np.minimum(self.profile[columns], 1.3 * median(self.profile[columns]))
        ink[[0, -1]], each = -1, np.arange(len(place))
        # A tick that the frame cuts short may begin beside the middle.
        away = np.abs(np.arange(len(ink)) - self.middle)[:, None]
        inside = np.where(ink > 0, away, len(ink)).argmin(0)
        ends, cut = [], []
        for way in (-1, 1):
            beyond = (inside + way * np.arange(len(ink))[:, None]).clip(0, len(ink) - 1)
            out = beyond[(ink[beyond, each] <= 0).argmax(0), each]
            last, first = ink[(out - way).clip(0, len(ink) - 1), each], ink[out, each]
            ends.append(out - self.middle + way * (first / np.maximum(last - first, 1e-6)).clip(-1, 0))
            cut.append(self.seen[(out + way).clip(0, len(ink) - 1), columns] == 0)
        return np.array(ends), np.array(cut)

    def clutter(self, index: np.ndarray, place: np.ndarray) -> float:
        """The strongest ink in the middle half of a typical gap."""
        cells = self._between(index, place)
        return median(self.profile[cells[:, 18:43]].max(1)) if len(cells) else np.inf
