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

# Both fitted by benchmarks/ph2_abcd.py to the experts' labels of PH2's even-numbered images.
# A pixel takes the colour whose row, times (L, a, b, 1), is largest.
WEIGHTS = np.array(
    [
        [0.228, -0.224, -0.094, -8.941],
        [0.013, 0.511, -0.081, -10.685],
        [0.105, -0.053, 0.427, -9.217],
        [-0.118, 0.017, 0.161, 8.228],
        [-0.02, -0.112, -0.293, 7.452],
        [-0.208, -0.139, -0.121, 13.162],
    ],
    np.float32,
)
# A colour is present from this share of the lesion's area. Light brown needs most: any faded rim has some.
LEAST_SHARES = (0.02, 0.02, 0.1, 0.05, 0.02, 0.03)


def colour_map(crop: Crop) -> np.ndarray:
    """For each pixel of the crop, its index in COLOURS; -1 outside the lesion."""
    labels = np.full(crop.lesion.shape, -1, np.int8)
    np.place(labels, crop.lesion, name_pixels(crop.lesion_lab))
    return labels


def name_pixels(lab: np.ndarray, weights: np.ndarray = WEIGHTS) -> np.ndarray:
    return (lab @ weights[:, :3].T + weights[:, 3]).argmax(-1).astype(np.int8)


def colour_shares(crop: Crop, weights: np.ndarray = WEIGHTS) -> np.ndarray:
    """Each colour's share of the lesion's area, from 0 to 1."""
    counts = np.bincount(name_pixels(crop.lesion_lab, weights), minlength=len(COLOURS))
    return counts / max(counts.sum(), 1)


def present_colours(shares: np.ndarray) -> tuple[str, ...]:
    return tuple(name for name, present in zip(COLOURS, shares >= LEAST_SHARES, strict=True) if present)
