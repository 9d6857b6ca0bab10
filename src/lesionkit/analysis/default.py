"""Our own method: a network's outline, and a network's diagnosis of the crop round it."""

import cv2
import numpy as np

from lesionkit.analysis.method import Classifier, Found, Method, Target
from lesionkit.diagnose.network import diagnose
from lesionkit.models.model import Model
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import Photo
from lesionkit.segment.network import lesion_map, working_size
from lesionkit.segment.regions import choose_region


def network_method(name: str, segmenter: Model) -> Method:
    return Method(name, lambda photo, target: network_outline(photo, target, segmenter), models=(segmenter,))


def network_classifier(model: Model) -> Classifier:
    return Classifier(lambda photo, found: diagnose(photo, found.outline.box, model), model)


def network_outline(photo: Photo, target: Target, model: Model) -> Found:
    view = photo.view(working_size(target.region, model.card.input_size), target.region)
    values = lesion_map(view.pixels, model.run, 2)
    if view.opaque is not None:
        values = values * view.opaque
    region, rivals = choose_region(values > 0.5, target.point and view.to_view(target.point))
    near = cv2.dilate(region.view(np.uint8), np.ones((3, 3), np.uint8))
    outline = Outline.from_field(values * near, 0.5, photo.size, view.box)
    confidence = float(values[region].sum() / (region.sum() + values[~region].sum() + 1e-6))
    return Found(outline, round(confidence, 3), ("several_lesions",) if rivals.any() else ())
