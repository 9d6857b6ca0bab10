"""A results folder as a pandas table."""

import os
from typing import TYPE_CHECKING

from lesionkit.analysis.result import Result
from lesionkit.errors import needs_extra
from lesionkit.files.fields import tabled
from lesionkit.report.table import rows_of
from lesionkit.study.folder import ResultsFolder

if TYPE_CHECKING:
    from pandas import DataFrame

_DTYPES = {bool: "boolean", int: "Int64", float: "float64"}


def load_results(folder: str | os.PathLike[str]) -> DataFrame:
    """The rows of results.csv, with every review applied.

    A withheld `suspicious` is missing and never false, and the columns of the user's table stay text.
    """
    with needs_extra("notebook"):
        import pandas

    table = pandas.DataFrame(list(rows_of(ResultsFolder(folder))))
    dtypes = {
        column: _DTYPES[one.kind] for one in tabled(Result) if one.kind in _DTYPES for column in one.columns
    }
    shares = (column for one in tabled(Result) if one.kind == dict[str, float] for column in one.columns)
    return table.astype({**dict.fromkeys(shares, "float64"), **dtypes}) if len(table) else table
