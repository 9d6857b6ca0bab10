"""How alike two lesions look once their size and direction are set aside."""

import numpy as np

from lesionkit.measure.asymmetry import on_rings
from lesionkit.measure.crop import balanced_crop
from lesionkit.measure.measurements import working_view
from lesionkit.measure.size import centroid
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import Photo


def pigment_rings(photo: Photo, outline: Outline) -> np.ndarray:
    """The lesion's difference from skin, as channels x rings x rays."""
    crop = balanced_crop(working_view(photo, outline), outline)
    return on_rings(crop, centroid(outline.points), np.sqrt(outline.area_px))[2]


def likeness(earlier: np.ndarray, later: np.ndarray) -> tuple[float, float]:
    """The overlap of their pigment, at most 1, at the earlier lesion's best turn; and the turn in radians."""
    radii = np.arange(earlier.shape[1], dtype=np.float32) + 0.5
    shared = np.fft.irfft(radii @ (np.fft.rfft(earlier).conj() * np.fft.rfft(later)).sum(0))
    whole = (radii @ (earlier**2 + later**2)).sum()
    turn = shared.argmax() * 2 * np.pi / len(shared)
    return float(shared.max() / (whole - shared.max() + 1e-9)), float(turn)
