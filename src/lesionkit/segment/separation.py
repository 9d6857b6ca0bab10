"""How well a mask parts a lesion from the skin next to it."""

import numpy as np

from lesionkit.photo.geometry import Mask, Pixels
from lesionkit.segment.morphology import widened


def separation(pixels: Pixels, mask: Mask) -> float:
    """Otsu's measure, 0 to 1: the share of the colour variance in and around the mask that it explains."""
    near = widened(mask, 0.5)
    colours, inside = pixels[near].astype(np.float32), mask[near]
    if inside.all() or not (variance := colours.var(axis=0).sum()):
        return 0.0
    gap = colours[inside].mean(axis=0) - colours[~inside].mean(axis=0)
    return float(inside.var() * (gap @ gap) / variance)
