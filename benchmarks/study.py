"""The time and memory of a study, against the same batch without its table.

python benchmarks/study.py ISIC2018 WORK [--photos 5000] [--workers N]

Each made patient has six or seven photos: of one lesion at four visits and of one or two others, or of two
lesions at three visits each. Later visits are made from the first, as in compare.py. WORK is a new folder.
The memory is the largest process's.
"""

import argparse
import csv
import os
import subprocess
import sys
import time
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np
from made_visits import another_visit

PATIENTS = [(3, 3), (4, 2), (3, 3), (4, 2, 1)]  # each lesion's visits: 6.25 photos a patient


def make_study(folder, work, count):
    sources = sorted(Path(folder, "ISIC2018_Task3_Training_Input").glob("*.jpg"))
    random, rows = np.random.default_rng(0), []
    sources = iter(random.permutation(sources))
    (work / "photos").mkdir(parents=True)
    for patient, lesions in enumerate(cycle(PATIENTS)):
        for lesion, visits in enumerate(lesions):
            pixels = cv2.imread(source := next(sources), cv2.IMREAD_COLOR_RGB)
            for visit in range(visits):
                rows.append((f"{len(rows)}.jpg", f"P{patient}", lesion + 1, f"{2020 + visit}-03-15"))
                content = another_visit(pixels, random) if visit else source.read_bytes()
                (work / "photos" / rows[-1][0]).write_bytes(content)
        if len(rows) >= count:
            break
    with (work / "visits.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("image", "patient_id", "lesion_id", "date"), *rows])
    print(f"{len(rows):,} photos of {patient + 1:,} patients")


def measured(what, command):
    start = time.monotonic()
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    wall, cpu = time.monotonic() - start, usage.ru_utime + usage.ru_stime
    print(f"{what}: {wall:.1f} s, {cpu:.1f} s of CPU, {usage.ru_maxrss / 1024:.0f} MB, status {status}")
    return np.array([wall, cpu])


def main(folder, work, photos, workers):
    cv2.setNumThreads(1)
    make_study(folder, work, photos)

    def run(what, output, *table):
        options = [*(("--table", *table) if table else ()), *(("--workers", str(workers)) if workers else ())]
        return measured(
            what,
            [sys.executable, "-m", "lesionkit", "analyze", work / "photos", "-o", work / output, *options],
        )

    plain = run("Without the table", "plain")
    study = run("As a study", "study", work / "visits.csv")
    run("The study again", "study", work / "visits.csv")
    print("A study takes {:.2f} times as long, and {:.2f} times the CPU.".format(*study / plain))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument("work", type=Path)
    parser.add_argument("--photos", type=int, default=5000)
    parser.add_argument("--workers", type=int)
    main(**vars(parser.parse_args()))
