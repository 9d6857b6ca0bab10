"""Drawn lesions whose size, symmetry and colours are known."""

import cv2
import numpy as np

from lesionkit.measure.measurements import measure, working_view
from lesionkit.photo.outline import Outline
from lesionkit.photo.read import read_photo

SKIN, BROWN = (222, 180, 155), (105, 65, 40)


def ellipse(a, b, degrees=0, size=(480, 400), centre=None):
    """The mask of an ellipse with half-axes a and b."""
    x0, y0 = centre or (size[0] / 2, size[1] / 2)
    y, x = np.ogrid[: size[1], : size[0]]
    turned = ((x + 0.5 - x0) + 1j * (y + 0.5 - y0)) * np.exp(-1j * np.radians(degrees))
    return (turned.real / a) ** 2 + (turned.imag / b) ** 2 <= 1


def painted(mask, colour=BROWN, skin=SKIN):
    return np.where(mask[..., None], np.uint8(colour), np.uint8(skin))


def relit(pixels, gains):
    """Another exposure or white balance: a gain on each channel's light."""
    levels = 255 * ((np.arange(256)[:, None] / 255) ** 2.2 * np.broadcast_to(gains, 3)) ** (1 / 2.2)
    return cv2.LUT(pixels, levels.clip(0, 255).round().astype(np.uint8)[None])


def turned(pixels, degrees, border=cv2.BORDER_REFLECT):
    """Turned about its centre, on a canvas that holds all of it."""
    height, width = pixels.shape[:2]
    side = int(np.hypot(width, height))
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    matrix[:, 2] += (side - width) / 2, (side - height) / 2
    return cv2.warpAffine(pixels, matrix, (side, side), flags=cv2.INTER_CUBIC, borderMode=border)


def measured(pixels, mask, mm_per_pixel=None, **options):
    photo = read_photo(np.ascontiguousarray(pixels))
    outline = mask if isinstance(mask, Outline) else Outline.from_mask(mask)
    view = working_view(photo, outline)
    return measure(view, outline, photo.field, mm_per_pixel, greyscale=photo.greyscale, **options)


def revisit(pixels, degrees=0, zoom=1, shift=(0, 0), gains=1, seed=0):
    """The same skin in another photo, with fresh sensor noise and compression."""
    height, width = pixels.shape[:2]
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, zoom)
    matrix[:, 2] += shift
    # Where the first photo ends, the second shows plain skin: a mirror would show the lesion twice.
    rim = np.median(np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]), axis=0).tolist()
    other = cv2.warpAffine(pixels, matrix, (width, height), flags=cv2.INTER_CUBIC, borderValue=rim)
    noisy = relit(other, gains) + np.random.default_rng(seed).standard_normal(other.shape, np.float32) * 1.5
    jpeg = cv2.imencode(".jpg", noisy.round().clip(0, 255).astype(np.uint8)[..., ::-1])[1]
    return cv2.imdecode(jpeg, cv2.IMREAD_COLOR)[..., ::-1].copy()


def grown(pixels, mask, factor):
    """The lesion enlarged about its centre, over skin that stays as it was."""
    matrix = cv2.getRotationMatrix2D(np.argwhere(mask).mean(0)[::-1].tolist(), 0, factor)
    rim = 0.04 * float(mask.sum()) ** 0.5
    cover = np.clip(2 - cv2.distanceTransform(np.uint8(~mask), cv2.DIST_L2, 3) / rim, 0, 1)
    larger, cover = (cv2.warpAffine(each, matrix, mask.shape[::-1]) for each in (pixels, cover))
    return cv2.blendLinear(larger, pixels, cover, 1 - cover)
