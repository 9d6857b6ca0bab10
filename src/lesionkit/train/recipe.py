"""A recipe: one TOML file that says how a model is trained."""

import tomllib
import typing
from dataclasses import MISSING, dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, TypeVar

from lesionkit.errors import InputError

RECIPES = Path(__file__).with_name("recipes")

T = TypeVar("T")


@dataclass(frozen=True)
class Recipe:
    """The training page of the docs defines each field. `settings` belongs to the task."""

    name: str
    task: str
    size: tuple[int, int]
    network: str = ""
    backbone: str = "mobilenetv3_large_100.ra_in1k"
    pretrained: bool = True
    width: int = 48
    halvings: int = 3
    stride: Literal[1, 2, 4] = 1
    fixed_depthwise: bool = False
    steps: int = 1000
    batch_size: int = 16
    subdivisions: int = 1
    learning_rate: float = 0.001
    restart_epochs: float = 0.0
    patience: int = 0
    backbone_rate: float = 1.0
    weight_decay: float = 0.02
    optimizer: Literal["adamw", "sgd"] = "adamw"
    bfloat16: bool = True
    hold_out: float = 0.1
    drop_duplicates: bool = True
    validate_every: int = 500
    seed: int = 0
    licence: str = ""
    augment: dict[str, float] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in ("width", "steps", "batch_size", "subdivisions", "learning_rate", "validate_every"):
            if not getattr(self, name) > 0:
                raise InputError(f"The recipe's {name} must be above zero.")
        for name in ("restart_epochs", "patience", "backbone_rate", "weight_decay", "seed"):
            if not getattr(self, name) >= 0:
                raise InputError(f"The recipe's {name} cannot be negative.")
        if any(side < 32 or side % 32 for side in self.size):
            raise InputError("The recipe's size must be a width and a height, each a multiple of 32.")
        if not 0 <= self.hold_out < 1:
            raise InputError("The recipe's hold_out must be a share from 0 to below 1.")
        if not all(0 <= chance <= 1 for chance in self.augment.values()):
            raise InputError("Each entry of the recipe's [augment] must be a chance from 0 to 1.")
        if Path(self.name).name != self.name or not self.name.strip("."):
            raise InputError("The recipe's name becomes the model's file name, so it cannot be a path.")


def read_recipe(source: str | Path) -> Recipe:
    """A recipe from its file, or a bundled one by name."""
    path = Path(source) if Path(source).is_file() else RECIPES / f"{source}.toml"
    if not path.is_file():
        names = ", ".join(sorted(file.stem for file in RECIPES.glob("*.toml")))
        raise InputError(f"There is no recipe file {source}. The bundled recipes are: {names}.")
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text, as TOML must be. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error
    return checked(Recipe, values, "The recipe")


def checked(kind: type[T], values: dict[str, Any], where: str, **given: Any) -> T:
    """A dataclass from a TOML table, refusing unknown, missing and mistyped keys by name."""
    known = {entry.name: entry for entry in fields(kind) if entry.init and entry.name not in given}  # type: ignore[arg-type]
    if unknown := sorted(values.keys() - known.keys()):
        raise InputError(f"{where} has no setting {unknown[0]!r}. It takes: {', '.join(known) or 'none'}.")
    for name, entry in known.items():
        if name not in values and entry.default is MISSING and entry.default_factory is MISSING:
            raise InputError(f"{where} needs a value for {name}.")
    hints = typing.get_type_hints(kind)
    for name, value in values.items():
        if not _fits(value, hints[name]):
            wanted = getattr(hints[name], "__name__", "") if isinstance(hints[name], type) else hints[name]
            raise InputError(f"{where} has {name} = {value!r}, but needs {wanted}.".replace("typing.", ""))
    return kind(**given, **{key: tuple(v) if isinstance(v, list) else v for key, v in values.items()})


def choose(table: dict[str, T], name: str, what: str) -> T:
    """The entry of a table that a recipe names."""
    if name not in table:
        raise InputError(f"The recipe names an unknown {what}, {name!r}. Choose from: {', '.join(table)}.")
    return table[name]


def _fits(value: Any, hint: Any) -> bool:
    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if origin is Literal:
        return value in parts
    if origin is dict:
        return isinstance(value, dict) and all(_fits(item, parts[1]) for item in value.values())
    if origin is tuple:
        sized = isinstance(value, list | tuple) and (parts[-1] is ... or len(value) == len(parts))
        return sized and all(_fits(item, parts[0]) for item in value)
    return hint is Any or type(value) is hint or (hint is float and type(value) is int)
