"""Time lesionkit beside an older checkout, its peers, and a process that only decodes the photos.

    python benchmarks/speed.py SMALL_DATA FULL_SIZE_PHOTOS [--older DIR] [--peers PYTHON] [--only PART...]

SMALL_DATA is a folder of photos; the part `jobs` needs masks and diagnoses too, as PH2 has. DIR is another
version's checkout, which runs in this environment. PYTHON belongs to one with segmentation-models-pytorch and
ultralytics; `make benchmark` makes it. But for HTTP, each time is a whole process, start-up included.
Linux and macOS.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import http_load
from timing import OUT, Run, Timing, folder_of, print_table, side_by_side, timed

from lesionkit.analysis.methods import METHODS
from lesionkit.batch.stream import core_count
from lesionkit.datasets.read import read_dataset
from lesionkit.photo.find import find_photos

TIMED = Path(__file__).with_name("timed")
LESIONKIT = [sys.executable, "-m", "lesionkit"]
FLOOR, LIBRARY = ([sys.executable, TIMED / name] for name in ("floor.py", "library.py"))
PEERS = {"U-Net script": "peer_unet.py", "Ultralytics": "peer_ultralytics.py"}
OWN, OLDER = "this version", "the older version"
COUNTS = {"segment": (200, 91), "analyze": (50, 28)}  # of small photos and of full-size ones

Rows = Iterator[list[object]]


@dataclass(frozen=True)
class Benchmark:
    """Each part yields a table: its header, then its rows."""

    data: Path
    small: list[Path]
    full_size: list[Path]
    older: Path | None
    peer_python: Path | None
    repeats: int

    def fronts(self) -> Rows:
        """The peers only outline, so they stand beside `segment` alone."""
        peers = PEERS if self.peer_python else {}
        rivals = [*[OLDER] * bool(self.older), *peers]
        yield [
            *("job", "photos", "s", "CPU s", "peak MB", "× the floor"),
            *(f"× as fast as {rival} (by CPU)" for rival in rivals),
        ]
        for job, counts in COUNTS.items():
            for load, photos, count in (
                ("small", self.small, counts[0]),
                ("full-size", self.full_size, counts[1]),
                ("small", self.small, 1),
                ("full-size", [self._largest()], 1),
            ):
                with folder_of(photos, count) as folder:
                    fronts = {
                        f"`lesionkit {job} -o`": [*LESIONKIT, job, folder, "-o", OUT],
                        f"`Analyzer.{job}`": [*LIBRARY, job, folder],
                    }
                    runs = {"floor": Run([*FLOOR, folder])}
                    for name, file in peers.items() if job == "segment" else ():
                        runs[name] = Run([self.peer_python, TIMED / file, folder, OUT])
                    for front, command in fronts.items():
                        runs |= {(front, name): Run(command, home) for name, home in self._versions().items()}
                    times = side_by_side(runs, self.repeats)
                for front in fronts:
                    own, others = times[front, OWN], times | {OLDER: times.get((front, OLDER))}
                    yield [
                        *(front, f"{count} {load}", *own, own.seconds / times["floor"].seconds),
                        *(_gain(others[rival], own) if rival in others else "" for rival in rivals),
                    ]

    def methods(self) -> Rows:
        yield ["method", "`segment`, s", "× default", "`analyze -o`, s", "× default", "peak MB"]
        default: list[Timing] = []
        with folder_of(self.small, 100) as folder:
            for method in METHODS:
                segment, analyze = times = [
                    timed([*LESIONKIT, job, folder, "-o", OUT, "--method", method])
                    for job in ("segment", "analyze")
                ]
                default = default or times
                ratios = [own.seconds / first.seconds for own, first in zip(times, default, strict=True)]
                yield [f"`{method}`", segment.seconds, ratios[0], analyze.seconds, ratios[1], analyze.peak_mb]

    def formats(self) -> Rows:
        yield ["one photo", "megapixels", "floor, s", "`analyze -o`, s", "× the floor", "peak MB"]
        for name, suffix in {"JPEG": "jpg", "PNG": "png", "HEIC": "heic", "DICOM": "dcm"}.items():
            for megapixels in ("0.3", "12", "50"):
                with tempfile.TemporaryDirectory() as folder:
                    photo = Path(folder, f"photo.{suffix}")
                    timed([sys.executable, TIMED / "enlarge.py", self._largest(), megapixels, photo])
                    floor = timed([*FLOOR, folder], self.repeats).seconds
                    own = timed([*LESIONKIT, "analyze", folder, "-o", OUT], self.repeats)
                yield [name, megapixels, floor, own.seconds, own.seconds / floor, own.peak_mb]

    def jobs(self) -> Rows:
        yield ["job", "photos", "s", "CPU s", "peak MB", "× the floor"]
        exports = [word for kind in ("coco", "yolo", "isic") for word in ("--export", kind)]
        with (
            folder_of(self.small, 1000) as thousand,
            folder_of(self.small, len(self.small)) as each,
            folder_of(self.small[:1], 2) as pair,
            folder_of([self._largest()], 2) as large_pair,
        ):
            jobs = [
                ("`segment`", thousand, ["segment", thousand]),
                ("`analyze -o`, with the report", thousand, ["analyze", thousand]),
                ("`analyze -o`, with the report", each, ["analyze", each]),
                ("the same with three exports", each, ["analyze", each, *exports]),
                ("`evaluate -o`", each, ["evaluate", self.data]),
                ("`compare -o`, small", pair, ["compare", *pair.iterdir()]),
                ("`compare -o`, full-size", large_pair, ["compare", *large_pair.iterdir()]),
            ]
            for job, folder, words in jobs:
                own, floor = timed([*LESIONKIT, *words, "-o", OUT]), timed([*FLOOR, folder])
                yield [job, len(list(folder.iterdir())), *own, own.seconds / floor.seconds]

    def http(self) -> Rows:
        """One run of each, once the server's workers have started."""
        gain = [f"× as fast as {OLDER} (by CPU)"] * bool(self.older)
        yield ["`POST /v1/analyze`", "clients", "requests a second", "median wait, ms", "MB in all", *gain]
        served = {name: self._served(checkout) for name, checkout in self._versions().items()}
        for load, own in served[OWN].items():
            row = [*load, own["requests_per_s"], own["median_wait_ms"], own["late_memory_mb"]]
            if self.older:
                row.append(_gain(_a_request(served[OLDER][load]), _a_request(own)))
            yield row

    def _served(self, checkout: Path | None) -> dict[tuple[str, int], dict]:
        with http_load.own_server(checkout) as server:

            def ask(photos: list[Path], requests: int, clients: int) -> dict:
                figures = http_load.load(server, photos, requests, clients, lambda _, got: "outline" in got)
                if figures["different_answers"]:
                    sys.exit("The server refused a photo.")
                return figures

            ask(self.small, 4 * core_count(), 16)
            return {
                (load, clients): ask(photos, requests, clients)
                for load, photos in {"small": self.small, "full-size": self.full_size}.items()
                for clients, requests in ((1, 21), (16, 56))
            }

    def _versions(self) -> dict[str, Path | None]:
        return {OWN: None, OLDER: self.older} if self.older else {OWN: None}

    def _largest(self) -> Path:
        return max(self.full_size, key=lambda path: path.stat().st_size)


