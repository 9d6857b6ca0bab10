"""Later visits made from one real photo, so that what changed is known."""

import sys
from pathlib import Path

import cv2
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from drawn import grown, revisit

__all__ = ["another_visit", "grown", "with_lobe", "with_patch", "with_rim"]


def another_visit(pixels, random):
    """Any turn; up to 30% in zoom, 5% in position, half a stop in exposure and 10% in each channel.

    The skin is stretched by up to 4% in one direction and rippled by about 0.3% of the photo's width, the
    light falls off by up to 15% across the photo, and the file is a JPEG of quality 70 to 95.
    """
    height, width = pixels.shape[:2]
    grid = np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(np.float32)
    angle = random.uniform(0, 2 * np.pi)
    direction = np.float32([np.cos(angle), np.sin(angle)])
    along = ((grid - np.float32([width / 2, height / 2])) @ direction)[..., None]
    ripple = cv2.resize(random.standard_normal((3, 4, 2), np.float32), (width, height), interpolation=2)
    grid += float(random.uniform(-0.04, 0.04)) * along * direction + 0.003 * width * ripple
    stretched = cv2.remap(pixels, grid, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
    lit = (
        (stretched * (1 + random.uniform(0, 0.15) * along / width) ** (1 / 2.2)).clip(0, 255).astype(np.uint8)
    )
    gains = 2 ** random.uniform(-0.5, 0.3) * random.uniform(0.9, 1.1, 3)
    shift = random.uniform(-0.05, 0.05, 2) * (width, height)
    other = revisit(
        lit, random.uniform(0, 360), 1.3 ** random.uniform(-1, 1), shift, gains, random.integers(2**31)
    )
    jpeg = cv2.imencode(".jpg", other[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(70, 96))])[1]
    return jpeg.tobytes()


def with_patch(pixels, mask, random):
    """A soft round patch over a tenth of the lesion, anywhere in it, at 45% to 70% of its sRGB level."""
    radius = np.sqrt(0.1 * mask.sum() / np.pi)
    depth = cv2.distanceTransform(np.uint8(mask), cv2.DIST_L2, 3)
    y, x = random.choice(np.argwhere(depth >= min(radius, depth.max())))
    rows, columns = np.indices(mask.shape)
    cover = np.clip((1 - np.hypot(columns - x, rows - y) / radius) / 0.3 + 0.5, 0, 1)
    return (pixels * (1 - random.uniform(0.3, 0.55) * cover[..., None])).astype(np.uint8)


def with_rim(pixels, mask, factor):
    """The lesion widened at its rim alone: its middle stays, as the skin does."""
    return _pushed(pixels, mask, lambda angles: np.full_like(angles, factor))


def with_lobe(pixels, mask, random):
    """A sixth of the border pushed out, by up to 45% of the lesion's radius."""
    towards = random.uniform(-np.pi, np.pi)
    return _pushed(pixels, mask, lambda angles: 1 + 0.45 * np.exp(7 * (np.cos(angles - towards) - 1)))


def _pushed(pixels, mask, factor_at):
    inside = np.argwhere(mask)
    y, x = inside.mean(0)
    rows, columns = np.indices(mask.shape)
    angles, radii = np.arctan2(rows - y, columns - x), np.hypot(rows - y, columns - x)
    bins = ((angles + np.pi) / (2 * np.pi) * 90).astype(int) % 90
    reach = np.ones(90)
    np.maximum.at(reach, bins[mask], radii[mask])
    reach = np.interp(angles, (np.arange(90) + 0.5) / 90 * 2 * np.pi - np.pi, reach, period=2 * np.pi)
    factor, place = factor_at(angles), radii / reach
    source = place - (factor - 1) * np.clip((place - 0.4) / (factor - 0.7), 0, 1)
    grid = np.dstack([x + source * reach * np.cos(angles), y + source * reach * np.sin(angles)])
    cover = np.clip((factor + 0.14 - place) / 0.07, 0, 1).astype(np.float32)
    pushed = cv2.remap(pixels, grid.astype(np.float32), None, cv2.INTER_CUBIC)
    return cv2.blendLinear(pushed, pixels, cover, 1 - cover)
