"""A clinic of drawn lesions, with its table of visits, for the tests of studies."""

import csv

import numpy as np
from drawn_visits import OVAL, darker_than_skin, lesion
from PIL import Image
from plain_method import dermoscopic

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.analysis.method import Classifier, Method
from lesionkit.batch.analyze import analyze_batch
from lesionkit.batch.options import Options
from lesionkit.diagnose.diagnosis import Diagnosis

BLACK = (40, 25, 20)


def by_darkness(photo, outline):
    red = np.median(photo.view((8, 8), outline.box).pixels[2:6, 2:6, 0])
    return Diagnosis(0.6 if red < 55 else 0.3 if red < 85 else 0.02, None, bool(red < 85))


ANALYZER = Analyzer(Method("plain", darker_than_skin, Classifier(by_darkness)), judge=dermoscopic)


def mole(seed, **colours):
    return lesion(OVAL, seed, seed + 100, **colours)


class Clinic:
    def __init__(self, path):
        self.photos, self.table, self.study = path / "photos", path / "visits.csv", path / "study"
        self.rows = []
        self.photos.mkdir()

    def add(self, patient, lesion_id, date, pixels, **saving):
        name = f"{len(self.rows)}.jpg"
        Image.fromarray(pixels).save(self.photos / name, quality=95, **saving)
        self.rows.append((name, patient, lesion_id, date))
        return name

    def run(self, headers=("Image", "Patient", "Lesion", "Visit date")):
        with self.table.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([headers, *(row[: len(headers)] for row in self.rows)])
        summary = analyze_batch(self.photos, self.study, ANALYZER, options=Options(table=self.table))
        return "\n".join(summary.notices + summary.lines())

    @property
    def lesions(self):
        with (self.study / "lesions.csv").open(encoding="utf-8", newline="") as file:
            return {(row["patient_id"], row["lesion_id"]): row for row in csv.DictReader(file)}

    def record(self, *lesion):
        return (self.study / self.lesions[lesion]["record"]).read_text("utf-8")
