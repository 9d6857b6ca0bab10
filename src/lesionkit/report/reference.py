"""docs/columns.md, from the fields' declarations."""

from collections.abc import Iterable, Iterator
from itertools import repeat
from typing import Any, Literal, get_args, get_origin

from lesionkit.analysis.result import WARNINGS, Result
from lesionkit.change.pigment import Patch
from lesionkit.change.record import ComparisonRecord
from lesionkit.change.step import COMPARE_WARNINGS
from lesionkit.files.fields import About, Declared, declared, tabled
from lesionkit.measure.texture import TEXTURE
from lesionkit.report.table import Filing
from lesionkit.study.worklist import Listed

_OPENING = """# Columns, fields and warnings

## results.csv

One row describes one photo. An empty cell is unknown or withheld, never zero or false. Lists are joined by
`;`. Pixels are those of the upright photo at its full size. [Measurements](measurements.md) gives the methods
and their accuracy. The columns of `--table` come last; one whose name is taken gets the prefix `table_`.
"""
_TEXTURE = """## Texture

Only with `--texture`. Grey runs from 0 to 1, and a pixel here is 1/128 of the lesion's diameter. The features
depend on the exposure, and all but Hu's on the photo's direction.
"""
_HEADER = "column", "values", "meaning"


def columns_page() -> str:
    texture = (_row(names, float, about) for names, about in TEXTURE.items())
    beyond = [row for one in declared(Result) if not one.columns for row in _json_rows(one)]
    comparison = [row for one in declared(ComparisonRecord) for row in _json_rows(one)]
    comparison += [row for one in declared(Patch) for row in _json_rows(one, "patches[].")]
    parts = [
        _OPENING,
        _columns(Filing, Result),
        _TEXTURE,
        markdown_table(_HEADER, texture),
        "## Warnings\n",
        _codes(WARNINGS),
        "## A result's JSON\n",
        "It has the same figures, some grouped under `diagnosis`, `measurements` and `scale`; and these:\n",
        markdown_table(("field", "meaning"), beyond),
        "## lesions.csv\n",
        _columns(Listed),
        "## A comparison's JSON\n",
        markdown_table(("field", "meaning"), comparison),
        _codes(COMPARE_WARNINGS),
    ]
    return "\n".join(parts)


def _columns(*records: Any) -> str:
    fields = (one for record in records for one in tabled(record))
    return markdown_table(_HEADER, (_row(one.columns, one.kind, one.about) for one in fields))


def _codes(warnings: dict[str, str]) -> str:
    return markdown_table(("warning", "meaning"), ((f"`{code}`", text) for code, text in warnings.items()))


def _json_rows(one: Declared, within: str = "") -> Iterator[tuple[str, str]]:
    if not one.is_array:
        yield f"`{within}{one.name}`", one.about.meaning
    if one.is_group and one.kind is not Result:
        for inner in declared(one.kind):
            yield from _json_rows(inner, f"{within}{one.name}.")


def _row(names: Iterable[str], kind: Any, about: About) -> tuple[str, ...]:
    notes = [f" ({note})" * bool(note) for note in about.parts.values()] or repeat("")
    listed = ", ".join(f"`{name}`{note}" for name, note in zip(names, notes, strict=False))
    return listed, _values(kind, about), about.meaning


def _values(kind: Any, about: About) -> str:
    if kind is bool:
        return "`true`, `false`"
    if choices := about.choices or (get_origin(kind) is Literal and get_args(kind)):
        return ", ".join(f"`{choice}`" for choice in choices)
    if about.low is None or about.high is None:
        plain = {int: "a count", float: "a number"}.get(kind, "text")
        return about.unit or (plain if about.low is None else f"from {about.low:g}")
    return f"{about.low:g} to {about.high:g} {about.unit}".strip()


def markdown_table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ("---",) * len(header), *rows))
