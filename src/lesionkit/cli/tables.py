"""The options of every command that reads a table."""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

if TYPE_CHECKING:
    from lesionkit.datasets.hints import DateOrder, Hints

ColumnOption = Annotated[
    list[str] | None,
    Option(
        "--column",
        metavar="ROLE=HEADER",
        help="Which column holds the image, patient_id, lesion_id, date, kind, split, mm_per_pixel, "
        "skin_tone or diagnosis, or a yes or no for melanoma or malignant. Repeat it for each.",
    ),
]
WordOption = Annotated[
    list[str] | None,
    Option(
        "--word",
        metavar="WORD=DIAGNOSIS",
        help="What a word of yours means, such as 2=mel; or a CSV file of such pairs. Repeat it for each.",
    ),
]
DatesOption = Annotated[
    Literal["day-first", "month-first"] | None, Option("--dates", help="How to read a date like 01/02/2026.")
]


def hints_from(columns: list[str] | None, words: list[str] | None, dates: DateOrder | None) -> Hints:
    from lesionkit.datasets.hints import Hints

    return Hints.parse(columns, words, dates)
