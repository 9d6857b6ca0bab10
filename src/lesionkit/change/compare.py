"""The change in one lesion between two visits: the E of the ABCDE rule."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.analysis.result import WARNINGS, Result
from lesionkit.change import pictures
from lesionkit.change.differences import Change, change_between
from lesionkit.change.pair import Sighting, measure_step
from lesionkit.change.record import ComparisonRecord
from lesionkit.change.step import COMPARE_WARNINGS, MARGIN, Step
from lesionkit.change.transform import IDENTITY, overlap
from lesionkit.files.fields import json_as
from lesionkit.measure.measurements import measure, working_view
from lesionkit.measure.size import centroid
from lesionkit.methods.own_outline import OwnOutline
from lesionkit.photo.geometry import Pixels
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import Photo
from lesionkit.photo.read import PhotoSource, read_photo

FORMAT = 1
_HEADLINES = {
    "grew": "grew",
    "shrank": "shrank",
    "shape": "changed shape",
    "pigment": "new or darker pigment",
}


@dataclass(frozen=True, eq=False)
class Comparison(Step):
    """A `Step` with both photos' results. Where `grew` and `changed` are None, `message` says why."""

    before: Result = field(kw_only=True)
    after: Result = field(kw_only=True)
    photos: tuple[Photo, Photo] = field(kw_only=True, repr=False)
    format_version, margin = FORMAT, MARGIN

    @property
    def change(self) -> Change | None:
        first, second = self.before.measurements, self.after.measurements
        return change_between(first, second, self) if first and second else None

    @property
    def suspicious(self) -> bool | None:
        """True if either photo is, and otherwise as the later one is."""
        first, second = (r.diagnosis.suspicious if r.diagnosis else None for r in (self.before, self.after))
        return first or second

    @property
    def headline(self) -> str:
        """A few words, the alarming ones first."""
        words = [_HEADLINES[code] for code in self.changes] + ["suspicious"] * bool(self.suspicious)
        if not self.changed:
            words.append("no answer on change" if self.changed is None else "no change measured")
        return "; ".join(words).capitalize()

    @property
    def message(self) -> str:
        sentences = [f"The lesion {words}." for words in self.changes.values()]
        if self.suspicious:
            later = self.after.diagnosis and self.after.diagnosis.suspicious
            sentences.append(f"The {'later' if later else 'earlier'} photo is suspicious.")
        if self.changed is False:
            sentences.append(
                f"No growth beyond the margin of {MARGIN:.0%} in width, and no change of shape or pigment. "
                "This does not exclude cancer."
            )
        return " ".join([*sentences, self.doubt]).strip()

    def to_dict(self) -> dict[str, Any]:
        return json_as(ComparisonRecord, self)

    def summary(self) -> list[str]:
        """The changes and the warnings in plain words, to follow `message`."""
        lines = change.lines() if self.same_lesion and (change := self.change) else []
        if self.relative_scale:
            lines.append(
                f"Magnification: {self.relative_scale:.2f} times the earlier, by the {self.scale_source}"
            )
        lines += [f"Warning: {COMPARE_WARNINGS[code]}" for code in self.warnings]
        for name, result in (("earlier", self.before), ("later", self.after)):
            others = (code for code in result.warnings if code not in self.warnings)
            lines += [f"Warning, {name} photo: {WARNINGS.get(code, code)}" for code in others]
        return lines

    def panels(self) -> list[Pixels]:
        """Both visits, turned the same way; then, if both have an outline, their difference."""
        if visits := self._placed():
            return [*pictures.aligned(*visits), pictures.difference(*visits)]
        return pictures.as_they_are(*self.photos)

    def side_by_side(self) -> bytes:
        """A PNG of both visits, turned the same way."""
        panels = pictures.aligned(*visits) if (visits := self._placed()) else self.panels()
        return pictures.titled_png(panels, ["Before", "After"], [self.caption])

    def difference(self) -> bytes | None:
        """A PNG of where the lesion darkened or faded. None unless both photos have an outline."""
        notes = ["Red: darker than before. Blue: lighter. Outlines: green before, black after.", self.caption]
        visits = self._placed()
        return visits and pictures.titled_png([pictures.difference(*visits)], ["Difference"], notes)

    @property
    def caption(self) -> str:
        if self.transform is None:
            return "The photos as they are: sizes cannot be compared."
        if not self.same_lesion:
            return "These do not seem to be the same lesion."
        if self.relative_scale is None:
            return "The scale is unknown: both are drawn the same size, which would hide growth."
        ringed = " A yellow ring marks darker pigment." * bool(self.patches)
        return f"Both are drawn at the same scale.{ringed}"

    def _placed(self) -> tuple[pictures.Placed, pictures.Placed] | None:
        if self.before.outline is None or self.after.outline is None or self.transform is None:
            return None
        return (
            pictures.Placed(self.photos[0], self.before.outline, IDENTITY),
            pictures.Placed(self.photos[1], self.after.outline, self.transform, self.patches),
        )


def compare(
    before: PhotoSource,
    after: PhotoSource,
    *,
    mm_per_pixel: float | tuple[float | None, float | None] | None = None,
    read_ruler: bool = True,
    analyzer: Analyzer | None = None,
    outlines: tuple[OwnOutline | None, OwnOutline | None] = (None, None),
) -> Comparison:
    """Compare two photos of one lesion. Raises `PhotoError` if either cannot be read.

    `mm_per_pixel` is one scale for both photos, or a pair. A photo without one takes its ruler's, if
    `read_ruler`. Without both, the surrounding skin gives the relative scale.
    `outlines` are your own, in place of the method's; one alone is carried to the other.
    """
    analyze = partial((analyzer or Analyzer()).analyze, read_ruler=read_ruler)
    photos = read_photo(before), read_photo(after)
    scales = mm_per_pixel if isinstance(mm_per_pixel, tuple | list) else (mm_per_pixel, mm_per_pixel)
    visits = [
        Sighting(photo, analyze(photo, mm_per_pixel=scale, outline=outline), outline is not None)
        for photo, scale, outline in zip(photos, scales, outlines, strict=True)
    ]
    step = measure_step(*visits)
    first, second = (_measured_on(step.outlines and step.outlines[i], visits[i], analyze) for i in (0, 1))
    return Comparison(**vars(step), before=first, after=second, photos=photos)


def _measured_on(outline: Outline | None, visit: Sighting, analyze: Callable[..., Result]) -> Result:
    """The visit's result with the outline that was carried to it. Its diagnosis stays `analyze`'s."""
    photo, result = visit.photo, visit.result
    if outline is None or result.outline is None or outline == result.outline:
        return result
    if overlap(result.outline, outline, IDENTITY) == 0:  # of several lesions, another had been outlined
        result = analyze(photo, scale=result.scale, point=centroid(outline.points).tolist())
    mm_per_pixel = result.scale.mm_per_pixel if result.scale else None
    measured = measure(
        working_view(photo, outline), outline, photo.field, mm_per_pixel, greyscale=photo.greyscale
    )
    warnings = [code for code in result.warnings if code != "cut_off"] + ["cut_off"] * measured.cut_off
    return replace(result, outline=outline, measurements=measured, warnings=tuple(warnings))
