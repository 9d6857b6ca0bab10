"""Find the picture inside flat bars and transparent margins."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lesionkit.photo.geometry import Box

# Levels are out of 255, and leave room for what JPEG does to a flat bar.
_FLAT = 10  # the most that a bar's pixel differs from its colour
_BLACK = 20  # a line no brighter than this shows nothing, whether it is a bar or a vignette
_STEP_SHARE = 0.6  # of a bar's length must end in a step; skin that is merely smooth has none
_RINGING_PX = 16  # JPEG disturbs a bar as far as one block from its end
_BLEND_PX = 3  # and blends colours across it
_FRAMED_SHARE = 0.4  # of a side is the least that a picture in a frame spans
_SEARCH_SIDE_PX = 1024
_SMALLEST_SHARE = 0.1  # of the width or height; anything less is a spot on a flat ground


def find_field(image: Image.Image) -> Box:
    """The part of `image` that is left when bars of any colour are taken off its sides."""
    opaque = image.getbbox() if image.mode == "RGBa" else None
    x0, y0, x1, y1 = field = opaque or (0, 0, *image.size)
    edges = ((x0, y0, x1, y0 + 1), (x0, y1 - 1, x1, y1), (x0, y0, x0 + 1, y1), (x1 - 1, y0, x1, y1))
    if not any(_starts_bar(_rgb(image.crop(edge)).getextrema()) for edge in edges):
        return Box(*field)
    factor = -(-max(image.size) // _SEARCH_SIDE_PX)
    left, top, right, bottom = _inside_bars(np.asarray(_rgb(image.reduce(factor, field)), np.int16))
    return Box(x0 + left * factor, y0 + top * factor, x0 + right * factor, y0 + bottom * factor).clipped(
        Box(*field)
    )


def _rgb(image: Image.Image) -> Image.Image:
    return (image.convert("RGBA") if image.mode == "RGBa" else image).convert("RGB")


def _starts_bar(extrema: Any) -> bool:
    """From the least and the most of each channel along a picture's outer line."""
    lows, highs = zip(*extrema, strict=True)
    return bool(max(highs) <= _BLACK or max(np.subtract(highs, lows)) <= _FLAT)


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
    if not _starts_bar(zip(lines[0].min(axis=0), lines[0].max(axis=0), strict=True)):
        return 0
    black = lines[0].max() <= _BLACK
    colour = np.zeros(3, np.int16) if black else np.median(lines[0], axis=0).astype(np.int16)
    difference = np.abs(lines - colour)
    distance = np.maximum(np.maximum(difference[..., 0], difference[..., 1]), difference[..., 2])
    tolerance = _BLACK if black else _FLAT
    differs = distance > tolerance
    flat = int(differs.any(axis=1).argmax())
    if not flat:
        return 0
    # A frame on all four sides ends in a step only along the picture. A ground that could be skin must
    # do so from side to side, or a drawn lesion on flat skin would be taken for the picture.
    red, green, blue = colour
    could_be_skin = red >= green and red > blue + _FLAT and blue > 0.2 * red
    along = differs.any(axis=0)
    if could_be_skin or along.mean() < _FRAMED_SHARE:
        along[:] = True
    step = _step(distance[flat - 1 : flat + _RINGING_PX + _BLEND_PX, along], tolerance)
    if step is None:
        return flat if black else 0
    return flat - 1 + step


def _step(distance: NDArray[np.int16], tolerance: int) -> int | None:
    """The first line past an abrupt change from the bar's colour, if there is one."""
    level = np.quantile(distance, 1 - _STEP_SHARE, axis=1)
    if len(level) <= _BLEND_PX:
        return None
    rises = level[_BLEND_PX:] - level[:-_BLEND_PX]
    rise = rises.max()
    last_flat = int((rises >= 0.8 * rise).argmax())
    # A disc on a flat ground widens line by line, and a shadow deepens; a picture begins at once.
    if rise <= tolerance or np.mean(distance[last_flat] > rise) > 0.15 or level[last_flat] > rise / 2:
        return None
    return last_flat + int((level[last_flat:] >= level[last_flat] + 0.8 * rise).argmax())
