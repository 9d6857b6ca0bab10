"""The card that every model carries inside its ONNX file."""

import json
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from lesionkit.errors import InputError

FORMAT = 2
METADATA_KEY = "lesionkit.card"

PhotoKind = Literal["dermoscopic", "camera"]

_OF_A_KIND = ("priors", "calibration", "operating_point", "population")


@dataclass(frozen=True)
class Card:
    """What a model is, how to read its output, and what it learned from.

    A network takes RGB bytes as (batch, height, width, 3) and applies `normalisation` inside its graph.
    `trained_on` and `calibrated_on` hold public ISIC ids, and content hashes for all other images,
    since a clinic's file names may name patients.

    A diagnosis model's `priors`, `calibration`, `operating_point` and `population` are those for dermoscopy.
    `camera` has the same four, if it serves camera photos too.
    """

    name: str
    task: str
    input_size: tuple[int, int]
    normalisation: dict[str, list[float]] = field(default_factory=dict)
    classes: tuple[str, ...] = ()
    priors: tuple[float, ...] = ()
    calibration: dict[str, Any] = field(default_factory=dict)
    operating_point: dict[str, Any] = field(default_factory=dict)
    population: str = ""
    camera: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    licence: str = ""
    scores: dict[str, float] = field(default_factory=dict)
    recipe: dict[str, Any] = field(default_factory=dict)
    trained_on: frozenset[str] = field(default=frozenset(), repr=False)
    calibrated_on: frozenset[str] = field(default=frozenset(), repr=False)

    def for_kind(self, kind: PhotoKind | None) -> Card | None:
        """The card as it holds for that kind of photo, or None if the model does not serve it."""
        if kind != "camera":
            return self
        if not self.camera:
            return None
        return replace(replace(self, **self.camera), priors=tuple(self.camera["priors"]))

    def with_kind(self, kind: PhotoKind | None, fitted: Card) -> Card:
        """The card with what `fitted` says of calibration and operating point, for that kind of photo."""
        own = {name: getattr(fitted, name) for name in _OF_A_KIND}
        return replace(self, camera=own) if kind == "camera" else replace(self, **own)

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)}, default=sorted)

    @classmethod
    def from_json(cls, text: str) -> Card:
        values = json.loads(text)
        if (version := values.pop("format")) > FORMAT:
            raise InputError(f"The model's card has format {version}: it needs a newer lesionkit.")
        for name in ("input_size", "classes", "priors"):
            values[name] = tuple(values[name])
        for name in ("trained_on", "calibrated_on"):
            values[name] = frozenset(values[name])
        if version == 1:
            values["operating_point"] = _with_sources(values["operating_point"])
        return cls(**values)


def _with_sources(point: dict[str, Any]) -> dict[str, Any]:
    """Version 1 has two named rows where `measured` has one for each source."""
    names = {"familiar": "Its own calibration cases, which flatter it", "other_clinics": "Other clinics"}
    rows = [{"source": source, **point[name]} for name, source in names.items() if name in point]
    return point | {"measured": rows} if rows else point
