"""Show that the papers' own network learns: Darknet-53 from random weights, with their loss and optimiser.

    python benchmarks/paper_darknet.py ISIC2017

It memorises four training images at 96×96, which takes one core about a minute.
"""

import argparse
from dataclasses import replace

import numpy as np
import torch

from lesionkit.datasets.read import read_dataset
from lesionkit.segment.yolo import detect, predictions
from lesionkit.train.augment.framing import lesion_box, whole
from lesionkit.train.loop import runner
from lesionkit.train.networks.backbone import FromBytes
from lesionkit.train.recipe import read_recipe
from lesionkit.train.run import make_task
from lesionkit.train.tasks.detection import mask_boxes

STEPS = 60


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    cases = read_dataset(parser.parse_args().data, "train").cases[:4]
    recipe = replace(read_recipe("yolo-unver"), size=(96, 96), pretrained=False)
    task = make_task(recipe)
    samples = [task.prepare(case) for case in cases]
    pixels = torch.from_numpy(np.stack([sample.pixels for sample in samples]))
    boxes = torch.from_numpy(np.stack([mask_boxes(sample.mask) for sample in samples]))
    melanoma = torch.tensor([float(case.melanoma) for case in cases])

    torch.manual_seed(0)
    network = FromBytes(task.network(samples))
    optimizer = torch.optim.SGD(
        network.parameters(), recipe.learning_rate, momentum=0.9, weight_decay=recipe.weight_decay, fused=True
    )
    for step in range(STEPS + 1):
        optimizer.zero_grad()
        loss = task.loss(network.train()(pixels), boxes, melanoma)
        if step % 20 == 0:
            found = [detect(predictions(s.pixels, runner(network.eval()), 1), whole(s)) for s in samples]
            ious = [f[0].box.iou(lesion_box(s.mask)) if f else 0 for f, s in zip(found, samples, strict=True)]
            print(f"step {step}: loss {loss.item():.2f}, box IoU {np.mean(ious):.2f}", flush=True)
        loss.backward()
        optimizer.step()


if __name__ == "__main__":
    main()
