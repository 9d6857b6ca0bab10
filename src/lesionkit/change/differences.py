"""The differences between two visits' measurements."""

from dataclasses import dataclass

import cv2
import numpy as np

from lesionkit.change.registration import moved, similarity
from lesionkit.measure.measurements import Measurements
from lesionkit.photo.geometry import Box
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import View


@dataclass(frozen=True)
class Change:
    """Later less earlier. `area` and `diameter` are shares of the earlier size. None is unknown."""

    area: float | None
    diameter: float | None
    area_mm2: float | None
    diameter_mm: float | None
    shape: float
    asymmetry: int
    border: int
    color_shares: dict[str, float] | None
    colors_gained: list[str] | None
    colors_lost: list[str] | None

    def lines(self) -> list[str]:
        lines = []
        for name, share, amount, unit in [
            ("Area", self.area, self.area_mm2, "mm²"),
            ("Diameter", self.diameter, self.diameter_mm, "mm"),
        ]:
            if share is not None:
                lines.append(
                    f"{name}: {share:+z.0%}" + ("" if amount is None else f" ({amount:+z.2f} {unit})")
                )
        lines.append(
            f"Shape: at equal size the outlines differ by {self.shape:.0%}; "
            f"asymmetry score {self.asymmetry:+d}, border score {self.border:+d}"
        )
        if self.color_shares is not None:
            moves = [
                *(f"new {name}" for name in self.colors_gained or ()),
                *(f"no more {name}" for name in self.colors_lost or ()),
                *(
                    f"{name} {100 * by:+.0f} points"
                    for name, by in self.color_shares.items()
                    if abs(by) >= 0.05
                ),
            ]
            lines.append(f"Colour: {', '.join(moves).replace('_', ' ') or 'the same colours in like shares'}")
        return lines


def change_between(before: Measurements, after: Measurements, zoom: float | None, shape: float) -> Change:
    area = zoom and after.area_px / before.area_px / zoom**2 - 1
    diameter = zoom and after.diameter_px / before.diameter_px / zoom - 1
    shares = gained = lost = None
    if before.color_shares and after.color_shares and before.colors and after.colors:
        shares = {
            name: round(share - before.color_shares[name], 4) for name, share in after.color_shares.items()
        }
        gained = [name for name in after.colors if name not in before.colors]
        lost = [name for name in before.colors if name not in after.colors]
    return Change(
        area=area and round(area, 4),
        diameter=diameter and round(diameter, 4),
        area_mm2=_amount(area, before.area_mm2, after.area_mm2),
        diameter_mm=_amount(diameter, before.diameter_mm, after.diameter_mm),
        shape=round(shape, 4),
        asymmetry=after.asymmetry - before.asymmetry,
        border=after.border - before.border,
        color_shares=shares,
        colors_gained=gained,
        colors_lost=lost,
    )


def _amount(share: float | None, before: float | None, after: float | None) -> float | None:
    """A relative change in units. One photo's scale is enough."""
    if share is None or (start := before or (after and after / (1 + share))) is None:
        return None
    return round(start * share, 3)


def shape_change(before: Outline, after: Outline, radians: float) -> float:
    """One minus the outlines' intersection over union, with the same centre, area and direction."""
    return 1 - overlap(before, after, similarity(before, after, radians))


def overlap(before: Outline, after: Outline, transform: np.ndarray) -> float:
    """The outlines' intersection over union when the later is laid on the earlier."""
    later = Outline(moved(after.points, cv2.invertAffineTransform(transform)), before.size)
    grid = View(np.empty((256, 256, 3), np.uint8), around(before, later))
    first, second = before.mask_in(grid), later.mask_in(grid)
    return float((first & second).sum() / max((first | second).sum(), 1))


def around(*outlines: Outline) -> Box:
    """The least square that holds them."""
    points = np.vstack([outline.points for outline in outlines])
    centre, half = (points.min(0) + points.max(0)) / 2, np.ptp(points, axis=0).max() / 2
    return Box(*(centre - half), *(centre + half))
