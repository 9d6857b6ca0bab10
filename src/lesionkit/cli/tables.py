"""The options of every command that reads a table."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import click

from lesionkit.datasets.hints import DateOrder, Hints


def table_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command gets them as one parameter, `hints`."""

    @click.option(
        "--column",
        multiple=True,
        metavar="ROLE=HEADER",
        help="Which column holds the image, patient_id, lesion_id, date, kind, split, mm_per_pixel, "
        "skin_tone or diagnosis, or a yes or no for melanoma or malignant. Repeat it for each.",
    )
    @click.option(
        "--word",
        multiple=True,
        metavar="WORD=DIAGNOSIS",
        help="What a word of yours means, such as 2=mel; or a CSV file of such pairs. Repeat it for each.",
    )
    @click.option(
        "--dates", type=click.Choice(["day-first", "month-first"]), help="How to read a date like 01/02/2026."
    )
    @wraps(command)
    def hinted(column: Sequence[str], word: Sequence[str], dates: DateOrder | None, **others: Any) -> None:
        command(hints=Hints.parse(column, word, dates), **others)

    return hinted
