"""`lesionkit check`"""

import json
from collections.abc import Sequence
from pathlib import Path

import click

from lesionkit.cli.batches import say
from lesionkit.cli.options import PATH, json_option
from lesionkit.cli.progress import with_progress
from lesionkit.cli.tables import table_options
from lesionkit.datasets.hints import Hints

_SHOWN = 10


@click.command
@click.argument("data", type=PATH, help="A data set: a folder, or a table.")
@click.option(
    "--model",
    multiple=True,
    type=PATH,
    metavar="FILE",
    help="Look for this model's training images, in place of the bundled ones'.",
)
@table_options
@json_option
def check(
    data: Path,
    model: Sequence[Path],
    hints: Hints,
    as_json: bool,
) -> None:
    """List a data set's unreadable files, orphans, conflicting labels, duplicates and overlaps."""
    from lesionkit.batch.stream import map_in_order
    from lesionkit.datasets.check import check_dataset, contents, inspect
    from lesionkit.datasets.read import read_dataset
    from lesionkit.models.model import WEIGHTS, Model

    cards = [Model(path).card for path in model or sorted(WEIGHTS.glob("*.onnx"))]
    dataset = read_dataset(data, hints=hints)
    seen = list(with_progress(map_in_order(inspect, dataset.cases), len(dataset.cases)))
    problems, parts = check_dataset(dataset, cards, seen), contents(dataset)
    if as_json:
        found = [{"problem": problem.what, "names": problem.names} for problem in problems]
        about = {"data": dataset.name, "licence": dataset.licence, "contents": parts}
        print(json.dumps({"format": 1, **about, "understood": dataset.understood, "problems": found}))
    else:
        lines = [dataset.name + (f" ({dataset.licence})" if dataset.licence else "")]
        for split, counts in parts.items():
            lines.append(f"  {split}: " + ", ".join(f"{what} {count:,}" for what, count in counts.items()))
        lines += ["", *dataset.understood]
        for problem in problems:
            lines += [
                "",
                f"{problem.what}: {len(problem.names):,}",
                *(f"  {n}" for n in problem.names[:_SHOWN]),
            ]
            lines += ["  ... (--json lists them all)"] * (len(problem.names) > _SHOWN)
        say(lines if problems else [*lines, "", "No problems found."])
    raise SystemExit(1 if any(one.photo_error or one.mask_error for one in seen) else 0)
