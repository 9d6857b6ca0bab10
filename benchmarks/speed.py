"""Time the command and the library on small and full-size photos, with peak memory.

    python benchmarks/speed.py SMALL_PHOTOS FULL_SIZE_PHOTOS [--repeats 3]

Each figure is a whole process, start-up included, and the best of the repeats. The floor is a process that
only decodes the photos at reduced scale on every core. Linux and macOS.
"""

import argparse
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from lesionkit.photo.find import find_photos

FLOOR = """
import os, sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from PIL import Image

def decode(path):
    with Image.open(path) as image:
        image.draft("RGB", (256, 192))
        image.load()

with ThreadPoolExecutor(os.cpu_count()) as threads:
    list(threads.map(decode, Path(sys.argv[1]).iterdir()))
"""

LIBRARY = """
import os, sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
import lesionkit

analyzer = lesionkit.Analyzer()
with ThreadPoolExecutor(os.cpu_count()) as threads:
    list(threads.map(lambda path: analyzer.{call}, Path(sys.argv[1]).iterdir()))
"""

JOBS = {
    "floor": ["-c", FLOOR, "IN"],
    "`lesionkit segment`": ["-m", "lesionkit", "segment", "IN", "-o", "OUT"],
    "`lesionkit analyze -o`": ["-m", "lesionkit", "analyze", "IN", "-o", "OUT"],
    "`Analyzer.segment`, with the mask": ["-c", LIBRARY.format(call="segment(path).mask.any()"), "IN"],
    "`Analyzer.analyze`": ["-c", LIBRARY.format(call="analyze(path).status"), "IN"],
}


def timed(arguments: list[str], photos: Path) -> tuple[float, float]:
    """Seconds, and the peak memory in MB of the largest process."""
    with tempfile.TemporaryDirectory() as output:
        places = {"IN": str(photos), "OUT": output}
        start = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *(places.get(word, word) for word in arguments)], stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"This failed: {arguments}")
        return time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def copied(photos: list[Path], count: int, folder: Path) -> Path:
    folder.mkdir()
    for index, photo in zip(range(count), itertools.cycle(photos)):
        shutil.copyfile(photo, folder / f"{index}{photo.suffix}")
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("small", type=Path)
    parser.add_argument("full_size", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    small, full_size = (find_photos(folder).photos for folder in (options.small, options.full_size))
    loads = {
        "200 small photos": (small, 200),
        "91 full-size photos": (full_size, 91),
        "one full-size photo": ([max(full_size, key=lambda path: path.stat().st_size)], 1),
    }
    print("| photos | job | seconds | times the floor | peak MB |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        for load, (photos, count) in loads.items():
            folder = copied(photos, count, Path(scratch, load))
            best = {
                job: min(timed(words, folder) for _ in range(options.repeats)) for job, words in JOBS.items()
            }
            for job, (seconds, peak_mb) in best.items():
                print(
                    f"| {load} | {job} | {seconds:.2f} | {seconds / best['floor'][0]:.1f} | {peak_mb:.0f} |"
                )


if __name__ == "__main__":
    main()
