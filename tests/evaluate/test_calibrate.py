"""A clinic of made-up lesions, whose true chances are known."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from made_data import save
from patch_model import patch_model
from scipy.special import softmax

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.analysis.method import Classifier
from lesionkit.analysis.result import Result
from lesionkit.diagnose.diagnosis import DIAGNOSES
from lesionkit.diagnose.network import read_outputs
from lesionkit.errors import InputError
from lesionkit.evaluate.calibrate import calibrate
from lesionkit.evaluate.refit import threshold_for
from lesionkit.evaluate.scores import auc
from lesionkit.evaluate.text import calibration_lines
from lesionkit.models.card import Card
from lesionkit.models.model import Model, bundled, write_card

COUNT, ALL = 400, 2000
RANDOM = np.random.default_rng(0)
LOGITS = np.column_stack([RANDOM.normal(-2, 2, ALL), np.zeros(ALL), np.full((ALL, 6), -6)])
EMBEDDINGS = RANDOM.normal(3, 1, (ALL, 12))
TRUE_CHANCE = softmax(LOGITS, axis=1)[:, 0]
MELANOMA = RANDOM.random(ALL) < TRUE_CHANCE
POINT = {"priors": (0.125,) * 8, "operating_point": {"threshold": 0.3}, "population": "elsewhere"}
OVERCONFIDENT = {"scale": 2.0, "bias": [3.0, *[0] * 7]}
CARD = Card("old", "diagnosis", (8, 8), classes=DIAGNOSES, calibration=OVERCONFIDENT, **POINT)


class MadeUp(Analyzer):
    """Reads each photo's outputs from the arrays above, by its number."""

    def __init__(self, model):
        self.classifier = Classifier(None, model)

    def analyze(self, photo, kind=None, **_):
        return Result(
            "ok", photo_kind=kind, diagnosis=answers(self.diagnosis_card, [int(photo.stem)], kind)[0]
        )


def answers(card, numbers=range(COUNT, ALL), kind=None):
    outputs = ({"logits": LOGITS[n], "embedding": EMBEDDINGS[n]} for n in numbers)
    return [read_outputs(one, card.for_kind(kind)) for one in outputs]


def chances(card):
    return np.array([one.melanoma_probability for one in answers(card)])


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    path = tmp_path_factory.mktemp("old") / "old.onnx"
    write_card(bundled("svm").path, replace(CARD, camera=POINT | {"calibration": OVERCONFIDENT}), path)
    return MadeUp(Model(path))


def refitted(folder, analyzer, melanoma=MELANOMA, count=COUNT, name="new.onnx", **options):
    rows = [
        f"{n},{'mel' if melanoma[n] else 'nv'},{'test' if n % 10 == 0 else 'train'}" for n in range(count)
    ]
    (folder / "table.csv").write_text("\n".join(["image,dx,split", *rows]))
    for number in range(count):
        (folder / f"{number}.jpg").write_text(f"stands for photo {number}")
    return calibrate(folder, folder / name, analyzer, **options)


def test_the_true_chances_are_recovered_and_noise_gets_no_layer(tmp_path, old):
    done = refitted(tmp_path, old, sensitivity=0.85)
    card, one = done.model.card, done.kinds["dermoscopic"]
    errors = [np.abs(chances(each) - TRUE_CHANCE[COUNT:]).mean() for each in (CARD, card)]
    assert errors[0] > 0.15 and errors[1] < 0.04 and not one.new_layer
    flagged = np.array([answer.suspicious for answer in answers(card)])
    assert flagged[MELANOMA[COUNT:]].mean() == pytest.approx(0.85, abs=0.08)
    assert one.gains["calibration_error"].interval[1] < 0
    assert card.operating_point["measured"][0]["sensitivity"] == one.after.figures["melanomas_flagged"].value
    assert len(card.calibrated_on) == 360 and card.for_kind("camera").calibration == OVERCONFIDENT
    assert any("0.85 (chosen)" in line for line in calibration_lines(done))


def test_a_carcinoma_is_still_known_after_a_sheet_without_any(tmp_path, old):
    card = refitted(tmp_path, old).model.card
    outputs = {"logits": np.array([-2, 0, 4, -6, -6, -6, -6, -6]), "embedding": EMBEDDINGS[0]}
    carcinoma = read_outputs(outputs, card)
    assert carcinoma.suspicious and carcinoma.probabilities["bcc"] > 0.9


