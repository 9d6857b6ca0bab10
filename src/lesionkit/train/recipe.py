"""A recipe: one TOML file that says how a model is trained."""

import math
import re
import tomllib
import typing
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, TypeVar

from lesionkit.errors import InputError
from lesionkit.models.model import WEIGHTS, Model

RECIPES = Path(__file__).with_name("recipes")

_ARCHITECTURE = (
    "network",
    "backbone",
    "width",
    "halvings",
    "stride",
    "fixed_depthwise",
    "blocks",
    "frozen_blocks",
    "patch_dropout",
    "drop_path",
)
_INHERITED = (*_ARCHITECTURE, "task", "size", "quantise", "augment", "settings")
_SCHEDULE = (
    "steps",
    "batch_size",
    "learning_rate",
    "backbone_rate",
    "layer_decay",
    "weight_decay",
    "validate_every",
    "seed",
)
_LARGEST_SIDE = 2048
_WORDS = {int: "a whole number", float: "a number", str: "text in quotes", bool: "true or false"}

T = TypeVar("T")


@dataclass(frozen=True)
class Recipe:
    """The training page of the docs defines each field. `settings` belongs to the task."""

    name: str
    task: str
    size: tuple[int, int]
    start_from: str = ""
    teacher: str = ""
    network: str = ""
    backbone: str = "mobilenetv3_large_100.ra_in1k"
    pretrained: bool = True
    width: int = 48
    halvings: int = 3
    stride: Literal[1, 2, 4] = 1
    fixed_depthwise: bool = False
    blocks: int = 0
    frozen_blocks: int = 0
    patch_dropout: float = 0.0
    drop_path: float = 0.0
    quantise: bool = False
    steps: int = 1000
    batch_size: int = 16
    subdivisions: int = 1
    learning_rate: float = 0.001
    restart_epochs: float = 0.0
    patience: int = 0
    backbone_rate: float = 1.0
    layer_decay: float = 1.0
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
    members: dict[str, dict[str, Any]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in (
            "width",
            "steps",
            "batch_size",
            "subdivisions",
            "learning_rate",
            "layer_decay",
            "validate_every",
        ):
            if not getattr(self, name) > 0:
                raise InputError(f"The recipe's {name} must be above zero.")
        for name in (
            "restart_epochs",
            "patience",
            "backbone_rate",
            "weight_decay",
            "seed",
            "blocks",
            "frozen_blocks",
        ):
            if not getattr(self, name) >= 0:
                raise InputError(f"The recipe's {name} cannot be negative.")
        step = 32 if self.task in ("outline", "suitability", "detection", "svm") else 1
        if any(not 32 <= side <= _LARGEST_SIDE or side % step for side in self.size):
            raise InputError(
                f"The recipe's size is a width and a height from 32 to {_LARGEST_SIDE}. "
                "Except for a diagnosis model, each is a multiple of 32."
            )
        if self.task == "diagnosis" and self.size[0] != self.size[1]:
            raise InputError("A diagnosis model sees a square crop, so its width and height must be equal.")
        if self.width < 2:
            raise InputError("The recipe's width must be 2 or more.")
        if not 0 < self.halvings <= math.log2(32 / self.stride):
            raise InputError("The recipe's stride, doubled for each of its halvings, must be from 2 to 32.")
        if self.batch_size % self.subdivisions:
            raise InputError("The recipe's subdivisions must divide its batch_size.")
        for name in ("hold_out", "patch_dropout", "drop_path"):
            if not 0 <= getattr(self, name) < 1:
                raise InputError(f"The recipe's {name} must be a share from 0 to below 1.")
        if not all(0 <= chance <= 1 for chance in self.augment.values()):
            raise InputError("Each entry of the recipe's [augment] must be a chance from 0 to 1.")
        if not re.fullmatch(r'[^\x00-\x1f/\\:*?"<>|]{1,100}', self.name) or self.name.startswith("."):
            raise InputError(
                f"The recipe's name {self.name!r} becomes the model's file name, so it cannot be a path, "
                'be empty or very long, or hold any of : * ? " < > |'
            )
        if self.members and self.task not in ("outline", "diagnosis"):
            raise InputError("Only outline and diagnosis recipes can have members.")

    def parts(self) -> list[Recipe]:
        """A recipe for each network to train: those of an ensemble's members, or this one."""
        for name, own in self.members.items():
            if shared := sorted(own.keys() - {*_ARCHITECTURE, *_SCHEDULE}):
                raise InputError(
                    f"The recipe's member {name!r} cannot set {shared[0]!r}. "
                    f"It takes: {', '.join(_ARCHITECTURE + _SCHEDULE)}."
                )
        common: dict[str, Any] = asdict(self) | {"members": {}}
        return [make_recipe(common | own | {"name": name}) for name, own in self.members.items()] or [self]


def read_recipe(source: str | Path, changes: Sequence[str] = ()) -> Recipe:
    """A recipe from its file, or a bundled one by name. `changes` read `steps=200` or `augment.hair=0`."""
    return make_recipe(read_values(source, changes))


def read_values(source: str | Path, changes: Sequence[str] = ()) -> dict[str, Any]:
    """A recipe's tables, unchecked, with what it inherits from the model that it starts from."""
    path = Path(source) if Path(source).is_file() else RECIPES / f"{source}.toml"
    if not path.is_file():
        names = ", ".join(sorted(file.stem for file in RECIPES.glob("*.toml")))
        raise InputError(f"There is no recipe file {source}. The bundled recipes are: {names}.")
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text, as TOML must be. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error
    for change in changes:
        key, equals, text = (part.strip() for part in change.partition("="))
        if not equals:
            raise InputError(f"A change to the recipe reads KEY=VALUE, not {change!r}.")
        try:
            value = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            value = text  # A shell takes the quotes off a word.
        values = with_value(values, key, value)
    if not (isinstance(start := values.get("start_from"), str) and start):
        return values
    made_with = _model_named(start, "start_from").card.recipe
    inherited = {name: made_with[name] for name in _INHERITED if name in made_with}
    # The population describes the other model's data, and would be false on the new card.
    inherited.get("settings", {}).pop("population", None)
    inherited["members"] = {
        name: {key: own[key] for key in _ARCHITECTURE if key in own}
        for name, own in made_with.get("members", {}).items()
    }
    return _merged(inherited, values)


def _merged(old: Any, new: Any) -> Any:
    """`new`, with the entries of `old` that its tables lack."""
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return new


def with_value(values: Mapping[str, Any], key: str, value: Any) -> dict[str, Any]:
    """A copy with one value set, for the members too. A key such as `augment.hair` reaches into a table."""
    table, dot, name = key.partition(".")
    if dot and isinstance(inner := values.get(table, {}), dict):
        return {**values, table: with_value(inner, name, value)}
    changed = {**values, key: value}
    if _fits(changed.get("members"), dict[str, dict[str, Any]]):
        changed["members"] = {
            name: {k: v for k, v in own.items() if k != key} for name, own in changed["members"].items()
        }
    return changed


def make_recipe(values: Mapping[str, Any]) -> Recipe:
    return checked(Recipe, values, "The recipe")


def starting_model(recipe: Recipe) -> Model | None:
    """The model that the recipe fine-tunes."""
    if not recipe.start_from:
        return None
    model = _model_named(recipe.start_from, "start_from")
    if recipe.task not in ("outline", "diagnosis"):
        raise InputError("Only outline and diagnosis models can be fine-tuned.")
    if model.card.task != recipe.task:
        raise InputError(f"{recipe.start_from} is a model for {model.card.task}, not for {recipe.task}.")
    return model


def teaching_model(recipe: Recipe) -> Model | None:
    """The model whose outlines the recipe learns from, besides the masks."""
    if not recipe.teacher:
        return None
    model = _model_named(recipe.teacher, "teacher")
    if not model.card.task == recipe.task == "outline":
        raise InputError("Only an outline model can have a teacher, or be one.")
    return model


def _model_named(name: str, role: str) -> Model:
    names = sorted(file.stem for file in WEIGHTS.glob("*.onnx"))
    if name not in names and not Path(name).is_file():
        raise InputError(f"{role} must be a model file or one of {', '.join(names)}, not {name!r}.")
    return Model(WEIGHTS / f"{name}.onnx" if name in names else name)


def checked[T](kind: type[T], values: Mapping[str, Any], where: str, **given: Any) -> T:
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
            raise InputError(f"{where} has {name} = {value!r}, but needs {_in_words(hints[name])}.")
    return kind(**given, **{key: tuple(v) if isinstance(v, list) else v for key, v in values.items()})


def choose[T](table: dict[str, T], name: str, what: str) -> T:
    """The entry of a table that a recipe names."""
    if name not in table:
        raise InputError(f"The recipe names an unknown {what}, {name!r}. Choose from: {', '.join(table)}.")
    return table[name]


def _fits(value: Any, hint: Any) -> bool:
    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if origin is Literal:
        return type(value) is type(parts[0]) and value in parts
    if origin is dict:
        return isinstance(value, dict) and all(_fits(item, parts[1]) for item in value.values())
    if origin is tuple:
        sized = isinstance(value, list | tuple) and (parts[-1] is ... or len(value) == len(parts))
        return sized and all(_fits(item, parts[0]) for item in value)
    if hint is float:
        return type(value) is int or (type(value) is float and math.isfinite(value))
    return hint is Any or type(value) is hint


def _in_words(hint: Any) -> str:
    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if origin is Literal:
        return " or ".join(map(repr, parts))
    if origin is dict:
        return "a table" if parts[1] is Any else f"a table, each entry {_in_words(parts[1])}"
    if origin is tuple:
        return f"a list{'' if parts[-1] is ... else f' of {len(parts)}'}, each {_in_words(parts[0])}"
    return _WORDS[hint]
