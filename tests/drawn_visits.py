"""Drawn lesions on skin with a grain, which can be recognised from visit to visit."""

import cv2
import numpy as np
from drawn import ellipse, painted
from plain_method import plain_analyzer

from lesionkit.analysis.method import Found
from lesionkit.photo.outline import Outline

SIZE = (400, 320)
OVAL = ellipse(62, 48, 20, SIZE) | ellipse(25, 25, 0, SIZE, (235, 125))
DISC = ellipse(50, 50, 0, SIZE)


def darker_than_skin(photo, target):
    view = photo.view(photo.size, target.region)
    red = cv2.medianBlur(view.pixels[..., 0], 5)
    _, regions = cv2.connectedComponents(np.uint8(red < 0.72 * np.percentile(red, 80)))
    at = target.point and regions[tuple(view.to_view(target.point).astype(int)[::-1])]
    return Found(Outline.from_mask(regions == at if at else regions > 0, photo.size, view.box), 1.0)


ANALYZER = plain_analyzer(outline=darker_than_skin)


def grain(seed):
    noise = np.random.default_rng(seed).standard_normal(SIZE[::-1])
    return np.exp(0.2 * cv2.GaussianBlur(noise, (0, 0), 2))[..., None]


def lesion(mask, skin_seed=1, lesion_seed=2, **colours):
    """A seed of None leaves that part featureless."""
    skin, inner = (1 if seed is None else grain(seed) for seed in (skin_seed, lesion_seed))
    return (
        (painted(mask, **colours) * np.where(mask[..., None], inner**3, skin)).clip(0, 255).astype(np.uint8)
    )


def blotched(pixels, centre, radius=18, level=0.5):
    return np.where(ellipse(radius, radius, 0, SIZE, centre)[..., None], np.uint8(pixels * level), pixels)
