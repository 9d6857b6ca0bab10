"""A lesion's visits as a record draws them: on one square of the baseline's photo, and as a plot of size."""

import math
from typing import NamedTuple

import numpy as np

from lesionkit.analysis.result import WARNINGS
from lesionkit.change.step import COMPARE_WARNINGS, MARGIN, thinned
from lesionkit.change.timeline import Timeline
from lesionkit.change.transform import IDENTITY, inverse, moved, square_round
from lesionkit.gate.advice import WITHHOLDING
from lesionkit.photo.geometry import Box, Points
from lesionkit.study.followed import Followed, is_drawn
from lesionkit.study.records import Stored

SURROUND = 0.22  # of the largest outline's width, on each side
PLOT = Box(46, 12, 346, 132)  # the plot's area, in a picture of 360 by 160


class Frame(NamedTuple):
    """One photo. `matrix` puts its `close_up` into `window`, where the other shapes are too.

    `placing` is "scaled" at the baseline's scale and turn, "turned" at its turn alone, or "alone".
    `diameter_change` is since the baseline, and `last_change` since the visit before if that is another.
    """

    photo: Stored
    close_up: dict | None
    window: Box
    matrix: list[float]
    placing: str
    outline: str = ""
    baseline: str = ""
    rings: tuple[str, ...] = ()
    diameter_mm: float | None = None
    diameter_change: float | None = None
    last_change: float | None = None
    changes: tuple[str, ...] = ()

    @property
    def drawn(self) -> bool:
        return is_drawn(self.photo)


class Plot(NamedTuple):
    """Dots and ticks in the picture's coordinates. `band` is the margin about the first size."""

    unit: str
    dots: list[tuple[float, float]]
    dates: list[tuple[float, str]]
    sizes: list[tuple[float, str]]
    band: tuple[float, float]
    area: Box = PLOT


class LesionPictures(NamedTuple):
    """`bar` is a round length in mm and its share of a frame's width. `facts` are the table's."""

    frames: list[Frame]
    plot: Plot | None
    bar: tuple[float, float] | None
    facts: dict[str, str]
    cautions: list[str]


def lesion_pictures(lesion: Followed) -> LesionPictures:
    timeline = lesion.timeline
    shapes = {
        index: _shapes(timeline, index) for index, to in enumerate(timeline.placements) if to is not None
    }
    frames, bar = {}, None
    if shapes:
        window = square_round(np.vstack([own for own, _, _ in shapes.values()])).grown(SURROUND)
        bar = _bar(timeline, window)
    for index, (own, baseline, rings) in shapes.items():
        photo, size, placement = lesion.chosen[index], timeline.sizes[index], timeline.placements[index]
        assert placement is not None
        scaled = size.since == timeline.baseline
        frames[photo.image] = Frame(
            photo,
            lesion.close_up(photo),
            window,
            inverse(placement).T.ravel().tolist(),
            "scaled" if scaled else "turned",
            _path(own),
            _path(baseline) if scaled else "",
            tuple(map(_path, rings)),
            timeline.diameters_mm[index],
            size.diameter - 1 if scaled and index != timeline.baseline else None,
            next((s.diameter for _, s in timeline.steps_to(index)[1:] if s.grew is not None), None),
            tuple(timeline.changes_at(index)),
        )
    every = [frames.get(photo.image) or _alone(lesion, photo) for photo in lesion.photos]
    return LesionPictures(every, _plot(timeline), bar, _facts(lesion), _cautions(lesion))


def _cautions(lesion: Followed) -> list[str]:
    """On the last visit's photos, and on comparing them. What withholds a diagnosis is in the reason."""
    steps = lesion.timeline.steps_to(len(lesion.days) - 1)
    said = ["different_lesion"] * bool(lesion.timeline.strangers)
    found = [COMPARE_WARNINGS[code] for _, step in steps for code in step.warnings if code not in said]
    codes = (code for photo in lesion.latest for code in photo.result.warnings if code not in WITHHOLDING)
    return list(dict.fromkeys([*found, *(WARNINGS.get(code, code) for code in codes)]))


