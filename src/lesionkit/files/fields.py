"""A field is declared once, as `name: Annotated[type, About(...)]` in a dataclass.

The JSON, the row of a table, the store, the API's description and docs/columns.md follow from that.
"""

import base64
import io
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from enum import Enum
from functools import cache
from pathlib import PurePath
from types import NoneType, UnionType
from typing import Annotated, Any, NamedTuple, get_args, get_origin, get_type_hints

import numpy as np


@dataclass(frozen=True, eq=False)
class About:
    """`column` is the field's name in a table, if that is another, or None to keep it out of tables.

    A dictionary or tuple with `parts`, each with its meaning, gets a column for each, as in `p_{}`.
    A field with `json` appears there as this type, by this function. A NumPy array, or a field
    that is `only_stored`, is in no JSON or table.
    """

    meaning: str
    unit: str = ""
    low: float | None = None
    high: float | None = None
    choices: Collection[str] = ()
    column: str | None = "{}"
    parts: Mapping[str, str] = field(default_factory=dict)
    json: tuple[Any, Callable[[Any], Any]] | None = None
    only_stored: bool = False


class Declared(NamedTuple):
    """`kind` is the field's type where it is not None."""

    name: str
    kind: Any
    optional: bool
    about: About

    @property
    def is_array(self) -> bool:
        return (self.kind is np.ndarray and not self.about.json) or self.about.only_stored

    @property
    def is_group(self) -> bool:
        return is_dataclass(self.kind) and not (self.about.json or self.about.only_stored)

    @property
    def columns(self) -> list[str]:
        if self.about.column is None or self.is_array:
            return []
        return [self.about.column.format(name) for name in self.about.parts or [self.name]]


@cache
def declared(record: Any) -> tuple[Declared, ...]:
    """The fields of a dataclass that have an `About`."""
    found = []
    for name, hint in get_type_hints(record, include_extras=True).items():
        if get_origin(hint) is Annotated:
            kind, about = get_args(hint)
            found.append(Declared(name, _without_none(kind), NoneType in get_args(kind), about))
    return tuple(found)


def tabled(record: Any) -> Iterator[Declared]:
    """The fields that have columns, with those of the groups within, in the order of a row."""
    for one in _in_row_order(record):
        yield from tabled(one.kind) if one.is_group else [one]


@cache
def columns_of(record: Any) -> tuple[str, ...]:
    return tuple(column for one in tabled(record) for column in one.columns)


def to_row(value: Any) -> dict[str, Any]:
    """A number, a yes or no, a text or None for each column."""
    record: Any = type(value)
    row = dict.fromkeys(columns_of(record))
    for one in _in_row_order(record):
        if (cell := getattr(value, one.name)) is None:
            continue
        if one.is_group:
            row |= to_row(cell)
        elif one.about.parts:
            cells = map(cell.get, one.about.parts) if isinstance(cell, Mapping) else cell
            row.update(zip(one.columns, cells, strict=True))
        else:
            row[one.columns[0]] = ";".join(cell) if isinstance(cell, tuple) else to_json(cell)
    return row


def to_json(value: Any, *, arrays: bool = False) -> Any:
    """Lists, dictionaries, numbers and text. With `arrays`, it is all that `from_json` needs."""
    match value:
        case Enum():
            return value.value
        case None | float() | int() | str():
            return value
        case tuple() | list():
            return [to_json(item, arrays=arrays) for item in value]
        case dict():
            return {name: to_json(item, arrays=arrays) for name, item in value.items()}
        case PurePath():
            return str(value)
        case np.generic():
            return value.item()
        case np.ndarray():
            np.save(file := io.BytesIO(), value, allow_pickle=False)
            return base64.b64encode(file.getvalue()).decode()
    record: Any = type(value)
    if declared(record):
        return json_as(record, value, arrays=arrays)
    return {one.name: to_json(getattr(value, one.name), arrays=arrays) for one in fields(value)}


def json_as(record: Any, value: Any, *, arrays: bool = False) -> dict[str, Any]:
    """The attributes of `value` that `record` declares."""
    return {
        one.name: to_json(item, arrays=arrays)
        if item is None or not one.about.json
        else one.about.json[1](item)
        for one in declared(record)
        if arrays or not one.is_array
        for item in [getattr(value, one.name)]
    }


def from_json(kind: Any, value: Any) -> Any:
    """A field that the JSON lacks gets its default. A value that is no JSON is taken as it is."""
    return _reader(kind)(value)


@cache
def _reader(kind: Any) -> Callable[[Any], Any]:
    kind = _without_none(kind)
    base = get_origin(kind) or kind
    if isinstance(kind, type) and is_dataclass(kind):
        readers = {name: _reader(hint) for name, hint in get_type_hints(kind).items()}
        return _if(dict, lambda given: kind(**{n: readers[n](v) for n, v in given.items() if n in readers}))
    if base is np.ndarray:
        return _if(str, lambda text: np.load(io.BytesIO(base64.b64decode(text))))
    if isinstance(kind, type) and issubclass(kind, Enum):
        return _if(str, kind)
    if base is tuple:
        return _if(list, _tuples)
    if isinstance(kind, type) and issubclass(kind, tuple):
        return _if(list, lambda items: kind(*items))
    return lambda value: value


def _if(kind: type, convert: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda value: convert(value) if isinstance(value, kind) else value


def _tuples(items: list[Any]) -> tuple[Any, ...]:
    return tuple([_tuples(item) if isinstance(item, list) else item for item in items])


def _without_none(kind: Any) -> Any:
    return next(one for one in get_args(kind) if one is not NoneType) if isinstance(kind, UnionType) else kind


@cache
def _in_row_order(record: Any) -> list[Declared]:
    """A field of many columns comes after its group's single ones."""
    return sorted((one for one in declared(record) if one.columns), key=lambda one: bool(one.about.parts))
