"""Measure one visit against another, and judge what can be said."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from lesionkit.analysis.result import Result
from lesionkit.change.border import carry
from lesionkit.change.laid import Layer, laid
from lesionkit.change.likeness import pigment_rings
from lesionkit.change.pigment import darker_patches, part_of_lesion
from lesionkit.change.registration import Registration, register
from lesionkit.change.scene import Scene
from lesionkit.change.step import MARGIN, SHAPE_MARGIN, Step, widening
from lesionkit.change.transform import (
    IDENTITY,
    distance_to,
    inverse,
    moved,
    overlap,
    rezoomed,
    similarity,
    turn_of,
    zoom_of,
)
from lesionkit.measure.size import centroid, diameter_ends
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import Photo, View

SCALES_AGREE = 0.05  # skin stretches by a few percent under a dermatoscope
LEAST_CONFIDENCE = 0.65  # the Jaccard below which an outline counts as failed
LEAST_CLARITY = 0.7  # below it, shape and size were wrong in repeat photos of HAM10000's training split
STEADY_STRETCH = 1.15  # one direction's zoom over the other's
SAME_PHOTO_LEVELS = 4  # what saving a photo again does to a thumbnail of it, in sRGB levels


@dataclass(frozen=True, eq=False)
class Sighting:
    """A photo of a lesion with its result. `drawn` says that the outline is a person's.

    One that is only `touched_up` is still in the method's style, which may not be the person's.
    """

    photo: Photo
    result: Result
    drawn: bool = False
    touched_up: bool = False

    @cached_property
    def scene(self) -> Scene:
        assert self.result.outline
        return Scene(self.photo, self.result.outline, self.rings)

    @cached_property
    def rings(self) -> np.ndarray:
        assert self.result.outline
        return pigment_rings(self.photo, self.result.outline)

    @property
    def cut_off(self) -> bool:
        return not reliability(self.result, self.drawn).whole

    @property
    def uncertain(self) -> bool:
        return not reliability(self.result, self.drawn).sure


class Reliability(NamedTuple):
    """The greater is the better outline."""

    drawn: bool
    whole: bool
    sure: bool


def reliability(result: Result, drawn: bool) -> Reliability:
    confidence, measured = result.outline_confidence, result.measurements
    sure = drawn or confidence is None or confidence >= LEAST_CONFIDENCE
    return Reliability(drawn, not (measured and measured.cut_off), sure)


def measure_step(before: Sighting, after: Sighting) -> Step:
    """The more reliable outline leads, and of two equals the earlier."""
    for name, visit in (("earlier", before), ("later", after)):
        if not visit.result.outline:
            doubt = f"Growth cannot be judged: the {name} photo gave no outline. {visit.result.message}"
            return Step(None, doubt.strip())
    visits = before, after
    lead = max((0, 1), key=lambda i: reliability(visits[i].result, visits[i].drawn))
    transform, by = _registered(visits, lead)
    if by is None and {visit.result.photo_kind for visit in visits} == {"dermoscopic", "camera"}:
        doubt = "Growth cannot be judged: only one of the photos is dermoscopic."
        return Step(None, doubt, ("different_kinds",))
    if by is None:
        return _unlike(before.scene.outline, after.scene.outline, transform)

    canvas, *layers = laid(before.scene, after.scene, transform, lead)
    shared, clarity = [layer.outline for layer in layers], 1.0
    own, cut_off = [visit.scene.outline for visit in visits], [visit.cut_off for visit in visits]
    both_drawn, led = before.drawn and after.drawn, 1 - lead
    one_style = both_drawn and before.touched_up == after.touched_up
    carried = None if one_style else carry(canvas, layers[lead], layers[led])
    if carried and not (both_drawn and carried.clarity < LEAST_CLARITY):
        shared[led], clarity = carried
        points = moved(shared[led].points, transform if led else IDENTITY)
        cut_off[led] = _leaves_view(canvas, shared[led], layers[led], visits[led].cut_off)
        field = visits[led].photo.field
        own[led] = Outline(points.clip(field[:2], field[2:]).round(2), own[led].size)
        # The same skin, but beside the lesion.
        if own[led].area_px < 0.1 * Outline(points, own[led].size).area_px:
            return _unlike(before.scene.outline, after.scene.outline, transform)
    first, second = shared
    seen = {
        "same_photo": cv2.absdiff(before.scene.glance, after.scene.glance).max() <= SAME_PHOTO_LEVELS,
        "cut_off": any(cut_off),
        "uncertain_outline": visits[lead].uncertain,
        "unclear_border": clarity < LEAST_CLARITY and not any(cut_off),
    }
    shape = 1 - overlap(first, second, similarity(first, second, 0))
    # Skin that is unseen or much stretched may have been pulled out of shape, and the lesion with it.
    steady = by == "skin" and np.linalg.cond(transform[:, :2]) < STEADY_STRETCH
    reshaped = shape > SHAPE_MARGIN * (1 if steady else 1.75) and not any(seen.values())
    step = Step(
        None,
        warnings=tuple(code for code, there in seen.items() if there),
        same_lesion=True,
        shape=round(shape, 4),
        bulge=_bulge(canvas, first, second) if reshaped else None,
        patches=darker_patches(canvas, layers[0], layers[1], (first, second), transform),
        transform=transform.round(6),
        outlines=(own[0], own[1]),
    )
    return _sized(step, before, after, by == "skin", cut_off[0])


def _unlike(before: Outline, after: Outline, transform: np.ndarray) -> Step:
    joined = similarity(before, after, turn_of(transform)).round(6)
    doubt = "Growth cannot be judged: the photos do not seem to show the same lesion."
    shape = round(1 - overlap(before, after, joined), 4)
    return Step(
        None, doubt, ("different_lesion",), False, shape=shape, transform=joined, outlines=(before, after)
    )


def _registered(visits: tuple[Sighting, Sighting], lead: int) -> Registration:
    scenes = [visit.scene for visit in visits]
    found, leader, led = register(*scenes), visits[lead], visits[1 - lead]
    if found.by != "lesion" or leader.cut_off or leader.uncertain or not (led.cut_off or led.uncertain):
        return found
    # A failed outline may have taken in the skin that is to be matched.
    points = moved(leader.scene.outline.points, inverse(found.transform) if lead else found.transform)
    outline = Outline(points, led.photo.size)
    if outline.touches(led.photo.field):
        return found
    scenes[1 - lead] = Scene(led.photo, outline, pigment_rings(led.photo, outline))
    return again if (again := register(*scenes)).by == "skin" else found


def _leaves_view(canvas: View, outline: Outline, layer: Layer, said_to: bool) -> bool:
    """Whether a carried outline meets the photo's edge. If its own is `said_to`, it must keep clear."""
    lesion = outline.mask_in(canvas)
    clearance = 0.1 * np.sqrt(np.count_nonzero(lesion)) if said_to else 0
    return bool(outline.touches(canvas.box) or (distance_to(~layer.seen)[lesion] <= clearance).any())


