"""An evaluation's folder: its figures, a row an image, and its pictures."""

import json
from collections.abc import Sequence
from pathlib import Path

from lesionkit.evaluate.evaluation import Evaluation, to_json
from lesionkit.evaluate.plots import PLOTS, png
from lesionkit.files.atomic import atomic_file, write_atomically
from lesionkit.files.outputs import claim_outputs
from lesionkit.files.spreadsheet import with_columns, write_csv


def claim_folder(folder: Path, count: int = 1) -> None:
    """Call this before `count` long evaluations, to learn at once that the folder will not do."""
    claim_outputs(
        folder, ["evaluation.json", "images.csv", *PLOTS, *map(str, range(1, count + 1) if count > 1 else ())]
    )


def write_evaluations(evaluations: Sequence[Evaluation], folder: Path) -> None:
    """Each of several gets a numbered folder."""
    claim_folder(folder, len(evaluations))
    write_atomically(folder / "evaluation.json", json.dumps(to_json(evaluations), indent=2) + "\n")
    for name in ("images.csv", *PLOTS):  # One from an earlier evaluation would pass for this one's.
        (folder / name).unlink(missing_ok=True)
    for number, evaluation in enumerate(evaluations, 1):
        _write_images(evaluation, folder / str(number) if len(evaluations) > 1 else folder)


def _write_images(evaluation: Evaluation, folder: Path) -> None:
    rows = [with_columns(one.to_row(), one.case.columns) for one in evaluation.outcomes]
    with atomic_file(folder / "images.csv") as file:
        write_csv(file, list(dict.fromkeys(name for row in rows for name in row)), rows)
    for name, plot in PLOTS.items():
        if figure := plot(evaluation.outcomes):
            write_atomically(folder / name, png(figure))
        else:
            (folder / name).unlink(missing_ok=True)
