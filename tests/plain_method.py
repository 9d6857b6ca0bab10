"""A method without models, for the tests of everything around the method."""

import csv

import numpy as np
from photo_files import encoded

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.analysis.method import Classifier, Found, Method
from lesionkit.diagnose.diagnosis import DIAGNOSES, Diagnosis
from lesionkit.gate.suitability import Kind, Verdict
from lesionkit.photo.outline import Outline

PROBABILITIES = dict(zip(DIAGNOSES, (0.2, 0.5, 0.1, 0.05, 0.05, 0.05, 0.05, 0.0), strict=True))
SIZE = (200, 150)


def disc(radius):
    y, x = np.mgrid[: SIZE[1], : SIZE[0]] + 0.5
    return np.hypot(x - 100, y - 75) < radius


def photo_of(radius, kind="PNG", **options):
    """Skin with a dark disc. The plain method is surer of a larger one."""
    noise = np.random.default_rng(0).integers(-8, 8, (SIZE[1], SIZE[0], 1))
    return encoded(
        (np.where(disc(radius)[..., None], (105, 65, 40), (222, 180, 155)) + noise).astype(np.uint8),
        kind,
        **options,
    )


def threshold(photo, target):
    view = photo.view(photo.size, target.region)
    outline = Outline.from_mask(view.pixels[..., 0] < 160, photo.size, view.box)
    return Found(outline, outline and outline.box.width / photo.size[0])


def constant(photo, found):
    return Diagnosis(PROBABILITIES["mel"], PROBABILITIES, True)


def dermoscopic(photo):
    return Verdict(Kind.DERMOSCOPIC)


def plain_analyzer(name="plain", outline=threshold, **settings):
    return Analyzer(Method(name, outline, Classifier(constant)), judge=dermoscopic, **settings)


def rows_of(folder):
    with (folder / "results.csv").open(encoding="utf-8", newline="") as file:
        return {row["image"]: row for row in csv.DictReader(file)}


def files_of(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }
