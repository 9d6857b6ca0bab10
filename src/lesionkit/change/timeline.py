"""One lesion over all its visits. Each is measured against the baseline and against the visit before."""

import datetime
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.analysis.result import Result
from lesionkit.change.pair import Sighting, measure_step, reliability
from lesionkit.change.step import MARGIN, Step, widening
from lesionkit.change.transform import IDENTITY, chained
from lesionkit.photo.read import PhotoSource, read_photo

LEAST_DAYS = 28  # over fewer, an error of 1% in size is a rate of 13% a year and more


class Dated(NamedTuple):
    """`drawn` says that the outline is a person's. Photos with one `digest` are one file."""

    date: datetime.date
    result: Result
    drawn: bool = False
    digest: str = ""


class Relative(NamedTuple):
    """A visit's area, diameter and magnification over those of the visit `since`."""

    since: int
    area: float = 1.0
    diameter: float = 1.0
    zoom: float = 1.0

    @property
    def widening(self) -> float:
        return widening(self.area - 1, self.diameter - 1)


def pairs_of(visits: Sequence[Dated]) -> list[tuple[int, int]]:
    """The steps that a timeline needs. The baseline is the first visit with an outline."""
    outlined = [index for index, visit in enumerate(visits) if visit.result.outline]
    later = pairwise(outlined)
    return list(dict.fromkeys(pair for last, this in later for pair in ((outlined[0], this), (last, this))))


