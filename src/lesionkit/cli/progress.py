"""A progress bar over a stream of photos."""

import sys
from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


def with_progress(items: Iterable[Item], total: int) -> Iterable[Item]:
    """The items, with a bar on standard error if that is a terminal."""
    if not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, "Photos", total, console=Console(stderr=True), transient=True)
