"""What a threshold does at a source that was left out, and how much a photo's look gives away.

    python benchmarks/unseen_source.py WORK DATA... [--most N]

DATA is that of the recipe `diagnosis`; WORK keeps the crops. Each dermoscopic source is left out in turn: a
linear layer on frozen DINOv2-small learns from the others, and gets its threshold from their validation
photos as the bundled model does. The allowance is the factor that would have flagged 88% of the left-out
source's melanomas. No test split is read. Every melanoma is kept and the rest are thinned, so compare a
source's looks only with each other.
"""

import argparse
from dataclasses import replace
from itertools import batched
from pathlib import Path

import cv2
import numpy as np
import torch
from sklearn.linear_model import LogisticRegressionCV
from sklearn.preprocessing import scale

from lesionkit.evaluate.scores import auc
from lesionkit.train import mix
from lesionkit.train.calibration import safe_threshold
from lesionkit.train.corpus import gather
from lesionkit.train.networks.backbone import FromBytes
from lesionkit.train.networks.transformer import trunk
from lesionkit.train.recipe import read_recipe
from lesionkit.train.run import make_task
from lesionkit.train.store import build_store, fingerprint

SIDE, FLAGGED = 112, 0.88


def thinned(cases, most):
    """Dermoscopy alone: each source's melanomas, and up to `most` of its other lesions."""
    groups = {}
    for index in np.random.default_rng(0).permutation(len(cases)):
        if (case := cases[index]).kind != "camera":
            groups.setdefault((mix.source(case), bool(case.melanoma)), []).append(case)
    return [case for (_, melanoma), own in groups.items() for case in own[: None if melanoma else most]]


@torch.inference_mode()
def features(store, recipe):
    network = FromBytes(trunk(replace(recipe.parts()[0], size=(SIDE, SIDE), blocks=0))).eval()
    crops = (sample.pixels[sample.mask > 0].reshape(*recipe.size[::-1], 3) for sample in store)
    small = (cv2.resize(crop, (SIDE, SIDE), interpolation=cv2.INTER_AREA) for crop in crops)
    return scale(
        torch.cat([network(torch.from_numpy(np.stack(some))) for some in batched(small, 32, strict=False)])
    )


def leave_out(store, seen, training):
    sources = np.array([mix.source(case) for case in store.cases])
    melanoma, benign = (
        np.array([bool(getattr(case, name)) for case in store.cases])
        for name in ("melanoma", "presumed_benign")
    )
    print(f"| left out | melanomas | AUC | flagged | benign cleared | allowance |\n|{' --- |' * 6}")
    for name in np.unique(sources):
        out = sources == name
        learn, hold = training & ~out, ~training & ~out & melanoma
        weights = mix.chances([case for case, kept in zip(store.cases, learn, strict=True) if kept], "")
        layer = LogisticRegressionCV(alphas=np.logspace(2, 3.5, 4), cv=3, scoring="neg_log_loss")
        chance = layer.fit(seen[learn], ~benign[learn], weights / weights.mean()).predict_proba(seen)[:, 1]
        threshold = safe_threshold(chance[hold], sources[hold])
        own, others = chance[out & melanoma], chance[out & benign]
        either = out & (melanoma | benign)
        print(
            f"| {name} | {len(own)} | {auc(melanoma[either], chance[either]):.2f} "
            f"| {np.mean(own >= threshold):.0%} | {np.mean(others < threshold):.0%} "
            f"| {np.quantile(own, 1 - FLAGGED) / threshold:.2f} |"
        )


def looks(store, column):
    groups, sources = mix.look_groups(store, column), np.array([mix.source(case) for case in store.cases])
    melanoma = np.array([bool(case.melanoma) for case in store.cases])
    print(f"\n| source | melanomas in each look of 50 photos or more |\n|{' --- |' * 2}")
    for name in np.unique(sources):
        sizes = np.bincount(groups[sources == name])
        shares = sorted(melanoma[groups == group].mean() for group in np.flatnonzero(sizes >= 50))
        print(f"| {name} | {', '.join(f'{share:.0%}' for share in shares)} |")


def main(work, data, most):
    recipe = read_recipe("diagnosis")
    task = make_task(recipe)
    corpus = gather(data, recipe, task.usable, task.needs)
    train, validation = thinned(corpus.train, most), thinned(corpus.validation, most // 4)
    cases = train + validation
    store = build_store(cases, task.prepare, work / f"{fingerprint(cases)}.bin")
    leave_out(store, features(store, recipe), np.arange(len(cases)) < len(train))
    looks(store, task.source_column)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("data", nargs="+", type=Path)
    parser.add_argument("--most", type=int, default=700, help="other lesions of each source to learn from")
    main(**vars(parser.parse_args()))
