"""Find the picture inside flat bars and transparent margins."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lesionkit.photo.geometry import Box

# Levels are out of 255, and leave room for what JPEG does to a flat bar.
_FLAT = 10  # the most that a bar's pixel differs from its colour
_BLACK = 20  # a line no brighter than this shows nothing, whether it is a bar or a vignette
_STEP_SHARE = 0.8  # of a bar's length must end in a step; skin that is merely smooth has none
_RINGING_PX = 16  # JPEG disturbs a bar as far as one block from its end
_BLEND_PX = 3  # and blends colours across it
_SEARCH_SIDE_PX = 1024
_SMALLEST_SHARE = 0.1  # of the width or height; anything less is a spot on a flat ground


def find_field(image: Image.Image) -> Box:
    """The part of `image` that is left when bars of any colour are taken off its sides."""
    opaque = image.getbbox() if image.mode == "RGBa" else None
    x0, y0, x1, y1 = field = opaque or (0, 0, *image.size)
    edges = ((x0, y0, x1, y0 + 1), (x0, y1 - 1, x1, y1), (x0, y0, x0 + 1, y1), (x1 - 1, y0, x1, y1))
    if not any(_starts_bar(_rgb(image.crop(edge)).reshape(-1, 3)) for edge in edges):
        return Box(*field)
    factor = -(-max(image.size) // _SEARCH_SIDE_PX)
    left, top, right, bottom = _inside_bars(_rgb(image.reduce(factor, field)))
    return Box(x0 + left * factor, y0 + top * factor, x0 + right * factor, y0 + bottom * factor).clipped(
        Box(*field)
    )


def _rgb(image: Image.Image) -> NDArray[np.int16]:
    return np.asarray((image.convert("RGBA") if image.mode == "RGBa" else image).convert("RGB"), np.int16)


def _starts_bar(line: NDArray[np.int16]) -> bool:
    return bool(line.max() <= _BLACK or np.ptp(line, axis=0).max() <= _FLAT)


def _inside_bars(pixels: NDArray[np.int16]) -> tuple[int, int, int, int]:
    height, width = pixels.shape[:2]
    x0, y0, x1, y1 = 0, 0, width, height
    for _ in range(2):  # bars may lie inside bars of another colour
        rows = pixels[y0:y1, x0:x1]
        columns = rows.swapaxes(0, 1)
        left, top, right, bottom = (_bar_depth(lines) for lines in (columns, rows, columns[::-1], rows[::-1]))
        rest = (x1 - x0 - left - right) / width, (y1 - y0 - top - bottom) / height
        if not (left or top or right or bottom) or min(rest) < _SMALLEST_SHARE:
            break
        x0, y0, x1, y1 = x0 + left, y0 + top, x1 - right, y1 - bottom
    return x0, y0, x1, y1


def _bar_depth(lines: NDArray[np.int16]) -> int:
    """How many of the first lines are a bar."""
    if not _starts_bar(lines[0]):
        return 0
    black = lines[0].max() <= _BLACK
    colour = np.zeros(3, np.int16) if black else np.median(lines[0], axis=0).astype(np.int16)
    difference = np.abs(lines - colour)
    distance = np.maximum(np.maximum(difference[..., 0], difference[..., 1]), difference[..., 2])
    differs = distance > (_BLACK if black else _FLAT)
    flat = int(differs.any(axis=1).argmax())
    if not flat:
        return 0
    # A frame on all four sides ends in a step only along the picture. A ground that could be skin must
    # do so from side to side, or a drawn lesion on flat skin would be taken for the picture.
    red, green, blue = colour
    could_be_skin = red >= green and red > blue + _FLAT and blue > 0.2 * red
    along = slice(None) if could_be_skin else differs.any(axis=0)
    near = distance[flat : flat + _RINGING_PX + 2, along]
    level = np.quantile(near, 1 - _STEP_SHARE, axis=1)
    if level[-1] <= (_BLACK if black else _FLAT):
        return flat if black else 0
    first, full = int((level > level[-1] / 4).argmax()), int((level > level[-1] * 0.8).argmax())
    if full - first > _BLEND_PX:
        return flat if black else 0
    # A disc on a flat ground widens line by line; a picture has its full length at once.
    if not black and first and np.mean(near[:first] > level[-1] / 2) > 0.1:
        return 0
    return flat + full
