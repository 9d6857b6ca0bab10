"""The differences between two visits' measurements."""

from dataclasses import dataclass

from lesionkit.change.step import Step
from lesionkit.measure.measurements import Measurements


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


def change_between(before: Measurements, after: Measurements, step: Step) -> Change:
    assert step.shape is not None
    area, diameter = step.area, step.diameter
    shares = gained = lost = None
    if before.color_shares and after.color_shares and before.colors and after.colors:
        shares = {
            name: round(share - before.color_shares[name], 4) for name, share in after.color_shares.items()
        }
        gained = [name for name in after.colors if name not in before.colors]
        lost = [name for name in before.colors if name not in after.colors]
    return Change(
        area=area,
        diameter=diameter,
        area_mm2=_amount(area, before.area_mm2, after.area_mm2),
        diameter_mm=_amount(diameter, before.diameter_mm, after.diameter_mm),
        shape=step.shape,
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
