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
