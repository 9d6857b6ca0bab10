"""The change in one lesion between two visits: the E of the ABCDE rule."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.analysis.result import WARNINGS, Result
from lesionkit.change import pictures
from lesionkit.change.differences import Change, change_between, overlap, shape_change
from lesionkit.change.growth import MARGIN, judge_growth, widening
from lesionkit.change.likeness import likeness
from lesionkit.change.outlines import outline_alike
from lesionkit.change.registration import Registration, register, scene, similarity, turn_of, zoom_of
from lesionkit.methods.own_outline import OwnOutline
from lesionkit.photo.photo import Photo
from lesionkit.photo.read import PhotoSource, read_photo

FORMAT = 1
# Where no keypoints match, lesions this alike are still taken for one. Of 192 pairs of different lesions in
# HAM10000's training split, the most alike reached 0.93.
SAME_LIKENESS = 0.96
SCALES_AGREE = 0.05  # skin stretches by a few percent under a dermatoscope
LEAST_CONFIDENCE = 0.65  # the Jaccard below which an outline counts as failed

DIFFERENCE_LEGEND = pictures.DIFFERENCE_LEGEND
COMPARE_WARNINGS = {
    "different_lesion": "The photos do not seem to show the same lesion, unless it changed greatly.",
    "no_scale": "The skin around the lesion could not be matched, so a closer camera cannot be told from "
    "growth. Give each photo's scale.",
    "scales_disagree": "The surrounding skin shows another magnification than the scales say. Check them.",
    "cut_off": "A photo does not show the whole lesion, so the changes describe only the visible parts.",
    "uncertain_outline": "An outline is uncertain, and the changes may be its error. Check and correct it.",
}


@dataclass(frozen=True, eq=False)
class Comparison:
    """`grew` is None where it cannot be known, and `message` says why.

    `relative_scale` is the later photo's magnification over the earlier's, from `scale_source`: "scales" or
    "skin". `transform`, 2x3, takes the earlier photo's coordinates to the later's.
    """

    grew: bool | None
    message: str
    before: Result
    after: Result
    photos: tuple[Photo, Photo] = field(repr=False)
    warnings: tuple[str, ...] = ()
    same_lesion: bool | None = None
    relative_scale: float | None = None
    scale_source: str | None = None
    change: Change | None = None
    transform: np.ndarray | None = None

    def to_dict(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT,
            "grew": self.grew,
            "message": self.message,
            "warnings": list(self.warnings),
            "margin": MARGIN,
            "same_lesion": self.same_lesion,
            "relative_scale": self.relative_scale,
            "scale_source": self.scale_source,
            "change": self.change and asdict(self.change),
            "transform": None if self.transform is None else self.transform.round(6).tolist(),
            "before": self.before.to_dict(),
            "after": self.after.to_dict(),
        }

    def summary(self) -> list[str]:
        """The changes and the warnings in plain words, to follow `message`."""
        lines = self.change.lines() if self.change else []
        if self.relative_scale:
            lines.append(
                f"Magnification: {self.relative_scale:.2f} times the earlier, by the {self.scale_source}"
            )
        lines += [f"Warning: {COMPARE_WARNINGS[code]}" for code in self.warnings]
        for name, result in (("earlier", self.before), ("later", self.after)):
            others = (code for code in result.warnings if code not in self.warnings)
            lines += [f"Warning, {name} photo: {WARNINGS.get(code, code)}" for code in others]
        return lines

    def side_by_side(self) -> bytes:
        """A PNG of both visits, turned the same way."""
        if visits := self._visits():
            return pictures.aligned_side_by_side(*visits, self._caption())
        return pictures.plain_side_by_side(*self.photos, "The photos as they are: sizes cannot be compared.")

    def difference(self) -> bytes | None:
        """A PNG of where the lesion darkened or faded. None unless both photos have an outline."""
        visits = self._visits()
        return visits and pictures.difference(*visits, self._caption())

    def _visits(self) -> tuple[pictures.Visit, pictures.Visit] | None:
        if self.before.outline is None or self.after.outline is None or self.transform is None:
            return None
        return (
            pictures.Visit(self.photos[0], self.before.outline, np.eye(2, 3)),
            pictures.Visit(self.photos[1], self.after.outline, self.transform),
        )

    def _caption(self) -> str:
        if not self.same_lesion:
            return "These do not seem to be the same lesion."
        if self.relative_scale is None:
            return "The scale is unknown: both are drawn the same size, which would hide growth."
        return "Both are drawn at the same scale."


def compare(
    before: PhotoSource,
    after: PhotoSource,
    *,
    mm_per_pixel: float | tuple[float | None, float | None] | None = None,
    analyzer: Analyzer | None = None,
    outlines: tuple[OwnOutline | None, OwnOutline | None] = (None, None),
) -> Comparison:
    """Compare two photos of one lesion. Raises `PhotoError` if either cannot be read.

    `mm_per_pixel` is one scale for both photos, or a pair. Without both, the surrounding skin gives the
    relative scale. `outlines` are your own, to use in place of the method's.
    """
    analyzer = analyzer or Analyzer()
    photos = read_photo(before), read_photo(after)
    scales = mm_per_pixel if isinstance(mm_per_pixel, tuple | list) else (mm_per_pixel, mm_per_pixel)
    first, second = (
        analyzer.analyze(photo, mm_per_pixel=scale, outline=outline)
        for photo, scale, outline in zip(photos, scales, outlines, strict=True)
    )
    if not (first.outline and second.outline):
        name, result = ("later", second) if first.outline else ("earlier", first)
        message = f"Growth cannot be judged: the {name} photo gave no outline. {result.message}"
        return Comparison(None, message, first, second, photos)
    registration = register(scene(photos[0], first.outline), scene(photos[1], second.outline))
    if registration and all(own is None for own in outlines):
        first, second = outline_alike(analyzer, photos, [first, second], registration.transform)
    return _compared(photos, first, second, registration)


def _compared(
    photos: tuple[Photo, Photo], first: Result, second: Result, registration: Registration | None
) -> Comparison:
    assert first.outline and first.measurements and second.outline and second.measurements
    on_skin = registration.transform if registration and registration.by_skin else None
    if registration:
        same = overlap(first.outline, second.outline, registration.transform) > 0
        turn = turn_of(registration.transform)
    else:
        alike, turn = likeness(photos[0], first.outline, photos[1], second.outline)
        same = alike >= SAME_LIKENESS

    by_skin = None if on_skin is None else zoom_of(on_skin)
    by_scales = first.scale.mm_per_pixel / second.scale.mm_per_pixel if first.scale and second.scale else None
    zoom = by_scales or by_skin
    disagree = bool(by_scales and by_skin and abs(by_scales / by_skin - 1) > SCALES_AGREE)
    grew, message = None, "Growth cannot be judged without the photos' relative scale."
    if zoom:
        grew, message = judge_growth(first.measurements, second.measurements, zoom)
    if by_skin and disagree and grew != judge_growth(first.measurements, second.measurements, by_skin)[0]:
        grew, message = None, "Growth cannot be judged: the scales and the skin give different answers."
    confidences = (result.outline_confidence for result in (first, second))
    uncertain = any(value is not None and value < LEAST_CONFIDENCE for value in confidences)
    if uncertain and grew is False:
        grew, message = None, "Growth cannot be excluded: an outline is too uncertain."
    if uncertain and grew and zoom and widening(first.measurements, second.measurements, zoom) <= 2 * MARGIN:
        grew, message = None, "The lesion may have grown, but an outline is too uncertain to tell."
    if not same:
        grew, message = None, "Growth cannot be judged: the photos do not seem to show the same lesion."

    seen = {
        "different_lesion": not same,
        "no_scale": same and not zoom,
        "scales_disagree": disagree,
        "cut_off": first.measurements.cut_off or second.measurements.cut_off,
        "uncertain_outline": uncertain,
    }
    shape = shape_change(first.outline, second.outline, turn)
    return Comparison(
        grew,
        message,
        first,
        second,
        photos,
        warnings=tuple(code for code, there in seen.items() if there),
        same_lesion=same,
        relative_scale=zoom and round(zoom, 4),
        scale_source="scales" if by_scales else "skin" if by_skin else None,
        change=change_between(first.measurements, second.measurements, zoom, shape),
        transform=similarity(first.outline, second.outline, turn, zoom)
        if on_skin is None or disagree
        else on_skin,
    )
