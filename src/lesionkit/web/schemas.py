"""Declared fields as pydantic models, from which FastAPI describes the API's answers."""

from functools import cache
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, create_model

from lesionkit.files.fields import Declared, declared


@cache
def model_of(record: type, name: str = "") -> type[BaseModel]:
    """The JSON of a class with declared fields."""
    fields: dict[str, Any] = {one.name: _field(one) for one in declared(record) if not one.is_array}
    summary = (record.__doc__ or "").partition("\n")[0]
    return create_model(
        name or record.__name__, __doc__=summary, __config__=ConfigDict(extra="forbid"), **fields
    )


def _field(one: Declared) -> tuple[Any, Any]:
    about, kind = one.about, _in_json(one.about.json[0] if one.about.json else one.kind)
    sentences = [about.meaning, f"Unit: {about.unit}." * bool(about.unit)]
    if about.choices:
        choice: Any = Literal[*about.choices]
        kind = choice if kind is str else list[choice]
    elif get_origin(kind) is dict and about.parts:
        keys = (f"`{key}`" + f" ({meaning})" * bool(meaning) for key, meaning in about.parts.items())
        sentences.append(f"Keys: {', '.join(keys)}.")
    limits: Any = {"ge": about.low, "le": about.high} if kind in (int, float) else {}
    return kind | None if one.optional else kind, Field(
        description=" ".join(filter(None, sentences)), **limits
    )


def _in_json(kind: Any) -> Any:
    if get_origin(kind) is tuple and get_args(kind)[-1] is ...:
        return list[_in_json(get_args(kind)[0])]  # type: ignore[misc]
    if isinstance(kind, type) and issubclass(kind, tuple):
        return tuple[*kind.__annotations__.values()]  # type: ignore[misc]
    return model_of(kind) if isinstance(kind, type) and declared(kind) else kind