def _facts(lesion: Followed) -> dict[str, str]:
    """Each column's latest cell, but for those that only name the photo, the lesion or the visit."""
    facts = dict[str, str]()
    for photo in lesion.photos:
        names = [lesion.patient_id, lesion.lesion_id, photo.image, photo.source.stem, photo.source.name]
        names.append(photo.visit.date)
        facts |= {header: cell for header, cell in photo.columns.items() if cell and cell not in names}
    return facts


def _shapes(timeline: Timeline, index: int) -> tuple[Points, Points | None, list[Points]]:
    """In the baseline's coordinates: the measured outline, the baseline's with it, and the patches."""
    placement, own = timeline.placements[index], timeline.visits[index].result.outline
    assert placement is not None and own
    steps = [(earlier, step) for earlier, step in timeline.steps_to(index) if step.same_lesion]
    outline, baseline = np.array(thinned(own)), None
    if steps and (outlines := steps[0][1].outlines):
        outline = outlines[1].points
        baseline = outlines[0].points if steps[0][0] == timeline.baseline else None
    patches = next((step.patches for _, step in steps if step.patches), ())
    back = inverse(placement)
    return moved(outline, back), baseline, [moved(patch.ring, back) for patch in patches]


def _alone(lesion: Followed, photo: Stored) -> Frame:
    close_up, outline, measured = lesion.close_up(photo), photo.result.outline, photo.result.measurements
    corners = np.reshape(close_up["box"] if close_up else (0, 0, 1, 1), (2, 2))
    window = square_round(outline.points).grown(SURROUND) if outline else square_round(corners)
    path = _path(np.array(thinned(outline))) if outline else ""
    diameter_mm = measured.diameter_mm if measured else None
    return Frame(photo, close_up, window, IDENTITY.T.ravel().tolist(), "alone", path, diameter_mm=diameter_mm)


def _path(points: Points | None) -> str:
    return "" if points is None else "M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in points.tolist()) + "z"


def _bar(timeline: Timeline, window: Box) -> tuple[float, float] | None:
    if not (mm_per_pixel := timeline.mm_per_pixel):
        return None
    width_mm = window.width * mm_per_pixel
    length = _round_step(width_mm / 8)
    return length, length / width_mm


def _round_step(least: float) -> float:
    """The first of 1, 2, 5, 10 and so on that reaches `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= least)


def _plot(timeline: Timeline) -> Plot | None:
    in_mm = timeline.mm_per_pixel is not None
    known = [
        (visit.date, mm or 100 * size.diameter)
        for visit, size, mm in zip(timeline.visits, timeline.sizes, timeline.diameters_mm, strict=True)
        if size.since == timeline.baseline
    ]
    if len(known) < 2:
        return None
    days, values = np.array([(date.toordinal(), value) for date, value in known]).T
    band = values[0] * (1 + MARGIN), values[0] * (1 - MARGIN)
    low, high = 0.95 * min(*values, *band), 1.05 * max(*values, *band)

    def y_of(value: float) -> float:
        return round(float(np.interp(value, (low, high), (PLOT.y1, PLOT.y0))), 1)

    xs = np.interp(days, days[[0, -1]], (PLOT.x0 + 14, PLOT.x1 - 14)).round(1).tolist()
    step = _round_step((high - low) / 5)
    ticks = np.arange(math.ceil(low / step), high / step) * step
    return Plot(
        "mm" if in_mm else "% of the first",
        list(zip(xs, map(y_of, values), strict=True)),
        [(xs[index], str(known[index][0])) for index in (0, -1)],
        [(y_of(tick), f"{tick:g}") for tick in ticks],
        (y_of(band[0]), y_of(band[1])),
    )
