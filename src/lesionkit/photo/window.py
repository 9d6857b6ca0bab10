"""A box of a wanted size that stays inside the photo."""

from collections.abc import Sequence

from lesionkit.photo.geometry import Box


def window(centre: Sequence[float], width: float, height: float, field: Box) -> Box:
    """A box round `centre`, moved into `field`, and cut only where the field is too small for it."""
    width, height = min(width, field.width), min(height, field.height)
    x0 = min(max(centre[0] - width / 2, field.x0), field.x1 - width)
    y0 = min(max(centre[1] - height / 2, field.y0), field.y1 - height)
    return Box(x0, y0, x0 + width, y0 + height)
