"""The stages that can be switched on or off round any outline network: those of Ashraf et al. 2022."""

from dataclasses import dataclass

from lesionkit.clean.black_hat import inpaint_hair
from lesionkit.clean.surround import darken_surround
from lesionkit.models.model import Model
from lesionkit.photo.geometry import Pixels
from lesionkit.segment.crf import Crf
from lesionkit.segment.network import LesionMap, lesion_map, steady_map


@dataclass(frozen=True)
class Stages:
    """Left at None, hair is removed if it was in training, and flips are added where two passes disagree."""

    model: Model
    hair_removal: bool | None = None
    tta: bool | None = None

    def cleaned(self, pixels: Pixels) -> Pixels:
        as_trained = self.model.card.recipe.get("settings", {}).get("hair_removal")
        pixels = darken_surround(pixels)
        return (
            inpaint_hair(pixels)
            if (as_trained if self.hair_removal is None else self.hair_removal)
            else pixels
        )

    def mapped(self, pixels: Pixels) -> LesionMap:
        if self.tta is None:
            return steady_map(self.cleaned(pixels), self.model.run)
        return lesion_map(self.cleaned(pixels), self.model.run, 4 if self.tta else 1)

    def refined(self, pixels: Pixels, values: LesionMap) -> LesionMap:
        """After the CRF. The map is scaled to its peak, or a faint lesion would be voted away."""
        return Crf(self.cleaned(pixels)).refine(values / values.max(), **self.model.card.settings["crf"])
