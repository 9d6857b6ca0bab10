"""A recipe: one TOML file that says how a model is trained."""

import math
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, Literal, get_type_hints

from pydantic import (
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    create_model,
)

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
_STRICT = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False, protected_namespaces=())

Side = Annotated[int, Field(ge=32, le=2048)]
Share = Annotated[float, Field(ge=0, lt=1)]
Chance = Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True)
class Recipe:
    """docs/recipes.md is written from the fields' docstrings, and from those of each task's settings."""

    name: str
    """The model's name, and its file's."""
    task: str
    """`outline`, `diagnosis`, `suitability`, `detection` or `svm`."""
    size: tuple[Side, Side]
    """The input's width and height, up to 2,048: equal for `diagnosis`, and otherwise multiples of 32. An
    outline network later follows each photo's shape at this area."""
    start_from: str = ""
    """An outline or diagnosis model to fine-tune: a bundled one's name, or a path. The recipe inherits its
    task, size, network, `quantise`, `[augment]` and `[settings]`, but not its `population`."""
    teacher: str = ""
    """A model of the same task to learn from, besides the labels."""
    network: str = ""
    """For `outline`: `pyramid`, `unet`, `resunet`, `resunet++`, or `patches` on a vision transformer. For
    `diagnosis`: `attentive`, which alone gives an embedding and a map of evidence; `transformer` on a vision
    transformer; or `pooled` on any other backbone."""
    backbone: str = "mobilenetv3_large_100.ra_in1k"
    """A model of timm. The U-Nets have none."""
    pretrained: bool = True
    """Whether the backbone starts from its published weights, which are downloaded on first use."""
    width: Annotated[int, Field(ge=2)] = 48
    """The channels of the pyramid, of the detector's head, or of a U-Net's first level."""
    halvings: PositiveInt = 3
    """How often a U-Net halves the picture and doubles the channels."""
    stride: Literal[1, 2, 4] = 1
    """1, 2 or 4: that of a U-Net's first convolution. `stride` × 2^`halvings` is at most 32."""
    fixed_depthwise: bool = False
    """Freezes depthwise filters, which speeds up a MobileNet in bfloat16 on a CPU."""
    blocks: NonNegativeInt = 0
    """A transformer keeps only its first so many blocks. 0 keeps all."""
    frozen_blocks: NonNegativeInt = 0
    """The backbone does not learn up to the end of so many blocks, which makes a step cheaper."""
    patch_dropout: Share = 0.0
    """The share of a transformer's patches that each example of a diagnosis leaves out."""
    drop_path: Share = 0.0
    """Stochastic depth: the chance of skipping the backbone's last block, and less for earlier ones."""
    quantise: bool = False
    """Exports the backbone's linear layers as int8. The card's figures are those of the exported model."""
    steps: PositiveInt = 1000
    """The most steps. Examples are drawn at random, with replacement."""
    batch_size: PositiveInt = 16
    """Examples a step, over all processes."""
    subdivisions: PositiveInt = 1
    """Parts in which a batch is run, to save memory. Each needs two examples or more."""
    learning_rate: PositiveFloat = 0.001
    """The peak. It warms up for 3% of the first cycle, then falls as a cosine."""
    restart_epochs: NonNegativeFloat = 0.0
    """The first cycle's length. Each later one is 1.5 times as long and peaks 10% lower. 0 is one cycle."""
    patience: NonNegativeInt = 0
    """Stops after this many validations in a row without a new best. 0 never stops early."""
    backbone_rate: NonNegativeFloat = 1.0
    """The backbone's share of the learning rate."""
    layer_decay: PositiveFloat = 1.0
    """Each block of the backbone learns at this multiple of the next one's rate."""
    weight_decay: NonNegativeFloat = 0.02
    """Not applied to biases and normalisation."""
    optimizer: Literal["adamw", "sgd"] = "adamw"
    """Or `sgd`, with momentum 0.9. The gradient's norm is clipped at 5."""
    bfloat16: bool = True
    """Mixed precision, where the hardware has it."""
    hold_out: Share = 0.1
    """The share of patients that validate, besides the validation splits. In a small set it grows, up to a
    half, until it holds five photos and, for a diagnosis, a melanoma and a benign lesion."""
    drop_duplicates: bool = True
    """`false` skips the search for altered copies. The same bytes or ISIC id still count once."""
    validate_every: PositiveInt = 500
    """Steps between validations. The last step validates too."""
    seed: NonNegativeInt = 0
    """For the first weights, the examples and the held-out share."""
    licence: str = ""
    """The licence on the card; by default, the data sets'."""
    augment: dict[str, Chance] = field(default_factory=dict)
    """A table: each augmentation's chance, from 0 to 1."""
    settings: dict[str, Any] = field(default_factory=dict)
    """A table of the task's settings."""
    members: dict[str, dict[str, Any]] = field(default_factory=dict)
    """A table for each network of an outline or diagnosis ensemble. Each may set its own `network` to
    `drop_path`, steps, batch size, rates, decays, `validate_every` and `seed`."""

    def __post_init__(self) -> None:
        if self.task in ("outline", "suitability", "detection", "svm") and any(s % 32 for s in self.size):
            raise InputError(
                "Except for a diagnosis model, each side of the recipe's size is a multiple of 32."
            )
        if self.task == "diagnosis" and self.size[0] != self.size[1]:
            raise InputError("A diagnosis model sees a square crop, so its width and height must be equal.")
        if self.halvings > math.log2(32 / self.stride):
            raise InputError("The recipe's stride, doubled for each of its halvings, must be from 2 to 32.")
        if self.batch_size % self.subdivisions:
            raise InputError("The recipe's subdivisions must divide its batch_size.")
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
    if isinstance(members := changed.get("members"), dict):
        changed["members"] = {
            name: {k: v for k, v in own.items() if k != key} if isinstance(own, dict) else own
            for name, own in members.items()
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
    """The model whose answers the recipe learns from, besides the labels."""
    if not recipe.teacher:
        return None
    model = _model_named(recipe.teacher, "teacher")
    if recipe.task not in ("outline", "diagnosis") or model.card.task != recipe.task:
        raise InputError("A teacher is an outline or a diagnosis model, of the recipe's own task.")
    return model


def _model_named(name: str, role: str) -> Model:
    names = sorted(file.stem for file in WEIGHTS.glob("*.onnx"))
    if name not in names and not Path(name).is_file():
        raise InputError(f"{role} must be a model file or one of {', '.join(names)}, not {name!r}.")
    return Model(WEIGHTS / f"{name}.onnx" if name in names else name)


def checked[T](kind: type[T], values: Mapping[str, Any], where: str, **given: Any) -> T:
    """A dataclass from a TOML table, refusing unknown, missing and mistyped keys by name."""
    hints = get_type_hints(kind, include_extras=True)
    known: dict[str, Any] = {
        entry.name: (hints[entry.name], entry)
        for entry in fields(kind)  # type: ignore[arg-type]
        if entry.init and entry.name not in given
    }
    model = create_model(kind.__name__, __config__=_STRICT, **known)
    try:
        table = model.model_validate(
            {key: tuple(v) if isinstance(v, list) else v for key, v in values.items()}
        )
    except ValidationError as error:
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        name = ".".join(map(str, fault["loc"]))
        words = {
            "extra_forbidden": f"has no setting {name!r}. It takes: {', '.join(known) or 'none'}",
            "missing": f"needs a value for {name}",
        }.get(fault["type"], f"has {name} = {fault['input']!r}. {fault['msg']}")
        raise InputError(
            f"{where} {words.replace('tuple', 'list').replace('dictionary', 'table')}."
        ) from error
    return kind(**given, **dict(table))


def choose[T](table: dict[str, T], name: str, what: str) -> T:
    """The entry of a table that a recipe names."""
    if name not in table:
        raise InputError(f"The recipe names an unknown {what}, {name!r}. Choose from: {', '.join(table)}.")
    return table[name]
