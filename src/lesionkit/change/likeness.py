"""How alike two lesions look once their size and direction are set aside."""

import numpy as np

from lesionkit.measure.asymmetry import RADII, on_rings
from lesionkit.measure.crop import balanced_crop
from lesionkit.measure.size import centroid
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import View


def pigment_rings(view: View, outline: Outline) -> np.ndarray:
    """The lesion's difference from skin in its working view, as channels x rings x rays."""
    return on_rings(balanced_crop(view, outline), centroid(outline.points), np.sqrt(outline.area_px))[2]


def likeness(earlier: np.ndarray, later: np.ndarray) -> tuple[float, float]:
    """The overlap of their pigment, at most 1, at the earlier lesion's best turn; and the turn in radians."""
    shared = np.fft.irfft(RADII @ (np.fft.rfft(earlier).conj() * np.fft.rfft(later)).sum(0))
    whole = (RADII @ (earlier**2 + later**2)).sum()
    turn = shared.argmax() * 2 * np.pi / len(shared)
    return float(shared.max() / (whole - shared.max() + 1e-9)), float(turn)
