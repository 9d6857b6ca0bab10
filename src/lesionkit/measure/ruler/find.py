"""The scale from a ruler that the photo shows. A wrong scale is far worse than none.

The limits were set on drawn rulers, and on even-numbered photos: MSK-2, HAM10000, MILK10k and acral ones.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from lesionkit.measure.ruler.rows import TickRow, find_rows
from lesionkit.measure.ruler.spacing import spacing_mm
from lesionkit.measure.ruler.strokes import find_strokes, levels_of
from lesionkit.measure.ruler.ticks import Ticks, median, trace
from lesionkit.photo.geometry import Box
from lesionkit.photo.photo import Photo, View
from lesionkit.photo.scale import Ruler

_SIDE_PX = 600
_CLOSE_SIDE_PX = 1200
_ROWS = 4  # the most that are followed
_LEAST_WEIGHT = 12  # a row of fainter or fewer strokes is not followed
_MOST_TAPER = 0.2  # beyond this the ruler is seen aslant, and no one scale holds
_OTHER_TINT = 0.1  # in the logarithms of the ratios between channels
_SAME_PAPER = 0.17  # of its difference from the skin


class _Limits(NamedTuple):
    """What a row of so many `Ticks` must keep to. `seen` and `stray` are shares of them."""

    ticks: int
    ink: float
    blotchy: float
    clutter: float
    scatter: float
    seen: float
    stray: float


# Hair and skin lines fall into even steps by chance, so the fewer the ticks the more is asked of them.
_LIMITS = (
    _Limits(10, 3, 1.0, 0.35, 0.03, 0.55, 2),
    _Limits(6, 4, 0.3, 0.2, 0.02, 0.65, 0.75),
    _Limits(4, 15, 0.3, 0.16, 0.025, 0.8, 0.4),
    _Limits(3, 25, 0.3, 0.07, 0.012, 1, 0.34),
)


def find_ruler(photo: Photo, dermoscopic: bool = True) -> Ruler | None:
    """The ruler's ticks and the scale that they give, or None. Use the scale only where it is `sure`."""
    view, across_px = _overview(photo), max(photo.field.width, photo.field.height)
    found = _rulers(view, _SIDE_PX, across_px, dermoscopic)
    if found and not found[0].sure and len(found[0].ticks) > 3:
        # Finer ticks, or the ticks' lengths, may show only close up.
        corners = np.reshape(found[0].ticks, (-1, 2))
        margin = 0.05 * across_px
        box = Box(*(corners.min(0) - margin), *(corners.max(0) + margin)).clipped(photo.field)
        zoom = min(2.5 * _SIDE_PX / across_px, _CLOSE_SIDE_PX / max(box.width, box.height), 1)
        if zoom > 1.25 * min(max(view.size), _SIDE_PX) / across_px:
            close = photo.view(round(zoom * max(box.width, box.height)), box)
            found = _rulers(close, _CLOSE_SIDE_PX, across_px, dermoscopic) or found
    if not found:
        return None
    best, *others = found
    return replace(best, sure=False) if any(other.contradicts(best.scale) for other in others) else best


def _overview(photo: Photo) -> View:
    """At a size that a JPEG decodes to without resampling; for a large one, the size that is at hand."""
    field = photo.field
    side = max(field.width, field.height)
    reduction = 8 if side >= 2560 else 4 if side > 1600 else 2 if side > 800 else 1
    reduction *= math.ceil(side / reduction / 1100)
    width, height = (max(1, int(extent / reduction)) for extent in (field.width, field.height))
    box = Box(field.x0, field.y0, field.x0 + width * reduction, field.y0 + height * reduction)
    return photo.view((width, height), box)