def _a_request(figures: dict) -> Timing:
    return Timing(
        1 / figures["requests_per_s"], figures["cpu_ms_a_request"] / 1000, figures["late_memory_mb"]
    )


def _gain(other: Timing, own: Timing) -> str:
    return f"{other.seconds / own.seconds:.2f} ({other.cpu_seconds / own.cpu_seconds:.2f})"


def main() -> None:
    parts = ["fronts", "http", "methods", "formats", "jobs"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("full_size", type=Path)
    parser.add_argument("--older", type=Path, metavar="DIR")
    parser.add_argument("--peers", type=Path, metavar="PYTHON")
    parser.add_argument(
        "--only", nargs="+", choices=parts, default=parts[:2], help="by default, the first two"
    )
    parser.add_argument("--repeats", type=int, default=2, help="in fronts and formats; the quickest counts")
    options = parser.parse_args()
    if options.older and not (options.older / "src/lesionkit").is_dir():
        parser.error(f"{options.older} has no src/lesionkit.")
    small = [case.image for case in read_dataset(options.data).cases]
    full_size = find_photos(options.full_size)
    benchmark = Benchmark(options.data, small, full_size, options.older, options.peers, options.repeats)
    for part in options.only:
        rows = getattr(benchmark, part)()
        print_table(next(rows), rows)


if __name__ == "__main__":
    main()
