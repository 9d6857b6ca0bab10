"""k-means segmentation (Rajesh Kumar and Vignesh Babu): two clusters, skin and lesion."""

from collections.abc import Sequence

import cv2
import numpy as np

from lesionkit.photo.geometry import Mask, Pixels
from lesionkit.photo.steps import show
from lesionkit.segment.morphology import open_and_close, widened

# Fitted on the ISIC 2017 validation split and every 13th training image. Radii are 1 at the frame's sides.
LAB_WEIGHTS = (1.0, 1.0, 1.3)
FADE_WITH_RADIUS = 0.6
CENTRAL_RADIUS = 0.3
LEAST_CONTRAST = 3.0  # between the two clusters' centres, in CIELAB units
WIDENING = 0.1
RIVAL_SHARE = 0.15


def kmeans_lesion(pixels: Pixels, point: Sequence[float] | None = None) -> tuple[Mask, Mask]:
    """The main region of the cluster that is least like skin, and its other regions that may be lesions.

    The main one is strong and near `point`, or else near the middle. There is none if the clusters
    hardly differ.
    """
    height, width = pixels.shape[:2]
    y, x = np.meshgrid(
        *(np.linspace(-1, 1, side, dtype=np.float32) for side in (height, width)), indexing="ij"
    )
    middle = (0, 0) if point is None else (2 * point[0] / width - 1, 2 * point[1] / height - 1)
    radius2 = (x - middle[0]) ** 2 + (y - middle[1]) ** 2
    contrast = _contrast_with_skin(pixels, x, y) * np.exp(-FADE_WITH_RADIUS * radius2)
    # A lesion's blackest part would otherwise take a cluster for itself.
    ceiling = max(float(np.percentile(contrast[radius2 <= radius2.min() + 0.6**2], 97)), 3 * LEAST_CONTRAST)
    contrast = np.minimum(contrast, ceiling)
    clusters, centres = kmeans(contrast.ravel(), 2)
    darker = clusters.reshape(height, width) == 1
    show("contrast", contrast)
    show("clusters", darker)
    lesion = open_and_close(darker, 3, 5)
    count, labels = cv2.connectedComponents(lesion.astype(np.uint8))
    regions = np.asarray(labels, np.int32)
    if count == 1 or centres[1] - centres[0] < LEAST_CONTRAST:
        return np.zeros_like(lesion), np.zeros_like(lesion)
    central = contrast * np.exp(-radius2 / (2 * CENTRAL_RADIUS**2))
    chosen = np.bincount(regions[lesion], central[lesion]).argmax()
    strength = np.bincount(regions[lesion], contrast[lesion])
    rivals = strength >= RIVAL_SHARE * strength[chosen]
    # What reaches the frame is more often a shadow or a sticker than a lesion.
    rivals[np.r_[chosen, regions[0], regions[-1], regions[:, 0], regions[:, -1]]] = False
    return widened(regions == chosen, WIDENING), rivals[regions]


def kmeans(values: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Lloyd's algorithm on numbers: each one's cluster, and the clusters' centres in rising order.

    The centres start evenly spread, so the result involves no chance.
    """
    centres = np.linspace(values.min(), values.max(), 2 * k + 1)[1::2]
    for _ in range(100):
        clusters = np.searchsorted((centres[1:] + centres[:-1]) / 2, values)
        counts = np.bincount(clusters, minlength=k)
        moved = np.divide(
            np.bincount(clusters, values, k), counts, out=centres.astype(float), where=counts > 0
        )
        if np.array_equal(moved, centres):
            break
        centres = moved
    return clusters, centres


def _contrast_with_skin(pixels: Pixels, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each pixel's CIELAB distance from the skin, as lit there. Glare and a black vignette count as none."""
    lab = cv2.cvtColor(pixels / np.float32(255), cv2.COLOR_RGB2Lab)
    radius2 = x**2 + y**2
    lit = ~_vignette(lab[..., 0], radius2)
    rim = lit & (radius2 > np.median(radius2[lit]) * 0.8) if lit.any() else ~lit
    oddness = np.abs(lab - np.median(lab[rim], axis=0)).sum(axis=2) if rim.any() else radius2
    skin = rim & (oddness <= np.percentile(oddness[rim], 70))
    terms = np.dstack([np.ones_like(x), x, y, radius2])
    # Light may fall off towards the rim. A fit that brightens there has followed a large lesion.
    falloff = min(np.linalg.lstsq(terms[skin], lab[skin][:, 0])[0][3], 0)
    lab[..., 0] -= falloff * radius2
    difference = lab - terms[..., :3] @ np.linalg.lstsq(terms[skin][:, :3], lab[skin])[0]
    difference[..., 0] = np.minimum(difference[..., 0], 0)
    return np.linalg.norm(difference * LAB_WEIGHTS, axis=2) * lit


def _vignette(lightness: np.ndarray, radius2: np.ndarray) -> Mask:
    """The dark outer regions that reach a corner."""
    dark = (lightness < np.percentile(lightness, 75) / 2) & (radius2 > 0.75**2)
    _, regions = cv2.connectedComponents(dark.astype(np.uint8))
    cornered = dark & np.isin(regions, regions[[0, 0, -1, -1], [0, -1, 0, -1]])
    return cv2.dilate(cornered.astype(np.uint8), np.ones((7, 7), np.uint8)) > 0
