"""CPU time to read a table, and to pair it and masks with photos that all have one name.

python benchmarks/tables.py [COUNT ...]
"""

import sys
import tempfile
import time
from pathlib import Path

from lesionkit.datasets.table import read_table
from lesionkit.photo.pairing import pair_masks

CELLS = {"whole paths": "photos/P{}/1.jpg", "the name and the patient": "1.jpg", "the name alone": "1.jpg"}


def timed(what: str, count: int, work):
    start = time.process_time()
    result = work()
    print(f"{count:>9,}  {time.process_time() - start:6.2f} s  {what}")
    return result


def measure(folder: Path, count: int) -> None:
    photos = {f"P{n}/1.jpg": folder / f"photos/P{n}/1.jpg" for n in range(count)}
    for what, cell in CELLS.items():
        patient = "X" if what == "the name alone" else "P"
        rows = "".join(f"{cell.format(n)},{patient}{n},naevus,2026-05-13\n" for n in range(count))
        (folder / "t.csv").write_text("image,patient,diagnosis,date\n" + rows)
        table = timed("read the table", count, lambda: read_table(folder / "t.csv"))
        match = timed(f"match by {what}", count, lambda table=table: table.match(photos, photos))
        assert len(match.ambiguous if patient == "X" else match.rows) == count
    masks = [folder / f"masks/P{n}/1.png" for n in range(count)]
    assert len(timed("pair masks", count, lambda: pair_masks(photos, folder, masks)).masks) == count


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for size in map(int, sys.argv[1:] or (10_000, 100_000)):
            measure(Path(scratch), size)
