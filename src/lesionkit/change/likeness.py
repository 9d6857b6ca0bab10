"""How alike two lesions look once their size and direction are set aside."""

import numpy as np

from lesionkit.measure.asymmetry import RADII, RAYS, on_rings
from lesionkit.measure.crop import balanced_crop
from lesionkit.measure.measurements import working_view
from lesionkit.measure.size import centroid
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import Photo


def likeness(before: Photo, first: Outline, after: Photo, second: Outline) -> tuple[float, float]:
    """The overlap of their pigment, at most 1, at the earlier lesion's best turn; and the turn in radians."""
    earlier, later = _pigment(before, first), _pigment(after, second)
    shared = np.fft.irfft(RADII @ (np.fft.rfft(earlier).conj() * np.fft.rfft(later)).sum(0))
    whole = (RADII @ (earlier**2 + later**2)).sum()
    return float(shared.max() / (whole - shared.max() + 1e-9)), float(shared.argmax() * 2 * np.pi / RAYS)


def _pigment(photo: Photo, outline: Outline) -> np.ndarray:
    crop = balanced_crop(working_view(photo, outline), outline)
    return on_rings(crop, centroid(outline.points), np.sqrt(outline.area_px))[2]