def _bulge(canvas: View, before: Outline, after: Outline) -> str:
    """The side where the outlines lie farthest apart, once the growth all round is taken off."""
    first, second = before.mask_in(canvas), after.mask_in(canvas)
    outside = distance_to(first) - distance_to(~first)
    border = np.argwhere(second & (distance_to(~second) < 1.5))
    apart = outside[tuple(border.T)]
    farthest = border[np.abs(apart - np.median(apart)).argmax()][::-1]
    offset = farthest - canvas.to_view(centroid(before.points))
    return part_of_lesion(offset / (np.hypot(*offset) + 1e-9))


def _sized(
    step: Step,
    before: Sighting,
    after: Sighting,
    on_skin: bool,
    earlier_cut_off: bool,
) -> Step:
    """With the change in size, by the scales if both are known and else by the skin."""
    assert step.outlines and step.transform is not None
    outlines, transform = step.outlines, step.transform
    scales = before.result.scale, after.result.scale
    by_scales = scales[0].mm_per_pixel / scales[1].mm_per_pixel if scales[0] and scales[1] else None
    by_skin = zoom_of(transform) if on_skin else None
    if not on_skin and _one_scale_for_two_sizes(before, after):
        doubt = "Growth cannot be judged: one scale was given for photos of different sizes."
        return replace(step, doubt=doubt, warnings=(*step.warnings, "resized"))
    if (zoom := by_scales or by_skin) is None:
        doubt = "Growth cannot be judged without the photos' relative scale."
        return replace(step, doubt=doubt, warnings=(*step.warnings, "no_scale"))

    if by_skin:  # which also undoes the skin's stretch
        transform = rezoomed(transform, zoom / by_skin, centroid(outlines[0].points))
    else:
        transform = similarity(*outlines, turn_of(transform), zoom)
    first, second = outlines[0], Outline(moved(outlines[1].points, inverse(transform)), outlines[0].size)
    area, diameter = second.area_px / first.area_px - 1, _diameter(second) / _diameter(first) - 1
    wider = widening(area, diameter)
    grew, doubt = _judged(wider, step.warnings, earlier_cut_off)
    warnings = step.warnings
    if by_skin and abs(zoom / by_skin - 1) > SCALES_AGREE:
        warnings = (*warnings, "scales_disagree")
        on_skin_wider = (1 + wider) * zoom / by_skin - 1
        if grew is not None and (wider > MARGIN, wider < -MARGIN) != (
            on_skin_wider > MARGIN,
            on_skin_wider < -MARGIN,
        ):
            grew, doubt = None, "Growth cannot be judged: the skin contradicts the scales. Check them."
    return replace(
        step,
        grew=grew,
        doubt=doubt,
        warnings=warnings,
        relative_scale=round(zoom, 4),
        scale_source="scales" if by_scales else "skin",
        area=round(area, 4),
        diameter=round(diameter, 4),
        transform=transform.round(6),
    )


def _one_scale_for_two_sizes(before: Sighting, after: Sighting) -> bool:
    """A figure that a person gave for both cannot hold for a photo that was resized since."""
    first, second = before.result.scale, after.result.scale
    if not (first and second and {first.source, second.source} <= {"given", "table"}):
        return False
    return first.mm_per_pixel == second.mm_per_pixel and sorted(before.photo.size) != sorted(after.photo.size)


def _judged(wider: float, warnings: tuple[str, ...], earlier_cut_off: bool) -> tuple[bool | None, str]:
    if earlier_cut_off:
        return None, "Growth cannot be judged: the earlier photo does not show the whole lesion."
    uncertain = not {"uncertain_outline", "unclear_border"}.isdisjoint(warnings)
    if wider > MARGIN * (2 if uncertain else 1):
        return True, ""
    if wider > MARGIN:
        return None, "The lesion may have grown, but an outline is too uncertain to tell."
    if "cut_off" in warnings:
        return None, "Growth cannot be excluded: the later photo does not show the whole lesion."
    if uncertain:
        return None, "Growth cannot be excluded: an outline is too uncertain."
    return False, ""


def _diameter(outline: Outline) -> float:
    return float(np.hypot(*np.subtract(*diameter_ends(outline.points))))
