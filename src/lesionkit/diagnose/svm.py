"""The SVM of Rajesh Kumar and Vignesh Babu: from a lesion's texture and colour to its kind."""

from collections.abc import Mapping
from dataclasses import replace

import cv2
import numpy as np

from lesionkit.clean.median import median_filter
from lesionkit.diagnose.calibration import read_logits
from lesionkit.diagnose.diagnosis import Diagnosis
from lesionkit.measure.measurements import working_view
from lesionkit.measure.texture import texture_features
from lesionkit.models.model import Model
from lesionkit.photo.geometry import Mask, Pixels
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import Photo

# These are near zero for most lesions and spread over orders of magnitude. Each has a floor, as 0 occurs.
_LOGARITHMIC = {
    "glcm_contrast": 1e-3,
    "glcm_dissimilarity": 1e-3,
    "glcm_variance": 1e-3,
    "glcm_asm": 1e-3,
    "gabor": 1e-7,
    "wavelet": 1e-7,
    "hu": 1e-20,
}


def svm_diagnosis(photo: Photo, outline: Outline, model: Model) -> Diagnosis:
    """The calibrated probabilities of the seven diagnoses."""
    return read_logits(model.run(svm_features(photo, outline)[None])[0], model.card)


def svm_features(photo: Photo, outline: Outline) -> np.ndarray:
    """The texture features of the median-filtered lesion, then 15 of its colour."""
    view = working_view(photo, outline)
    view = replace(view, pixels=median_filter(view.pixels, 3))
    texture = texture_vector(texture_features(view, outline))
    return np.concatenate([texture, _colour(view.pixels, outline.mask_in(view))], dtype=np.float32)


def texture_vector(texture: Mapping[str, float]) -> np.ndarray:
    """Texture features on scales where a distance between lesions makes sense."""
    floors = (next((v for k, v in _LOGARITHMIC.items() if name.startswith(k)), None) for name in texture)
    pairs = zip(texture.values(), floors, strict=True)
    return np.array([value if floor is None else np.log(abs(value) + floor) for value, floor in pairs])


def _colour(pixels: Pixels, lesion: Mask) -> np.ndarray:
    """In CIELAB: the mean, its distance from the skin, the spread, and how far the two extremes reach."""
    lab = cv2.cvtColor(pixels[::2, ::2] / np.float32(255), cv2.COLOR_RGB2Lab)
    inside, skin = (
        lab[part] if part.any() else lab.reshape(-1, 3) for part in (lesion[::2, ::2], ~lesion[::2, ::2])
    )
    mean = inside.mean(axis=0)
    low, high = np.percentile(inside, (3, 97), axis=0) - mean
    return np.concatenate([mean, mean - np.median(skin, axis=0), inside.std(axis=0), low, high])
