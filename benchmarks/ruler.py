"""The ruler reader, on photos and designs that its limits were not set on.

python benchmarks/ruler.py marked MSK-2              against the model-labelled ticks of ruler_marks.csv
python benchmarks/ruler.py drawn MSK-2 MILK10k       drawn rulers, on dermoscopic and on camera photos
python benchmarks/ruler.py without DATA...           scales from photos that show no ruler
python benchmarks/ruler.py clinic MSK-2 --plot FILE  diameters against those measured in the clinic
python benchmarks/ruler.py time DATA...              the CPU time that reading adds to `analyze`

In ruler_marks.csv, two ticks at x0, y0 and x1, y1 lie `mm` apart. They were marked on enlarged crops of
every third odd-numbered photo of MSK-2, before the reader saw these; it then showed ticks that had been
missed in ISIC_0010013 and ISIC_0011081. The rows of `some` ticks are other photos where the reader gave a
scale, and a look at the picture found a ruler. So `without` counts unread rulers as photos without one.
"""

import argparse
import csv
import math
import re
import sys
import time
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from timing import print_table

from lesionkit import Analyzer
from lesionkit.datasets.read import read_dataset
from lesionkit.evaluate.intervals import estimate
from lesionkit.measure.ruler.find import find_ruler
from lesionkit.photo.read import read_photo

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from drawn_rulers import AMBIGUOUS, UNSEEN, photographed

with Path(__file__).with_name("ruler_marks.csv").open(newline="") as file:
    MARKS = {row["image"]: row for row in csv.DictReader(file)}
DRAWN_EACH = 40
TIMED_EACH = 60


def cases_of(folder):
    """MSK-2 has some photos twice."""
    return list(
        {case.image.stem: replace(case, id=case.image.stem) for case in read_dataset(folder).cases}.values()
    )


def held_out(folder):
    return [case for case in cases_of(folder) if int(re.findall(r"\d+", case.id)[-1]) % 2]


def marked_as(cases, *ticks):
    return [case for case in cases if case.id in MARKS and MARKS[case.id]["ticks"] in ticks]


def with_interval(score, values, digits=".1%"):
    figure = estimate(score, list(map(str, range(len(values)))), np.array(values))
    return f"{figure.value:{digits}} ({figure.interval[0]:{digits}} to {figure.interval[1]:{digits}})"


def share(hits):
    return f"{sum(hits)} of {len(hits)}, {with_interval(np.mean, hits)}"


def error_of(result, mm_per_pixel):
    """NaN where there is no scale."""
    return abs(result.scale.mm_per_pixel / mm_per_pixel - 1) if result.scale else math.nan


def marked(folders, _):
    analyzer, rows = Analyzer(), []
    for case in marked_as(held_out(folders[0]), "four or more", "few", "none"):
        mark, result = MARKS[case.id], analyzer.analyze(case.image)
        truth = math.inf  # any scale is wrong where no two ticks show
        if mark["mm"]:
            x0, y0, x1, y1, mm = (float(mark[name]) for name in ("x0", "y0", "x1", "y1", "mm"))
            truth = mm / math.hypot(x1 - x0, y1 - y0)
        rows.append((mark["ticks"], error_of(result, truth), bool(result.ruler and not result.scale)))
    for ticks in ("four or more", "few", "none"):
        errors, offers = zip(*(row[1:] for row in rows if row[0] == ticks), strict=True)
        print(f"Ticks: {ticks}. A scale from {share(~np.isnan(errors))}; an offer from {sum(offers)} more.")
    errors = np.array([error for _, error, _ in rows if not math.isnan(error)])
    print(f"Over 10% off: {share(errors > 0.1)}. Median {np.median(errors):.1%}, worst {errors.max():.1%}.")


