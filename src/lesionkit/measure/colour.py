"""The six dermoscopic colours (Banerjee et al. 2020), defined in CIELAB against the surrounding skin."""

import numpy as np

from lesionkit.measure.crop import Crop, to_lab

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
PROTOTYPES = to_lab(np.array([list(SWATCHES.values())], np.uint8))[0]
LEAST_SHARES = np.full(6, 0.05)


def colour_map(crop: Crop) -> np.ndarray:
    """For each pixel of the crop, its index in COLOURS; -1 outside the lesion."""
    labels = np.full(crop.lesion.shape, -1, np.int8)
    labels[crop.lesion] = (crop.lab[crop.lesion] @ PROTOTYPES.T - (PROTOTYPES**2).sum(1) / 2).argmax(1)
    return labels


def colour_shares(crop: Crop) -> dict[str, float]:
    """Each colour's share of the lesion's area, from 0 to 1."""
    counts = np.bincount(colour_map(crop)[crop.lesion], minlength=len(COLOURS))
    return dict(zip(COLOURS, (counts / max(counts.sum(), 1)).tolist(), strict=True))


def present_colours(shares: dict[str, float]) -> tuple[str, ...]:
    return tuple(name for name, least in zip(COLOURS, LEAST_SHARES, strict=True) if shares[name] >= least)
