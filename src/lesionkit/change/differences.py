"""The differences between two visits' measurements."""

from dataclasses import dataclass
from typing import Annotated

from lesionkit.change.step import Step
from lesionkit.files.fields import About
from lesionkit.measure.measurements import Measurements


@dataclass(frozen=True)
class Change:
    """The later photo's measurements less the earlier's."""

    area: Annotated[float | None, About("As a share of the earlier area. Null without a relative scale.")]
    diameter: Annotated[float | None, About("As a share of the earlier diameter.")]
    area_mm2: Annotated[float | None, About("`area`, if either photo has a scale.", "mm²")]
    diameter_mm: Annotated[float | None, About("`diameter`, if either photo has a scale.", "mm")]
    shape: Annotated[float, About("One minus the outlines' overlap at equal size.", "", 0, 1)]
    asymmetry: Annotated[int, About("In the count of asymmetric axes.", "", -2, 2)]
    border: Annotated[int, About("In the count of abrupt eighths.", "", -8, 8)]
    color_shares: Annotated[dict[str, float] | None, About("In each colour's share. Null in greyscale.")]
    colors_gained: Annotated[list[str] | None, About("The colours that only the later photo has.")]
    colors_lost: Annotated[list[str] | None, About("The colours that only the earlier photo has.")]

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
