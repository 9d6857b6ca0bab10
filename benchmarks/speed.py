"""Time lesionkit beside its peers and beside a process that only decodes the photos.

    python benchmarks/speed.py SMALL_DATA FULL_SIZE_PHOTOS [--peers PYTHON] [--only PART...]

SMALL_DATA is a data set with masks and diagnoses, such as PH2. PYTHON belongs to an environment with
segmentation-models-pytorch and ultralytics; `make benchmark` makes one. Each time is a whole process,
start-up included. Linux and macOS.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import http_load
from timing import OUT, Timing, folder_of, print_table, timed

from lesionkit.analysis.methods import METHODS
from lesionkit.datasets.read import read_dataset
from lesionkit.photo.find import find_photos

TIMED = Path(__file__).with_name("timed")
LESIONKIT = [sys.executable, "-m", "lesionkit"]
FLOOR, LIBRARY = ([sys.executable, TIMED / name] for name in ("floor.py", "library.py"))
PEERS = {"U-Net script": "peer_unet.py", "Ultralytics": "peer_ultralytics.py"}

Rows = Iterator[list[object]]


@dataclass(frozen=True)
class Benchmark:
    """Each part yields a table: its header, then its rows."""

    data: Path
    small: list[Path]
    full_size: list[Path]
    peer_python: Path | None
    repeats: int

    def peers(self) -> Rows:
        rivals = PEERS if self.peer_python else {}
        yield ["photos", "job", "seconds", "peak MB", "× the floor", *(f"× faster than {p}" for p in rivals)]
        loads = {
            "200 small": (self.small, 200),
            "91 full-size": (self.full_size, 91),
            "one small": (self.small, 1),
            "one full-size": ([self._largest()], 1),
        }
        for load, photos in loads.items():
            with folder_of(*photos) as folder:
                jobs = {
                    "floor": [*FLOOR, folder],
                    **{name: [self.peer_python, TIMED / file, folder, OUT] for name, file in rivals.items()},
                    "`lesionkit segment`": [*LESIONKIT, "segment", folder, "-o", OUT],
                    "`Analyzer.segment`": [*LIBRARY, "segment", folder],
                    "`lesionkit analyze -o`": [*LESIONKIT, "analyze", folder, "-o", OUT],
                    "`Analyzer.analyze`": [*LIBRARY, "analyze", folder],
                }
                times = {job: timed(command, self.repeats) for job, command in jobs.items()}
            for job, own in times.items():
                ratios = [times[rival].seconds / own.seconds for rival in rivals]
                yield [load, job, *own, own.seconds / times["floor"].seconds, *ratios]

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
        yield ["job", "photos", "seconds", "peak MB", "× the floor"]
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
        yield ["`POST /v1/analyze`", "clients", "requests a second", "median wait, ms", "MB, all processes"]
        for load, photos in {"small": self.small[:50], "full-size": self.full_size}.items():
            expected = http_load.command_answers(photos)
            for clients, requests in ((1, 50), (16, 200)):
                figures = http_load.load(photos, expected, requests, clients)
                names = ("requests_per_s", "median_wait_ms", "late_memory_mb")
                yield [load, clients, *(figures[name] for name in names)]

    def _largest(self) -> Path:
        return max(self.full_size, key=lambda path: path.stat().st_size)


def main() -> None:
    parts = ["peers", "methods", "formats", "jobs", "http"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("full_size", type=Path)
    parser.add_argument("--peers", type=Path, metavar="PYTHON")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--repeats", type=int, default=2, help="of the peers' and the formats' parts")
    options = parser.parse_args()
    small = [case.image for case in read_dataset(options.data).cases]
    full_size = find_photos(options.full_size)
    benchmark = Benchmark(options.data, small, full_size, options.peers, options.repeats)
    for part in options.only:
        rows = getattr(benchmark, part)()
        print_table(next(rows), rows)


if __name__ == "__main__":
    main()
