"""Writes 0189e3b.tar.xz beside itself: what that release leaves on a user's disk, from drawn photos.

Run it with the release's own code: `PYTHONPATH=ITS_CHECKOUT/src python tests/released/write_0189e3b.py`.
"""

import json
import shutil
import tarfile
import time
from contextlib import chdir, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

import lesionkit
from lesionkit.batch.analyze import analyze_batch
from lesionkit.batch.options import Options
from lesionkit.batch.review import Review
from lesionkit.evaluate.calibrate import calibrate
from lesionkit.photo.outline import Outline
from lesionkit.photo.scale import Scale
from lesionkit.photo.synthetic import synthetic_sample
from lesionkit.train import loop
from lesionkit.train.recipe import read_recipe
from lesionkit.train.run import train

SIZE = (256, 192)
NAMES = "accepted corrected excluded none edited overruled pending redrawn gone ward/plain"
RECIPE = """name = "tiny"
task = "diagnosis"
network = "pooled"
backbone = "test_efficientnet"
pretrained = false
size = [64, 64]
steps = 4
batch_size = 4
validate_every = 2
drop_duplicates = false
"""


def draw(path, seed):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(synthetic_sample(seed, hair=0, caption=False)[0]).resize(SIZE).save(path, quality=85)


def square(side):
    return Outline(np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * side + (80, 50), SIZE)


def edit(path, side):
    time.sleep(0.1)
    Image.fromarray(square(side).mask()).save(path)
    time.sleep(0.1)


def results():
    for seed, name in enumerate(NAMES.split()):
        draw(f"photos/{name}.jpg", seed)
    Path("photos/bad.jpg").write_text("no photo")
    Path("table.csv").write_text("image,site\naccepted.jpg,back\ncorrected.jpg,arm\n")
    options = Options(scale=Scale(0.05), table="table.csv")
    analyze_batch("photos", "results", options=options, exports=["coco", "yolo"])
    review = Review("results")
    review.correct("gone.jpg", square(55))
    Path("photos/gone.jpg").rename("gone.jpg")
    edit("results/masks/edited_segmentation.png", 70)
    analyze_batch("photos", "results", options=options)
    review.accept("accepted.jpg")
    review.correct("corrected.jpg", square(60), Scale(0.1, "ruler"))
    review.correct("excluded.jpg", square(65))
    review.exclude("excluded.jpg")
    review.correct("none.jpg", None)
    edit("results/masks/overruled_segmentation.png", 75)
    review.correct("overruled.jpg", square(80))
    review.accept("redrawn.jpg")
    edit("results/corrections/redrawn.jpg_segmentation.png", 85)
    edit("results/masks/pending_segmentation.png", 90)
    photo = "photos/accepted.jpg"
    Path("result.json").write_text(json.dumps(lesionkit.analyze(photo, mm_per_pixel=0.05).to_dict()))
    Path("comparison.json").write_text(json.dumps(lesionkit.compare(photo, photo).to_dict()))


def models():
    rows = ["image,dx,split"]
    for seed in range(56):
        draw(f"{'cases' if seed < 12 else 'clinic'}/{seed}.jpg", 100 + seed)
        rows.append(f"{seed},{('mel', 'nv')[seed % 2]},{'train' if seed > 3 else 'val'}")
    Path("cases/cases.csv").write_text("\n".join(rows[:13]))
    Path("clinic/cases.csv").write_text("\n".join([rows[0], *rows[13:]]))
    Path("tiny.toml").write_text(RECIPE)
    recipe = read_recipe("tiny.toml")
    trained = shutil.copy(train(recipe, ["cases"], "whole").path, "trained.onnx")
    calibrate("clinic", "calibrated.onnx", lesionkit.Analyzer(classifier=trained))
    answers = {
        name: lesionkit.Analyzer(classifier=name).analyze("photos/accepted.jpg", outline=square(80)).to_dict()
        for name in ("trained.onnx", "calibrated.onnx")
    }
    Path("answers.json").write_text(json.dumps(answers))

    def save_and_stop(*state, save=loop._save):
        save(*state)
        raise KeyboardInterrupt

    loop._save = save_and_stop
    with suppress(KeyboardInterrupt):
        train(recipe, ["cases"], "stopped")
    for large in ("whole", "clinic", "stopped/cache"):
        shutil.rmtree(large)


if __name__ == "__main__":
    archive = Path(__file__).absolute().with_name("0189e3b.tar.xz")
    with TemporaryDirectory() as folder, chdir(folder):
        results()
        models()
        with tarfile.open(archive, "w:xz", preset=9) as file:
            file.add(".")
