"""A run's learning curves, as a table and as a picture."""

from pathlib import Path

from matplotlib.figure import Figure

from lesionkit.evaluate.plots import png
from lesionkit.files.atomic import write_atomically
from lesionkit.files.spreadsheet import csv_text

type History = list[dict[str, float]]
"""A row for each validation: the step, the mean training loss, the goal, and the task's other figures."""

FILES = ("history.csv", "curves.png")


def goals(history: History) -> list[float]:
    return [list(row.values())[2] for row in history]


def write_curves(history: History, folder: Path) -> None:
    write_atomically(folder / FILES[0], csv_text(history))
    steps, names = [row["step"] for row in history], list(history[0])[1:]
    kept = steps[goals(history).index(max(goals(history)))]
    figure = Figure((3.4 * len(names), 3.2), layout="constrained")
    for axes, name in zip(figure.subplots(1, len(names)), names, strict=True):
        axes.plot(steps, [row[name] for row in history], ".-")
        axes.axvline(kept, color="grey", linestyle=":", label="the weights kept")
        axes.set(title="training loss" if name == "loss" else f"validation {name}", xlabel="step")
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower right", frameon=False)
    write_atomically(folder / FILES[1], png(figure))