@dataclass(frozen=True)
class Timeline:
    """`visits` are in order of date, and `steps` are by the indices that `pairs_of` gives."""

    visits: Sequence[Dated]
    steps: Mapping[tuple[int, int], Step]

    @cached_property
    def baseline(self) -> int | None:
        return next((index for index, visit in enumerate(self.visits) if visit.result.outline), None)

    def steps_to(self, index: int) -> list[tuple[int, Step]]:
        """From the baseline first, then from the visit before."""
        return [(pair[0], self.steps[pair]) for pair in sorted(self.steps) if pair[1] == index]

    @cached_property
    def copies(self) -> dict[int, int]:
        """Each visit whose photo is an earlier visit's again, with that visit."""
        digests = [visit.digest for visit in self.visits]
        same = [(i, j) for i, j in combinations(range(len(digests)), 2) if digests[i] == digests[j] != ""]
        same += [
            pair for pair, step in self.steps.items() if "same_photo" in step.warnings and not step.changed
        ]
        return {later: earlier for earlier, later in sorted(same, reverse=True)}

    @cached_property
    def strangers(self) -> list[int]:
        """The visits whose photo matches none that it was compared with. Of two alone, the later."""
        unlike, matched = (
            {index for pair, step in self.steps.items() if step.same_lesion is same for index in pair}
            for same in (False, True)
        )
        return sorted(unlike.difference(matched or {self.baseline}))

    @cached_property
    def sizes(self) -> list[Relative]:
        """Since the baseline where that can be measured, directly or through the visit before."""
        sizes: list[Relative] = []
        for index in range(len(self.visits)):
            ways = [
                Relative(
                    start.since,
                    start.area * (1 + step.area),
                    start.diameter * (1 + step.diameter),
                    start.zoom * step.relative_scale,
                )
                for earlier, step in self.steps_to(index)
                if step.grew is not None and index not in self.copies and (start := sizes[earlier])
                if step.area is not None and step.diameter is not None and step.relative_scale
            ]
            sizes.append(min(ways, key=lambda size: size.since, default=Relative(index)))
        return sizes

    @cached_property
    def placements(self) -> list[np.ndarray | None]:
        """Each visit's transform from the baseline's photo; None where the lesion was not recognised."""
        placed: list[np.ndarray | None] = []
        for index in range(len(self.visits)):
            ways = [
                (
                    step.relative_scale is None or self.sizes[earlier].since != self.baseline,
                    chained(start, step.transform),
                )
                for earlier, step in self.steps_to(index)
                if step.same_lesion and step.transform is not None and (start := placed[earlier]) is not None
            ]
            own = IDENTITY if index == self.baseline else None
            placed.append(min(ways, key=lambda way: way[0])[1] if ways else own)
        return placed

    def changes_at(self, index: int) -> dict[str, tuple[int, str]]:
        """By code, what had changed at that visit: since which, and in words that follow "The lesion"."""
        found: dict[str, tuple[int, str]] = {}
        for earlier, step in self.steps_to(index):
            found = {code: (earlier, words) for code, words in step.changes.items()} | found
        size = self.sizes[index]
        directly = any(
            earlier == size.since and step.grew is not None for earlier, step in self.steps_to(index)
        )
        if size.widening > MARGIN and not directly:  # by steps that are each too small to count
            found["grew"] = size.since, f"grew: it is {size.widening:.0%} wider"
        return dict(sorted(found.items(), key=lambda item: item[0] != "grew"))

    @cached_property
    def changes(self) -> dict[str, str]:
        """By code, a sentence on each kind of change, from the last visit that showed it."""
        found = {}
        for index, visit in enumerate(self.visits):
            for code, (since, words) in self.changes_at(index).items():
                start = self.visits[since].date
                when = f"Since {start}" if index == len(self.visits) - 1 else f"From {start} to {visit.date}"
                found[code] = f"{when} it {words}."
        return dict(sorted(found.items(), key=lambda item: item[0] != "grew"))

    @property
    def grew(self) -> bool | None:
        """False only if the last visit could be measured against the baseline."""
        return "grew" in self.changes or (None if self.diameter_change is None else False)

    @property
    def changed(self) -> bool | None:
        return bool(self.changes) or self.grew

    @property
    def diameter_change(self) -> float | None:
        """From the baseline to the last visit, as a share of the baseline's."""
        last = len(self.visits) - 1
        measured = last > 0 and last != self.baseline and self.sizes[last].since == self.baseline
        return round(self.sizes[last].diameter - 1, 4) if measured else None

    @property
    def doubt(self) -> str:
        """Why `grew` is None, if there are several visits."""
        last = len(self.visits) - 1
        if self.grew is not None or last < 1:
            return ""
        if last in self.copies:
            first = self.visits[self.copies[last]].date
            return f"Change cannot be judged: the last photo is that of {first} again."
        if not (steps := self.steps_to(last)):
            which = (
                "no earlier photo gave an" if self.visits[last].result.outline else "the last photo gave no"
            )
            return f"Change cannot be judged: {which} outline."
        return steps[0][1].doubt

    @cached_property
    def mm_per_pixel(self) -> float | None:
        """Of the baseline's photo. The scale of any visit that was measured against it serves."""
        scales = [
            visit.result.scale.mm_per_pixel * size.zoom
            for visit, size in zip(self.visits, self.sizes, strict=True)
            if size.since == self.baseline and visit.result.scale
        ]
        return float(np.median(scales)) if scales else None

    @cached_property
    def diameters_mm(self) -> list[float | None]:
        """Of the visits that were measured against the baseline.

        They rest on the most reliable outline among them, so that they differ only as the lesion did.
        """
        if self.mm_per_pixel is None:
            return [None] * len(self.visits)
        linked = [index for index, size in enumerate(self.sizes) if size.since == self.baseline]
        best = max(linked, key=lambda index: reliability(self.visits[index].result, self.visits[index].drawn))
        measured, size = self.visits[best].result.measurements, self.sizes[best]
        assert measured
        start = measured.diameter_px / size.zoom / size.diameter * self.mm_per_pixel
        return [
            round(start * size.diameter, 3) if size.since == self.baseline else None for size in self.sizes
        ]

    @property
    def growth_mm_per_year(self) -> float | None:
        """The slope of the diameter, by least squares."""
        known = [(v.date.toordinal(), mm) for v, mm in zip(self.visits, self.diameters_mm, strict=True) if mm]
        if not known or known[-1][0] - known[0][0] < LEAST_DAYS:
            return None
        days, diameters = np.transpose(known)
        return round(float(np.polyfit(days - days[0], diameters, 1)[0]) * 365.25, 2) + 0.0


def follow(
    photos: Iterable[tuple[datetime.date, PhotoSource]],
    *,
    mm_per_pixel: float | None = None,
    analyzer: Analyzer | None = None,
) -> Timeline:
    """The timeline of one lesion's dated photos. Raises `PhotoError` if one cannot be read."""
    analyzer, visits, sightings = analyzer or Analyzer(), [], []
    for date, source in sorted(photos, key=lambda dated: dated[0]):
        photo = read_photo(source)
        visits.append(Dated(date, analyzer.analyze(photo, mm_per_pixel=mm_per_pixel)))
        sightings.append(Sighting(photo, visits[-1].result))
    return Timeline(visits, {(i, j): measure_step(sightings[i], sightings[j]) for i, j in pairs_of(visits)})
