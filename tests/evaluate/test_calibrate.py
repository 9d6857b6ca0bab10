import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.analysis.method import Classifier
from lesionkit.analysis.result import Result
from lesionkit.diagnose.calibration import calibrated, read_logits
from lesionkit.errors import InputError
from lesionkit.evaluate.calibrate import calibrate
from lesionkit.models.model import Model, bundled, write_card

COUNT = 400
RANDOM = np.random.default_rng(0)
LOGITS = np.column_stack([RANDOM.normal(-2, 2, COUNT), np.zeros(COUNT), np.full((COUNT, 5), -30)])
TRUE_CHANCE = 1 / (1 + np.exp(-LOGITS[:, 0]))
MELANOMA = RANDOM.random(COUNT) < TRUE_CHANCE


class Overconfident(Analyzer):
    """Reads each photo's logits from `LOGITS`, and has a card that makes too much of them."""

    def __init__(self, folder):
        model = bundled("diagnosis")
        card = replace(model.card, calibration={"scale": 2.0, "bias": [3.0, 0, 0, 0, 0, 0, 0]})
        write_card(model.path, card, folder / "old.onnx")
        self.classifier = Classifier(None, Model(folder / "old.onnx"))

    def analyze(self, photo):
        return Result("ok", diagnosis=read_logits(LOGITS[int(photo.stem)], self.diagnosis_card))


def clinic(folder, count):
    rows = [f"{n},{int(MELANOMA[n])},{'test' if n % 10 == 0 else 'train'}" for n in range(count)]
    (folder / "table.csv").write_text("\n".join(["image,melanoma,split", *rows]))
    for number in range(count):
        (folder / f"{number}.jpg").write_text(f"stands for photo {number}")
    return folder


def test_the_true_chances_are_recovered(tmp_path):
    analyzer = Overconfident(tmp_path)
    done = calibrate(clinic(tmp_path, COUNT), tmp_path / "new.onnx", analyzer)
    card, old = done.model.card, analyzer.diagnosis_card
    errors = [np.abs(calibrated(LOGITS, one)[:, 0] - TRUE_CHANCE).mean() for one in (old, card)]
    assert errors[0] > 0.15 and errors[1] < 0.04
    flagged = np.array([read_logits(row, card).suspicious for row in LOGITS])
    assert 0.9 < flagged[MELANOMA].mean() < 1
    assert done.after.figures["calibration_error"].value < done.before.figures["calibration_error"].value / 3
    assert card.operating_point["familiar"]["sensitivity"] == done.after.figures["melanomas_flagged"].value
    assert "other_clinics" not in card.operating_point and card.trained_on == old.trained_on
    assert len(card.calibrated_on - old.calibrated_on) == 360


@pytest.mark.parametrize(
    ("name", "cause"),
    [("new.onnx", "needs melanomas from 20 patients"), ("old.onnx", "exists"), ("out", "one model file")],
)
def test_refusals(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        calibrate(clinic(tmp_path, 30), tmp_path / name, Overconfident(tmp_path))


def test_the_command_on_real_photos_without_torch(data, tmp_path):
    script = "import sys; sys.modules['torch'] = None; from lesionkit.cli.main import main; main()"
    command = ["calibrate", data / "isic2017", "--split", "validation", "-o", tmp_path / "clinic.onnx"]
    done = subprocess.run(
        [sys.executable, "-c", script, *command], capture_output=True, text=True, check=True
    )
    assert "after, cross-validated" in done.stdout
    assert Analyzer(classifier=tmp_path / "clinic.onnx").diagnosis_card.priors[0] == pytest.approx(
        0.2, abs=0.03
    )
