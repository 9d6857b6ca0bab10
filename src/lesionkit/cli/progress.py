"""A progress bar over photos, on standard error and only if that is a terminal."""

import sys
from collections.abc import Iterable


def with_progress[Item](items: Iterable[Item], total: int, /, what: str = "") -> Iterable[Item]:
    if total < 2 or not sys.stderr.isatty():
        yield from items
        return
    from rich import progress
    from rich.console import Console

    label = progress.TextColumn("{task.description}", markup=False)
    columns = label, progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        yield from bar.track(items, total, description=what)
