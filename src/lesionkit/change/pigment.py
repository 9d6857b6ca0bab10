"""Patches of the lesion that are darker than they were, beyond what another camera and light explain."""

from dataclasses import dataclass
from typing import Annotated

import cv2
import numpy as np

from lesionkit.change.border import stretched
from lesionkit.change.laid import GREY, LIGHT_TERMS, Layer, robust_fit, usual_darkness
from lesionkit.change.transform import moved, pixel_size, zoom_of
from lesionkit.files.fields import About
from lesionkit.measure.size import centroid
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import View

SLACK = 0.02  # of the lesion's width: how far pigment may seem to move when the skin does
SMALLEST = 0.17  # of the lesion's width: what is narrower may be a globule, a scab or a bubble
# In log sRGB, so about a tenth. In 195 pairs of photos of one lesion in HAM10000's training split, the
# darkest such patch was 0.06.
LEAST_DARKENING = 0.1
MOST_CONTRAST = 2.0  # another camera darkens the whole lesion against its skin, but by less than this factor
_RIDGE = np.array([0, 1e-2, 1e-2, 1e-5, 2e-4, 2e-4, 1e-3])  # for each of `_terms`
_CHANNELS = np.array([GREY, (1, -1, 0), (0, -1, 1)], np.float32)
_DIRECTIONS = ("right", "lower right", "bottom", "lower left", "left", "upper left", "top", "upper right")


@dataclass(frozen=True)
class Patch:
    """New or darker pigment."""

    where: Annotated[str, About("The part of the lesion, as the earlier photo and the pictures show it.")]
    x: Annotated[float, About("Its centre in the later photo, from the left.", "px")]
    y: Annotated[float, About("The same, from the top.", "px")]
    radius: Annotated[float, About("Its radius in the later photo.", "px", 0)]
    share: Annotated[float, About("Its share of the lesion's area.", "", 0)]

    @property
    def ring(self) -> np.ndarray:
        """Points on a circle that goes round it without hiding its edge."""
        angles = np.linspace(0, 2 * np.pi, 32, endpoint=False)
        return np.column_stack([np.cos(angles), np.sin(angles)]) * 1.35 * self.radius + (self.x, self.y)


def darker_patches(
    canvas: View, before: Layer, after: Layer, outlines: tuple[Outline, Outline], transform: np.ndarray
) -> tuple[Patch, ...]:
    """The largest first. `outlines` are in the earlier photo's coordinates."""
    lesion = outlines[1].mask_in(canvas)
    area = np.count_nonzero(lesion)
    width_px = 2 * np.sqrt(area / np.pi)
    seen = before.seen & after.seen
    if np.count_nonzero(lesion & seen) < 200:
        return ()
    fitted = seen & (cv2.dilate(lesion.view(np.uint8), _disc(0.15 * width_px)) > 0)
    now = cv2.GaussianBlur(after.darkness, (0, 0), 1)
    expected = _expected(before, after, stretched(before.pigment, canvas, *outlines), now, fitted)
    darker = (now - cv2.dilate(expected, _disc(2 * SLACK * width_px))) * (lesion & seen)
    cores = cv2.morphologyEx(
        (darker > LEAST_DARKENING).view(np.uint8), cv2.MORPH_OPEN, _disc(SMALLEST * width_px)
    )
    _, _, stats, centres = cv2.connectedComponentsWithStats(cores)
    middle, to_later = canvas.to_view(centroid(outlines[1].points)), pixel_size(canvas) * zoom_of(transform)
    patches = []
    for size, centre in zip(stats[1:, cv2.CC_STAT_AREA], centres[1:] + 0.5, strict=True):
        x, y = moved(canvas.to_photo(centre), transform).round(1).tolist()
        radius = round(float(np.sqrt(size / np.pi) * to_later), 1)
        patches.append(
            Patch(part_of_lesion((centre - middle) / width_px), x, y, radius, round(size / area, 3))
        )
    return tuple(sorted(patches, key=lambda patch: -patch.share))


def part_of_lesion(offset: np.ndarray) -> str:
    """In words, for an offset from its centre in lesion widths."""
    if np.hypot(*offset) < 0.12:
        return "middle"
    return _DIRECTIONS[round(np.arctan2(offset[1], offset[0]) / (np.pi / 4)) % 8]


def _expected(
    before: Layer, after: Layer, grown: np.ndarray, now: np.ndarray, fitted: np.ndarray
) -> np.ndarray:
    """The earlier darkness in the later camera's tones, whether the lesion grew all through or at its rim."""
    terms, sampled = (_terms(grown), _terms(before.pigment)), np.s_[::2, ::2]
    known, wanted = terms[0][sampled][fitted[sampled]], now[sampled][fitted[sampled]]
    # Fitted to the difference, so that the ridge pulls towards the same tones.
    weights = robust_fit(known, (wanted - known[:, 3])[:, None], _RIDGE)[:, 0]
    weights[3] += 1
    first, second = usual_darkness(before, after)
    return np.maximum(terms[0] @ weights, terms[1] @ weights) * min(MOST_CONTRAST * first / second, 1)


def _terms(pigment: np.ndarray) -> np.ndarray:
    maps = cv2.transform(cv2.GaussianBlur(pigment, (0, 0), 1), _CHANNELS)
    return np.dstack([LIGHT_TERMS, maps, maps[..., 0] ** 2])


def _disc(width_px: float) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(width_px / 2) + 1,) * 2)
