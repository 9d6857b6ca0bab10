"""results.csv."""

from dataclasses import dataclass
from typing import Annotated, Literal

from lesionkit.files.fields import About


@dataclass(frozen=True)
class Filing:
    """What a results folder knows of a photo besides its result."""

    image: Annotated[
        str, About("The path within its input folder, after as many parent folders as tell two inputs apart.")
    ]
    review: Annotated[
        Literal["accepted", "corrected", "excluded"] | None,
        About("A person's decision. An excluded row keeps its status and loses its figures."),
    ]
    mask: Annotated[str, About("The mask that the row describes, relative to the results folder.")]
    given_mask: Annotated[str, About("The file of `--masks` that was measured.")]
