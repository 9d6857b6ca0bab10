"""Our own method: a network's outline, and a network's diagnosis of the crop round it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from lesionkit.analysis.method import SWITCHES, Classifier, Found, Method, Target
from lesionkit.diagnose.diagnosis import Diagnosis
from lesionkit.diagnose.network import diagnose
from lesionkit.methods.aim import cut_by
from lesionkit.methods.stages import Stages
from lesionkit.models.card import PhotoKind
from lesionkit.models.model import Model
from lesionkit.photo.geometry import Mask, Pixels
from lesionkit.photo.grid import Grid
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import Photo, View
from lesionkit.photo.steps import show
from lesionkit.photo.window import window
from lesionkit.segment.confidence import doubt_features, predict_jaccard
from lesionkit.segment.network import LesionMap, working_size
from lesionkit.segment.regions import choose_region

type Mapper = Callable[[Pixels], LesionMap]

# Chosen on the ISIC 2017 validation split and held-out training images.
_FAINTEST = 0.05  # below this peak probability there is no lesion
_SURE = 0.9  # another region counts as a lesion only if it reaches this
_SMALL, _TINY = 0.16, 0.08  # shares of the frame: from the first a closer look counts, from the second alone
_CLOSE_UP, _CLOSEST = 2.5, 0.12  # the closer look's width, over the lesion's and at least over the frame's


@dataclass(frozen=True, eq=False)
class Look:
    """The lesion in one view's map."""

    view: View
    values: LesionMap
    region: Mask
    outline: Outline | None
    several: bool


def network_method(name: str, segmenter: Model) -> Method:
    return Method(name, partial(network_outline, model=segmenter), None, (segmenter,), tuple(SWITCHES))


def network_classifier(model: Model) -> Classifier:
    def for_kind(kind: PhotoKind, photo: Photo, outline: Outline) -> Diagnosis | None:
        card = model.card.for_kind(kind)
        return diagnose(photo, outline.box, model, card) if card else None

    return Classifier(partial(for_kind, "dermoscopic"), model, partial(for_kind, "camera"))


def network_outline(
    photo: Photo,
    target: Target,
    model: Model,
    *,
    hair_removal: bool | None = None,
    tta: bool | None = None,
    crf: bool = False,
) -> Found:
    stages = Stages(model, hair_removal, tta)
    look = look_for_lesion(photo, target, model, stages.mapped)
    if look.outline is None:
        return Found(None)
    confidence = None
    if weights := model.card.calibration.get("confidence"):
        confidence = round(float(predict_jaccard(doubt_features(look.values, look.region), weights)), 3)
    outline = look.outline
    show("view", look.view.pixels)
    show("network-map", look.values)
    if crf:  # It makes every map look sure, so the confidence is the network's own.
        refined = stages.refined(look.view.pixels, look.values)
        show("crf", refined)
        outline = (
            _look(photo, Target(look.view.box, outline.box.centre), look.view, refined, model).outline
            or outline
        )
    chances = Grid(cv2.convertScaleAbs(look.values, alpha=255), look.view.box)
    return Found(outline, confidence, ("several_lesions",) if look.several else (), map=chances)


def look_for_lesion(photo: Photo, target: Target, model: Model, mapper: Mapper | None = None) -> Look:
    """Map the whole region, and look closer if the lesion is small in it."""
    mapper, region = mapper or Stages(model).mapped, target.region
    size = working_size(region, model.card.input_size)
    view = photo.view(size, region)
    first = _look(photo, target, view, mapper(view.pixels), model)
    if first.outline is None:
        return first
    lesion = first.outline.box
    share = max(lesion.width, lesion.height) / region.area**0.5
    if share >= _SMALL:
        return first
    zoom = max(_CLOSE_UP * share, _CLOSEST)
    close = photo.view(size, window(lesion.centre, zoom * region.width, zoom * region.height, region))
    # The closer look takes over gradually, so that a slightly larger lesion never gets quite another outline.
    weight = float(np.interp(share, (_TINY, _SMALL), (1, 0)))
    values = weight * mapper(close.pixels) + (1 - weight) * Grid(first.values, view.box).over(
        close.box, close.size
    )
    second = _look(photo, Target(close.box, lesion.centre), close, values, model)
    if second.outline is None or cut_by(close.box, second.outline, region):
        return first
    return replace(second, several=first.several)


def _look(photo: Photo, target: Target, view: View, values: LesionMap, model: Model) -> Look:
    if view.opaque is not None:
        values = values * view.opaque
    # A faint lesion still stands out from its skin, though the network gives none of it even odds.
    peak = float(values.max())
    level = peak * model.card.recipe.get("settings", {}).get("level", 0.5) if peak >= _FAINTEST else 1.0
    point = None if target.point is None else view.to_view(target.point)
    region, rivals = choose_region(values > level, point)
    near = cv2.dilate(region.view(np.uint8), np.ones((3, 3), np.uint8))
    outline = Outline.from_field(values * near, level, photo.size, view.box)
    return Look(view, values, region, outline, bool((values[rivals] > _SURE).any()))
