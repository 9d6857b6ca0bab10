"""Pixels as data URLs. They are encoded afresh, so nothing of the source file's metadata comes along."""

import base64
import io

import numpy as np
from PIL import Image

from lesionkit.photo.geometry import Pixels


def data_url(encoded: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(encoded).decode()}"


def jpeg_url(pixels: Pixels, quality: int = 80) -> str:
    return _url(Image.fromarray(pixels), "jpeg", quality=quality)


def labels_url(labels: np.ndarray, colours: list[tuple[int, int, int]]) -> str:
    """A PNG with label i in `colours[i]`, and transparent where the label is -1."""
    image = Image.fromarray((labels + 1).astype(np.uint8))
    image.putpalette(bytes(3) + np.array(colours, np.uint8).tobytes())
    return _url(image, "png", transparency=0, compress_level=1)


def tint_url(opacity: np.ndarray, colour: tuple[int, int, int]) -> str:
    """A PNG of one colour, with each pixel's opacity from 0 to 1."""
    image = Image.new("RGB", opacity.shape[::-1], colour)
    image.putalpha(Image.fromarray((255 * opacity).astype(np.uint8)))
    return _url(image, "png", compress_level=1)


def _url(image: Image.Image, kind: str, **options: int) -> str:
    encoded = io.BytesIO()
    image.save(encoded, kind, **options)
    return data_url(encoded.getvalue(), kind)
