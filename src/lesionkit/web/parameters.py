"""What a request may say besides its photos. These models both check it and document it."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, Json

from lesionkit.models.card import PhotoKind
from lesionkit.photo.scale import given_scale

MAX_OUTLINE_POINTS = 20_000

_Commas = BeforeValidator(lambda text: [part or None for part in text.split(",")])
_Point = Annotated[tuple[float, float], _Commas]
_Ring = Json[Annotated[list[tuple[float, float]], Field(min_length=3, max_length=MAX_OUTLINE_POINTS)]]
_RING = "as JSON, [[x, y], …] in the upright photo's pixels"
_ReadRuler = Annotated[bool, Field(description="Whether a ruler in the photo may give the scale.")]


class Parameters(BaseModel):
    # A misspelt scale must be an error, not a result without millimetres.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)


class MethodParameters(Parameters):
    method: str | None = Field(None, description="A name from /v1/methods. Without it, the server's own.")


class SegmentParameters(MethodParameters):
    point: _Point | None = Field(
        None, description="X,Y: a point on the lesion wanted, in the upright photo's pixels."
    )
    box: Annotated[tuple[float, float, float, float], _Commas] | None = Field(
        None, description="X0,Y0,X1,Y1: a box round the lesion wanted."
    )

    def arguments(self) -> dict[str, Any]:
        """For the `Analyzer`."""
        return {"point": self.point, "box": self.box}


class AnalyzeParameters(SegmentParameters):
    mm_per_pixel: float | None = Field(None, description="The scale, in place of the photo's own.")
    ruler: Annotated[tuple[float, float, float, float, float], _Commas] | None = Field(
        None, description="X0,Y0,X1,Y1,MM: the scale, from two points that lie MM millimetres apart."
    )
    read_ruler: _ReadRuler = True
    kind: PhotoKind | None = Field(None, description="Your word for what the photo is.")
    outline: _Ring | None = Field(None, description=f"Your own outline to measure, {_RING}.")
    structures: int | None = Field(
        None, description="1 to 5: the structures seen, to complete Stolz's score."
    )

    def arguments(self) -> dict[str, Any]:
        return super().arguments() | {
            "scale": given_scale(self.mm_per_pixel, self.ruler),
            "read_ruler": self.read_ruler,
            "kind": self.kind,
            "outline": self.outline,
            "structures": self.structures,
        }


class CompareParameters(MethodParameters):
    mm_per_pixel: Annotated[list[float | None], Field(max_length=2), _Commas] = Field(
        [None],
        description="X for both photos, or X,Y for each. Without it, rulers or the skin give the scale.",
    )
    read_ruler: _ReadRuler = True
    before_outline: _Ring | None = Field(None, description=f"Your own outline of the earlier photo, {_RING}.")
    after_outline: _Ring | None = Field(None, description="The same for the later photo.")

    def arguments(self) -> dict[str, Any]:
        """For `compare`."""
        return {
            "mm_per_pixel": (self.mm_per_pixel[0], self.mm_per_pixel[-1]),
            "read_ruler": self.read_ruler,
            "outlines": (self.before_outline, self.after_outline),
        }


class ReviewParameters(Parameters):
    image: str
    seen: str | None = None
    to: str | None = None
    outline: _Ring | None = None
    point: _Point | None = None
