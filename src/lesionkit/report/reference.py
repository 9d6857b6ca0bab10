"""docs/columns.md, from the fields' declarations: `python -m lesionkit.report.reference docs/columns.md`."""

import sys
from collections.abc import Iterable
from itertools import repeat
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from lesionkit.analysis.result import WARNINGS, Result
from lesionkit.files.atomic import write_atomically
from lesionkit.files.fields import About, tabled
from lesionkit.measure.texture import TEXTURE
from lesionkit.report.table import Filing

_OPENING = """# The columns of `results.csv`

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
    fields = [*tabled(Filing), *tabled(Result)]
    columns = (_row(one.columns, one.kind, one.about) for one in fields)
    texture = (_row(names, float, about) for names, about in TEXTURE.items())
    warnings = ((f"`{code}`", text) for code, text in WARNINGS.items())
    parts = _OPENING, _table(_HEADER, columns), _TEXTURE, _table(_HEADER, texture), "## Warnings\n"
    return "\n".join([*parts, _table(("code", "meaning"), warnings)])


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
        return about.unit or ("text" if about.low is None else f"from {about.low:g}")
    return f"{about.low:g} to {about.high:g} {about.unit}".strip()


def _table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ("---",) * len(header), *rows))


if __name__ == "__main__":
    write_atomically(Path(sys.argv[1]), columns_page())