def _rulers(view: View, side_px: int, across_px: float, dermoscopic: bool) -> list[Ruler]:
    """Those that are sure come first."""
    if min(view.size) < 16:
        return []
    levels, shrink = levels_of(view.pixels), max(1, max(view.size) / side_px)
    if shrink > 1:
        levels = cv2.resize(levels, None, fx=1 / shrink, fy=1 / shrink)
    rows = [row for strokes in find_strokes(levels) for row in find_rows(strokes)]
    rows = sorted((row for row in rows if row.weight >= _LEAST_WEIGHT), key=lambda row: -row.weight)
    read: list[TickRow] = []
    rulers = []
    for row in rows[:_ROWS]:
        if any(_lies_on(row, other) for other in read):
            continue
        for ticks in filter(_is_ruler, trace(levels, row)):
            lines, pitch_px = (
                (ticks.lines + 0.5) * shrink,
                ticks.pitch * shrink * view.box.width / view.size[0],
            )
            on_paper = _on_paper(view.pixels, lines, surely=not dermoscopic)
            mm, sure = spacing_mm(ticks, across_px / pitch_px, dermoscopic, on_paper)
            sure = bool(sure and len(lines) > 3 and ticks.taper < _MOST_TAPER)
            ends = view.to_photo(lines).reshape(-1, 4).round(1).tolist()
            rulers.append(Ruler(float(f"{mm / pitch_px:.5g}"), mm, sure, tuple(map(tuple, ends))))
            if sure:
                read.append(ticks.row)
                break
    return sorted(rulers, key=lambda ruler: (not ruler.sure, -len(ruler.ticks)))


def _lies_on(row: TickRow, other: TickRow) -> bool:
    offset = np.linalg.solve(np.column_stack([other.along, other.upright]), row.origin - other.origin)
    return bool(abs(row.upright @ other.upright) > 0.97 and abs(offset[1]) < 2 * other.length + 4)


def _on_paper(pixels: np.ndarray, lines: np.ndarray, surely: bool) -> bool:
    """Whether the ground between the ticks gives way to another colour on one side, all along the ruler.

    So does skin beside a lesion. It is `surely` paper only if its own colour goes on at the other side.
    """
    gaps = (lines[1:] + lines[:-1]) / 2
    extent = np.sort(np.linalg.norm(lines[:, 1] - lines[:, 0], axis=1))
    outwards = (lines[0, 1] - lines[0, 0]) / max(np.linalg.norm(lines[0, 1] - lines[0, 0]), 1e-6)
    places = gaps.mean(1) + np.array([0, -1.5, 1.5])[:, None, None] * extent[-1] * outwards
    colours = cv2.remap(pixels, places.astype(np.float32), None, 0, None, cv2.BORDER_REPLICATE)
    # Fine ticks darken the ground between them, so colour counts and brightness does not.
    tint = np.diff(np.log1p(colours / 20), axis=2)
    apart = np.abs(tint[1:] - tint[0]).sum(2)
    nearer, farther = sorted(map(median, apart))
    gives_way = np.any(np.mean(apart > _OTHER_TINT, axis=1) > 0.7)
    return bool(gives_way and (not surely or nearer < _SAME_PAPER * farther))


def _is_ruler(ticks: Ticks) -> bool:
    count = len(ticks.index)
    limits = next(limits for limits in _LIMITS if count >= limits.ticks)
    # Ticks end on common lines, but for the longer ones. Hairs that lie side by side do not.
    stray = (np.abs(ticks.reach) > max(1.0, 0.1 * ticks.length)) & ~ticks.cut
    # Finer ticks between these are no clutter, if these are as even as only print is.
    printed = ticks.parts > 1 and count >= 10 and ticks.scatter < 0.015 * ticks.pitch
    return (
        ticks.ink >= limits.ink
        and ticks.blotchy <= limits.blotchy
        and (printed or ticks.clutter <= limits.clutter)
        and ticks.scatter <= max(limits.scatter * ticks.pitch, 0.25 * (count >= 10))
        and count >= limits.seen * (np.ptp(ticks.index) + 1)
        and stray.sum() <= limits.stray * count
        # Where long and short ticks alternate about a middle line, half of them stray on both sides.
        and stray.sum(1).min() < count * (0.65 if count >= 10 else 0.5)
    )
