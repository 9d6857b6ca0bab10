"""An evaluation's folder: its figures, a row an image, and its pictures."""

import json
from pathlib import Path

from lesionkit.evaluate.evaluation import Evaluation
from lesionkit.evaluate.plots import PLOTS, png
from lesionkit.files.atomic import atomic_file, write_atomically
from lesionkit.files.outputs import claim_outputs
from lesionkit.files.spreadsheet import with_columns, write_csv


def claim_folder(folder: Path) -> None:
    """Call this before a long evaluation, to learn at once that the folder will not do."""
    claim_outputs(folder, ["evaluation.json", "images.csv", *PLOTS])


def write_evaluation(evaluation: Evaluation, folder: Path) -> None:
    claim_folder(folder)
    write_atomically(folder / "evaluation.json", json.dumps(evaluation.to_dict(), indent=2) + "\n")
    rows = [with_columns(one.to_row(), one.case.columns) for one in evaluation.outcomes]
    with atomic_file(folder / "images.csv") as file:
        write_csv(file, list(dict.fromkeys(name for row in rows for name in row)), rows)
    for name, plot in PLOTS.items():
        if figure := plot(evaluation.outcomes):
            write_atomically(folder / name, png(figure))
        else:  # One from an earlier evaluation would pass for this one's.
            (folder / name).unlink(missing_ok=True)