def test_a_last_layer_learns_what_the_logits_miss_and_can_be_refitted(tmp_path, old):
    melanoma = LOGITS[:, 0] + 3 * (EMBEDDINGS[:, 0] - 3) > 0
    done = refitted(tmp_path, old, melanoma)
    one, scores = (
        done.kinds["dermoscopic"],
        [auc(melanoma[COUNT:], chances(c)) for c in (CARD, done.model.card)],
    )
    assert one.new_layer and scores[0] < 0.85 and scores[1] > 0.95
    assert one.after.figures["melanoma_auc"].value == pytest.approx(scores[1], abs=0.03)
    again = refitted(tmp_path, MadeUp(done.model), melanoma, name="again.onnx")
    assert auc(melanoma[COUNT:], chances(again.model.card)) > 0.95


def test_a_prevalence_moves_the_probabilities_and_no_verdict(tmp_path, old):
    as_given, rare = (refitted(tmp_path, old, name=f"{p}.onnx", prevalence=p) for p in (None, 0.02))
    weights = np.where(MELANOMA[COUNT:], 0.02 / MELANOMA.mean(), 0.98 / (1 - MELANOMA.mean()))
    assert np.average(chances(rare.model.card), weights=weights) == pytest.approx(0.02, abs=0.005)
    verdicts = [[one.suspicious for one in answers(done.model.card)] for done in (as_given, rare)]
    assert verdicts[0] == verdicts[1]
    point = rare.kinds["dermoscopic"].tradeoff.after[0.95]
    found, alarms = 0.02 * point.flagged, 0.98 * (1 - point.cleared)
    assert point.ppv == pytest.approx(found / (found + alarms))
    assert point.npv == pytest.approx((0.98 - alarms) / (1 - found - alarms))


def test_camera_photos_refit_their_own_kind(tmp_path, old):
    card = refitted(tmp_path, old, kind="camera").model.card
    assert card.calibration == OVERCONFIDENT and card.for_kind("camera").calibration["scale"] < 1.5


@pytest.mark.parametrize(("count", "wanted"), [(20, 0.95), (45, 0.9)])
def test_a_threshold_flags_new_melanomas_as_often_as_asked(count, wanted):
    thresholds = [threshold_for(wanted, row) for row in np.random.default_rng(1).random((3000, count))]
    assert 1 - np.mean(thresholds) == pytest.approx(wanted, abs=0.003)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"count": 30}, "needs melanomas from 20 patients"),
        ({"name": "table.csv"}, "one model file"),
        ({"melanoma": ~MELANOMA}, "labels look swapped"),
        ({"sensitivity": 95}, "between 0.5 and 1"),
        ({"sensitivity": 0.999}, "needs melanomas from 999 patients"),
        ({"prevalence": 0}, "between 0 and 1"),
    ],
)
def test_refusals(tmp_path, old, options, cause):
    with pytest.raises(InputError, match=cause):
        refitted(tmp_path, old, **options)
    assert not (tmp_path / "new.onnx").exists()


def test_a_model_is_never_overwritten(old):
    with pytest.raises(InputError, match="exists"):
        calibrate("anything", old.classifier.model.path, old)


def test_the_command_needs_no_torch(sample, tmp_path):
    for number in range(44):
        blue = (number % 2) * 12 + number // 2
        tinted = (sample[0] + sample[1][..., None] * np.array([0, 0, blue])).clip(0, 255).astype(np.uint8)
        save(tmp_path / f"clinic/{('nv', 'mel')[number % 2]}/{number}.jpg", tinted[::2, ::2])
    script = (
        "import sys; from lesionkit.cli.main import app; "
        "app(standalone_mode=False); assert 'torch' not in sys.modules"
    )
    command = [
        "calibrate",
        "clinic",
        "--kind",
        "dermoscopic",
        "--classifier",
        patch_model(tmp_path / "m.onnx"),
    ]
    done = subprocess.run(
        [sys.executable, "-c", script, *command, "-o", "new.onnx"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "after, cross-validated" in done.stdout and (tmp_path / "new.onnx.png").is_file()
    card = Model(tmp_path / "new.onnx").card
    (row,) = card.operating_point["measured"]
    assert row.keys() == {"source", "sensitivity", "specificity", "melanomas", "benign"}
    assert (row["melanomas"], row["benign"]) == (22, 22) and card.priors[0] == pytest.approx(0.5, abs=0.07)
