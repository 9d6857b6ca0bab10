"""Texture features of Rajesh Kumar and Vignesh Babu: GLCM, Gabor, wavelet and Hu, inside the outline.

As in the paper they are read from the approximation band of the nonsubsampled contourlet transform, which is
the low-pass output of its undecimated pyramid. Grey runs from 0 to 1, as the photo has it.
"""

from functools import cache
from typing import Any

import cv2
import numpy as np

from lesionkit.files.fields import About
from lesionkit.photo.geometry import Mask
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import View

GLCM_LEVELS = 32
GABOR_WAVELENGTHS_PX, GABOR_DEGREES = (4, 8, 16), (0, 45, 90, 135)
WAVELET, WAVELET_LEVELS = "db2", 3
PYRAMID_LOW_PASS = np.array([1, 4, 6, 4, 1], np.float32) / 16

TEXTURE: dict[tuple[str, ...], About] = {
    ("glcm_contrast",): About("Neighbours' mean squared difference at 45°, in 32 levels.", "levels²", 0, 961),
    ("glcm_dissimilarity",): About("Their mean absolute difference.", "levels", 0, 31),
    ("glcm_homogeneity",): About("The mean of 1 / (1 + difference²).", "", 0, 1),
    ("glcm_entropy",): About("The entropy of the pairs of levels.", "nats", 0, 6.93),
    ("glcm_mean",): About("The mean level.", "levels", 0, 31),
    ("glcm_variance",): About("Its variance.", "levels²", 0, 240.25),
    ("glcm_correlation",): About("The neighbours' correlation; 1 for flat grey.", "", -1, 1),
    ("glcm_asm",): About("The sum of the pairs' squared frequencies.", "", 0, 1),
    tuple(
        f"gabor_{length}px_{angle}deg" for length in GABOR_WAVELENGTHS_PX for angle in GABOR_DEGREES
    ): About(
        "A Gabor filter's mean magnitude, by wavelength and by angle anticlockwise from x.", "grey", 0, 1
    ),
    tuple(f"wavelet_{band}{level + 1}" for level in range(WAVELET_LEVELS) for band in "hvd"): About(
        "The mean square of Daubechies 2's horizontal, vertical and diagonal details; 1 is finest.", "grey²"
    ),
    ("wavelet_approximation",): About("The mean square of what is left.", "grey²"),
    tuple(f"hu_{number}" for number in range(1, 8)): About(
        "Hu's moment invariants of the lesion's darkness. Mirroring negates the seventh.", "numbers"
    ),
}
TEXTURE_COLUMNS = tuple(name for names in TEXTURE for name in names)
GLCM_PROPERTIES = tuple(name.removeprefix("glcm_") for name in TEXTURE_COLUMNS if name.startswith("glcm_"))


def texture_features(view: View, outline: Outline) -> dict[str, float]:
    """A finite number for each of TEXTURE_COLUMNS, from the lesion's `working_view`."""
    band, lesion = approximation_band(view), outline.mask_in(view)
    values = [*_glcm(band, lesion), *_gabor(band, lesion), *_wavelet(band, lesion), *_hu(band, lesion)]
    return {name: float(f"{value:.6g}") for name, value in zip(TEXTURE_COLUMNS, values, strict=True)}


def approximation_band(view: View) -> np.ndarray:
    grey = cv2.cvtColor(view.pixels, cv2.COLOR_RGB2GRAY).astype(np.float32) / 255
    return cv2.sepFilter2D(grey, -1, PYRAMID_LOW_PASS, PYRAMID_LOW_PASS)


def _glcm(band: np.ndarray, lesion: Mask) -> list[Any]:
    """Haralick's statistics of pixel pairs at 45 degrees that both lie in the lesion."""
    levels = np.minimum(band * GLCM_LEVELS, GLCM_LEVELS - 1).astype(np.intp)
    pairs = (levels[1:, :-1] * GLCM_LEVELS + levels[:-1, 1:])[lesion[1:, :-1] & lesion[:-1, 1:]]
    counts = np.bincount(pairs, minlength=GLCM_LEVELS**2).reshape(GLCM_LEVELS, GLCM_LEVELS)
    i, j = np.nonzero(counts + counts.T)
    p = (counts + counts.T)[i, j] / (2 * len(pairs))
    mean = p @ i
    variance = p @ (i - mean) ** 2
    return [
        p @ (i - j) ** 2,
        p @ np.abs(i - j),
        p @ (1 / (1 + (i - j) ** 2)),
        p @ np.log(1 / p),
        mean,
        variance,
        p @ ((i - mean) * (j - mean)) / variance if variance > 1e-12 else 1.0,
        p @ p,
    ]


def _gabor(band: np.ndarray, lesion: Mask) -> list[float]:
    """The mean magnitude of each complex filter's response."""
    return [
        _mean(np.hypot(cv2.filter2D(band, -1, even), cv2.filter2D(band, -1, odd)), lesion)
        for even, odd in _gabor_bank()
    ]


@cache
def _gabor_bank() -> list[tuple[np.ndarray, np.ndarray]]:
    bank = []
    for length in GABOR_WAVELENGTHS_PX:
        sigma = 0.56 * length  # one octave of bandwidth
        y, x = np.mgrid[-1 : 1 : (3 * length + 1) * 1j, -1 : 1 : (3 * length + 1) * 1j] * 1.5 * length
        envelope = np.exp(-(x**2 + y**2) / (2 * sigma**2))
        envelope /= envelope.sum()
        for angle in np.radians(GABOR_DEGREES):
            wave = np.exp(2j * np.pi * (x * np.cos(angle) - y * np.sin(angle)) / length)
            kernel = envelope * (wave - (envelope * wave).sum())  # no response to flat grey
            bank.append((kernel.real.astype(np.float32), kernel.imag.astype(np.float32)))
    return bank


def _wavelet(band: np.ndarray, lesion: Mask) -> list[float]:
    """The mean square of each sub-band's coefficients, finest level first."""
    import pywt

    energies = []
    for _ in range(WAVELET_LEVELS):
        band, details = pywt.dwt2(band, WAVELET, mode="periodization")
        lesion = lesion[::2, ::2]
        energies += [_mean(detail**2, lesion) for detail in details]
    return [*energies, _mean(band**2, lesion)]


def _hu(band: np.ndarray, lesion: Mask) -> list[float]:
    """Hu's seven invariants of the lesion's darkness."""
    return cv2.HuMoments(cv2.moments((1 - band) * lesion)).ravel().tolist()


def _mean(values: np.ndarray, where: Mask) -> float:
    return float(values[where].mean()) if where.any() else 0.0
