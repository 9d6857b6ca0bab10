"""The share of a training step that loading and augmentation take, and the time of the CRF.

    python benchmarks/training.py ISIC2017 [RECIPE]

It counts CPU time on one thread.
"""

import sys
import tempfile
import time
import timeit
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import torch

from lesionkit.datasets.read import read_dataset
from lesionkit.segment.crf import Crf
from lesionkit.train.corpus import FOLDER
from lesionkit.train.loop import Batches, fit
from lesionkit.train.members import first_networks
from lesionkit.train.recipe import read_recipe
from lesionkit.train.run import make_task
from lesionkit.train.store import build_store

WARM_UP, TIMED = 3, 20


def main(data: str, name: str = "outline-first") -> None:
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    # The last step validates and saves, so it is not timed.
    task = make_task(read_recipe(name, ["pretrained=false", f"steps={WARM_UP + TIMED + 1}"]))
    cases = [replace(case, columns={FOLDER: data}) for case in read_dataset(data, "train").cases[::20]]
    ends = []
    with tempfile.TemporaryDirectory() as folder:
        train, validation = (
            build_store(some, task.prepare, Path(folder) / f"{len(some)}.bin") for some in (cases, cases[:1])
        )
        network, checkpoint = first_networks(task, train)[0], Path(folder) / "checkpoint"
        fit(task, network, train, validation, checkpoint, lambda *_: ends.append(time.process_time()))
        step_s = float(np.median(np.diff(ends[WARM_UP - 1 : -1])))
        started = time.process_time()
        for step in range(TIMED):
            Batches(task, train)[step]
        loading_s = (time.process_time() - started) / TIMED
        pixels, mask = (cv2.resize(plane, (256, 256)) for plane in (train[0].pixels, train[0].mask))
    print(f"A step: {1000 * step_s:.0f} ms, or {task.recipe.batch_size / step_s:.0f} photos a second")
    print(f"Loading and augmentation: {1000 * loading_s:.1f} ms, or {loading_s / step_s:.1%}")
    values = cv2.GaussianBlur(mask / np.float32(255), (0, 0), 4)
    times = timeit.repeat(
        lambda: Crf(pixels).refine(values, 4, 8), timer=time.process_time, repeat=15, number=1
    )
    print(f"The CRF at 256 × 256: {1000 * np.median(times):.1f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
