"""The card that every model carries inside its ONNX file."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from lesionkit.errors import InputError

FORMAT = 1
METADATA_KEY = "lesionkit.card"


@dataclass(frozen=True)
class Card:
    """What a model is, how to read its output, and what it learned from.

    A network takes RGB bytes as (batch, height, width, 3) and applies `normalisation` inside its graph.
    `trained_on` and `calibrated_on` hold public ISIC ids, and content hashes for all other images,
    since a clinic's file names may name patients.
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
    settings: dict[str, Any] = field(default_factory=dict)
    licence: str = ""
    scores: dict[str, float] = field(default_factory=dict)
    recipe: dict[str, Any] = field(default_factory=dict)
    trained_on: frozenset[str] = field(default=frozenset(), repr=False)
    calibrated_on: frozenset[str] = field(default=frozenset(), repr=False)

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
        return cls(**values)