def drawn(folders, _):
    analyzer = Analyzer()
    close = marked_as(held_out(folders[0]), "none")
    far = [case for case in held_out(folders[1]) if case.kind == "camera" and case.split == "validation"]
    for title, designs in (("unseen", UNSEEN), ("ambiguous", AMBIGUOUS)):
        errors = {}
        for first, (name, design) in enumerate(designs.items()):
            errors[name], skins = [], far if "camera" in name else close
            for seed in range(first * DRAWN_EACH, (first + 1) * DRAWN_EACH):
                skin = read_photo(skins[seed % len(skins)].image).view(1024).pixels
                photo, mm_per_pixel = photographed(skin, design, seed)
                errors[name].append(error_of(analyzer.analyze(photo), mm_per_pixel))
        errors["all"] = np.concatenate(list(errors.values()))
        rows = [
            (name, share(np.less(each, 0.03)), np.greater(each, 0.1).sum()) for name, each in errors.items()
        ]
        print_table([title, "within 3%", "over 10% off"], rows)


def without(folders, _):
    """Read as dermoscopic, which asks the least of a ruler, and whether or not a lesion is found."""
    every = []
    for folder in folders:
        cases = held_out(folder)
        cases = cases[:: math.ceil(len(cases) / 650)]
        cases = [case for case in cases if MARKS.get(case.id, {}).get("ticks", "none") == "none"]
        scaled = [bool((ruler := find_ruler(read_photo(case.image))) and ruler.sure) for case in cases]
        print(f"{folder.name}: {share(scaled)}", *(c.id for c, hit in zip(cases, scaled, strict=True) if hit))
        every += scaled
    print(f"All: {share(every)}")


def clinic(folders, plot):
    analyzer, pairs = Analyzer(), []
    for case in cases_of(folders[0]):
        theirs, photo = float(case.columns.get("clin_size_long_diam_mm") or 0), read_photo(case.image)
        # Most photos have no ruler, and need no analysis to say so.
        lesion = theirs and find_ruler(photo) and analyzer.analyze(photo).measurements
        if lesion and lesion.diameter_mm and not lesion.cut_off:
            pairs.append((theirs, lesion.diameter_mm))
    theirs, ours = np.transpose(pairs)
    print(f"{len(ours)} whole lesions. Ours less the clinic's, in mm:")
    print(f"median {with_interval(np.median, ours - theirs, '.2f')}")
    print(f"median size {with_interval(np.median, np.abs(ours - theirs), '.2f')}")
    print("95% lie from {:.1f} to {:.1f}".format(*np.percentile(ours - theirs, (2.5, 97.5))))
    print(f"within 1 mm: {share(np.abs(ours - theirs) <= 1)}")
    print(f"on the same side of 6 mm: {share((ours > 6) == (theirs > 6))}")
    print(f"over 6 mm in the clinic and not here: {share(ours[theirs > 6] <= 6)}")
    print(
        f"ratio {with_interval(np.median, ours / theirs, '.2f')}; r = {np.corrcoef(ours, theirs)[0, 1]:.2f}"
    )
    if plot:
        from matplotlib.figure import Figure

        axes = (figure := Figure((4.6, 4.6), layout="tight")).subplots()
        most = 1 + max(ours.max(), theirs.max())
        axes.axline((0, 0), slope=1, color="0.6", linewidth=1)
        axes.scatter(theirs, ours, 14, "#0b6b78", alpha=0.5, linewidths=0)
        axes.set(xlim=(0, most), ylim=(0, most), title=f"Diameters of {len(ours)} lesions of MSK-2")
        axes.set(xlabel="Measured in the clinic, mm", ylabel="From the ruler in the photo, mm")
        figure.savefig(plot, dpi=110)


def time_added(folders, _):
    cv2.setNumThreads(1)
    analyzer, rows = Analyzer(), []

    def cpu_ms(path, read_ruler):
        start = time.thread_time()  # the networks' own threads do not read rulers
        analyzer.analyze(path, read_ruler=read_ruler)
        return 1000 * (time.thread_time() - start)

    for folder in folders:
        paths = [case.image for case in read_dataset(folder).cases[:TIMED_EACH]]
        times = np.array(
            [[[cpu_ms(path, on) for on in (False, True)] for path in paths] for _ in range(3)]
        ).min(0)
        added = times[:, 1] - times[:, 0]
        rows.append((folder.name, len(paths), times[:, 0].mean(), added.mean(), np.median(added)))
    print_table(["photos", "count", "ms without", "mean ms added", "median"], rows)


if __name__ == "__main__":
    parts = {"marked": marked, "drawn": drawn, "without": without, "clinic": clinic, "time": time_added}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    parts[arguments.part](arguments.folders, arguments.plot)
