"""What was found between two visits, and the same in words."""

import json
from dataclasses import asdict, dataclass, field, fields

import cv2
import numpy as np

from lesionkit.change.pigment import Patch
from lesionkit.photo.outline import Outline

# An unchanged lesion's width moves by less than half of this share, and its shape by less than the second,
# between two photos. Measured by benchmarks/compare.py.
MARGIN, SHAPE_MARGIN = 0.10, 0.08

COMPARE_WARNINGS = {
    "different_lesion": "The photos do not seem to show the same lesion, unless it changed greatly.",
    "different_kinds": "A dermatoscope and a plain camera show a lesion too differently. Use one kind.",
    "same_photo": "These seem to be one photo given twice, which says nothing of change.",
    "no_scale": "The skin around the lesion could not be matched, so a closer camera cannot be told from "
    "growth. Give each photo's scale.",
    "resized": "The photos differ in size but were given one scale, and the skin is too smooth to check it. "
    "Give each photo's own scale, or use the camera's own files.",
    "scales_disagree": "The surrounding skin shows another magnification than the scales say. Check them.",
    "cut_off": "A photo does not show the whole lesion, so the changes describe only the visible parts.",
    "uncertain_outline": "An outline is uncertain, and the changes may be its error. Check and correct it.",
    "unclear_border": "The border could not be followed from one photo to the other. Draw both outlines.",
}


@dataclass(frozen=True, eq=False)
class Step:
    """From one visit to a later one. None is unknown; where `grew` is, `doubt` says why.

    `area` and `diameter` are changes as shares of the earlier size, and `shape` is one minus the outlines'
    overlap at equal size. `bulge` names the side that the shape changed on most, if it did. `relative_scale`
    is the later photo's magnification over the earlier's, from `scale_source`: "scales" or "skin".
    `transform`, 2x3, takes the earlier photo's coordinates to the later's. `outlines` are those that were
    measured, each in its photo: one visit's own, and the same carried over to the other.
    """

    grew: bool | None
    doubt: str = ""
    warnings: tuple[str, ...] = ()
    same_lesion: bool | None = None
    relative_scale: float | None = None
    scale_source: str | None = None
    area: float | None = None
    diameter: float | None = None
    shape: float | None = None
    bulge: str | None = None
    patches: tuple[Patch, ...] = ()
    transform: np.ndarray | None = None
    outlines: tuple[Outline, Outline] | None = field(default=None, repr=False)

    @property
    def widening(self) -> float | None:
        return None if self.area is None or self.diameter is None else widening(self.area, self.diameter)

    @property
    def changes(self) -> dict[str, str]:
        """Each change that was found, by its code, in words that follow "The lesion"."""
        found, wider = {}, self.widening or 0
        if self.grew:
            found["grew"] = f"grew: it is {'at least ' * ('cut_off' in self.warnings)}{wider:.0%} wider"
        elif self.grew is False and wider < -MARGIN:
            found["shrank"] = f"shrank: it is {-wider:.0%} narrower"
        if self.bulge:
            found["shape"] = f"changed shape, most at its {self.bulge}"
        if len(self.patches) == 1 and self.patches[0].share > 0.6:
            found["pigment"] = "darkened nearly all over"
        elif self.patches:
            count = "a new or darker patch" if len(self.patches) == 1 else "new or darker patches"
            places = " and ".join(dict.fromkeys(patch.where for patch in self.patches))
            found["pigment"] = f"has {count} of pigment at its {places}"
        return found

    @property
    def changed(self) -> bool | None:
        return bool(self.changes) or self.grew

    def to_json(self) -> str:
        """For the store. The outlines keep only enough points to be drawn."""
        return json.dumps(
            {each.name: getattr(self, each.name) for each in fields(Step)}
            | {
                "patches": [asdict(patch) for patch in self.patches],
                "transform": None if self.transform is None else self.transform.tolist(),
                "outlines": self.outlines and [(thinned(each), each.size) for each in self.outlines],
            }
        )

    @staticmethod
    def from_json(text: str) -> Step:
        values = json.loads(text)
        values["warnings"] = tuple(values["warnings"])
        values["patches"] = tuple(Patch(**patch) for patch in values["patches"])
        values["transform"] = values["transform"] and np.array(values["transform"])
        values["outlines"] = values["outlines"] and tuple(Outline(*each) for each in values["outlines"])
        return Step(**values)


def thinned(outline: Outline) -> list[list[float]]:
    kept = cv2.approxPolyDP(outline.points.astype(np.float32), 0.004 * outline.area_px**0.5, True)
    return (kept.reshape(-1, 2).astype(float) if len(kept) >= 3 else outline.points).round(1).tolist()


def widening(area: float, diameter: float) -> float:
    """The larger of the changes in diameter and in mean width, so that growth across counts too."""
    return max(diameter, (1 + area) ** 0.5 - 1)
