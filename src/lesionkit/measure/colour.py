"""The six dermoscopic colours (Banerjee et al. 2020), defined in CIELAB against the surrounding skin."""

import numpy as np

from lesionkit.measure.crop import Crop

# For drawing the colour map.
SWATCHES = {
    "white": (245, 242, 238),
    "red": (200, 55, 60),
    "light_brown": (190, 135, 85),
    "dark_brown": (100, 60, 35),
    "blue_gray": (105, 125, 150),
    "black": (20, 20, 22),
}
COLOURS = tuple(SWATCHES)

# The limits of the rules in `name_pixels`, and the share of the lesion from which each colour is present.
# Fitted by benchmarks/ph2_abcd.py to the experts' labels of PH2's even-numbered images.
LIMITS = {"white": 48, "black": 32, "blue_gray": 4, "light_brown": 84}
LEAST_SHARES = (0.01, 0.01, 0.03, 0.02, 0.01, 0.01)
RED_LIMIT = 27  # a definition: those images hold only five red lesions


def name_pixels(lab: np.ndarray, limits: dict[str, int] = LIMITS) -> np.ndarray:
    """Each pixel's index in COLOURS: the first rule that it meets, else dark brown. Skin is (74, 11, 19)."""
    lightness, a, b = np.ascontiguousarray(lab.T)
    rules = {
        "white": (lightness > 70) & (lightness - 2 * b > limits["white"]),
        "red": a - 0.6 * np.abs(b) > RED_LIMIT,
        "black": lightness + np.sqrt(a * a + b * b) < limits["black"],
        "blue_gray": b < limits["blue_gray"],
        "light_brown": lightness + np.maximum(b, 20) > limits["light_brown"],
    }
    return np.select(
        list(rules.values()), [COLOURS.index(name) for name in rules], COLOURS.index("dark_brown")
    )


def colour_map(crop: Crop) -> np.ndarray:
    """For each pixel of the crop, its index in COLOURS; -1 outside the lesion."""
    labels = np.full(crop.lesion.shape, -1, np.int8)
    labels[crop.lesion] = name_pixels(crop.lab[crop.lesion])
    return labels


def colour_shares(lab: np.ndarray, limits: dict[str, int] = LIMITS) -> np.ndarray:
    """Each colour's share of these pixels, from 0 to 1."""
    return np.bincount(name_pixels(lab, limits), minlength=len(COLOURS)) / max(len(lab), 1)


def present_colours(shares: np.ndarray) -> tuple[str, ...]:
    return tuple(name for name, present in zip(COLOURS, shares >= LEAST_SHARES, strict=True) if present)
