"""Timing whole processes, and printing the figures as Markdown tables."""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

OUT = "OUT"  # in a command, stands for a new, empty folder
_OFFLINE = {"ORT_DISABLE_TELEMETRY": "1", "YOLO_OFFLINE": "true"}


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float  # of the largest process


class Run(NamedTuple):
    """With `checkout`, the command imports that folder's lesionkit."""

    command: Sequence[object]
    checkout: Path | None = None


def environment(checkout: Path | None = None) -> dict[str, str]:
    """Python keeps its bytecode, as after an install."""
    source = {"PYTHONPATH": str(checkout.absolute() / "src")} if checkout else {}
    return os.environ | _OFFLINE | {"PYTHONDONTWRITEBYTECODE": ""} | source


def timed(command: Sequence[object], repeats: int = 1) -> Timing:
    return side_by_side({"": Run(command)}, repeats)[""]


def side_by_side[Name](runs: dict[Name, Run], repeats: int) -> dict[Name, Timing]:
    """Each one's quickest repeat. They take turns, so that a slow spell of the machine favours none."""
    rounds = [{name: _once(run) for name, run in runs.items()} for _ in range(repeats)]
    return {name: min(times[name] for times in rounds) for name in runs}


def _once(run: Run) -> Timing:
    with tempfile.TemporaryDirectory() as output:
        words = [output if word == OUT else str(word) for word in run.command]
        start = time.perf_counter()
        process = subprocess.Popen(words, stdout=subprocess.DEVNULL, env=environment(run.checkout))
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        sys.exit(f"This failed: {' '.join(words)}")
    peak_mb = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Timing(seconds, usage.ru_utime + usage.ru_stime, peak_mb)


@contextmanager
def folder_of(photos: Sequence[Path], count: int) -> Iterator[Path]:
    """A folder with that many links to the photos, taken in turn and named so that they sort so."""
    with tempfile.TemporaryDirectory() as name:
        for index, photo in zip(range(count), itertools.cycle(photos)):
            Path(name, f"{index:06}{photo.suffix}").symlink_to(photo.resolve())
        yield Path(name)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in itertools.chain([header, ["---"] * len(header)], rows):
        cells = (
            f"{cell:.{0 if cell >= 100 else 1 if cell >= 5 else 2}f}" if isinstance(cell, float) else cell
            for cell in row
        )
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
    print()
