"""Methods whose answers are known, through `evaluate`, `calibrate` and their commands."""

import json
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from made_data import save

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.analysis.method import Classifier, Found, Method
from lesionkit.cli.main import app
from lesionkit.datasets.read import read_dataset
from lesionkit.diagnose.diagnosis import Diagnosis
from lesionkit.diagnose.isic import SEVEN
from lesionkit.errors import InputError
from lesionkit.evaluate.evaluation import evaluate
from lesionkit.evaluate.outcome import Outcome
from lesionkit.models.card import Card
from lesionkit.models.model import Model, bundled, write_card
from lesionkit.photo.geometry import Box
from lesionkit.photo.outline import Outline


@pytest.fixture
def clinic(sample, tmp_path):
    """Three shifted copies of the sample, and a file that is no photo."""
    folder = tmp_path / "clinic"
    for shift, name in enumerate("abcd"):
        save(folder / f"{name}.jpg", np.roll(sample[0], shift, axis=1))
        save(folder / f"{name}_mask.png", np.roll(sample[1], shift, axis=1))
    (folder / "d.jpg").write_text("not a photo")
    (folder / "table.csv").write_text("image,dx,site\na,mel,[red]arm\nb,nv,leg\nc,nv,leg\nd,mel,leg\n")
    return folder


def trained_on(folder, model, cases):
    path = folder / "mine.onnx"
    write_card(model.path, replace(model.card, name="mine", trained_on=frozenset(c.key for c in cases)), path)
    return path


def test_a_detectors_boxes_and_misses(clinic, sample):
    true = Outline.from_mask(sample[1])
    x0, y0, x1, y1 = true.box
    half = Found(true, box=Box(x0, y0, x1, (y0 + y1) / 2))
    method = Method("boxes", lambda photo, target: half)
    found = evaluate(clinic, Analyzer(method), only="outlines")
    ious = [one.box_iou for one in found.outcomes]
    assert ious[0] == pytest.approx(0.5) and ious[3] is None
    figures = found.to_dict()
    assert figures["box_iou"] == pytest.approx(sum(ious[:3]) / 4)
    assert (figures["good_boxes"], figures["missed_boxes"], figures["errors"]) == (0, 1, 1)
    assert 0.7 < figures["jaccard"] < 0.75 and "melanoma_auc" not in figures


def test_an_unreadable_photo_is_a_miss_in_every_figure(clinic, sample):
    classifier = Classifier(lambda photo, found: Diagnosis(0.9, None, True))
    method = Method("alarm", lambda photo, target: Found(Outline.from_mask(sample[1])), classifier)
    figures = evaluate(clinic, Analyzer(method)).to_dict()
    assert (figures["images"], figures["withheld"], figures["missed_outlines"]) == (4, 1, 1)
    assert (figures["melanomas_flagged"], figures["benign_cleared"], figures["melanoma_auc"]) == (
        0.5,
        0,
        0.25,
    )


def test_the_priors_are_divided_out_before_a_diagnosis_is_named(clinic):
    diagnosis = Diagnosis(0.3, dict(zip(SEVEN, (0.3, 0.7, 0, 0, 0, 0, 0), strict=True)))
    card = Card("c", "diagnosis", (8, 8), classes=SEVEN, priors=(0.1, 0.65, 0.05, 0.05, 0.05, 0.05, 0.05))
    outcome = Outcome(read_dataset(clinic).cases[0])
    assert outcome.with_diagnosis(diagnosis).named == "nv"
    divided = outcome.with_diagnosis(diagnosis, card)
    assert (divided.named, divided.called_melanoma, divided.melanoma_probability) == ("mel", True, 0.3)


def test_training_images_are_refused_or_left_out(clinic, tmp_path):
    cases = read_dataset(clinic).cases
    analyzer = Analyzer(classifier=trained_on(tmp_path, bundled("diagnosis"), cases[1:3]))
    with pytest.raises(InputError, match="mine was trained on 2 of these 4 images"):
        evaluate(clinic, analyzer)
    assert [one.case.id for one in evaluate(clinic, analyzer, skip_trained=True).outcomes] == ["a", "d"]
    assert evaluate(clinic, analyzer, only="outlines").summary.images == 4


def test_the_evaluate_command(clinic):
    printed = CliRunner().invoke(app, ["evaluate", str(clinic), "--by", "site"])
    assert printed.exit_code == 1  # for the unreadable photo
    assert all(text in printed.stdout for text in ("4 images", "Melanoma AUC", "[red]arm", "Errors (1): d ("))
    figures = json.loads(CliRunner().invoke(app, ["evaluate", str(clinic), "--json"]).stdout)
    wanted = (
        "jaccard",
        "dice",
        "thresholded_jaccard",
        "melanoma_auc",
        "balanced_accuracy",
        "calibration_error",
    )
    assert all(0 <= figures[name] <= 1 for name in wanted) and figures["jaccard"] > 0.5


def test_stored_outputs_score_as_the_method_does(clinic, tmp_path):
    for command in ("analyze", "segment"):
        CliRunner().invoke(app, [command, str(clinic), "-o", str(tmp_path / command)])
    direct, results, masks = (
        evaluate(clinic, one) for one in (Analyzer(), tmp_path / "analyze", tmp_path / "segment")
    )
    jaccards = [one.summary.figures["jaccard"].value for one in (direct, results, masks)]
    assert jaccards[0] > 0.5 and jaccards == pytest.approx([jaccards[0]] * 3)
    assert [(one.named, one.suspicious) for one in results.outcomes] == [
        (o.named, o.suspicious) for o in direct.outcomes
    ]
    assert not any("priors" in note for note in results.notes)


def test_the_check_command(clinic, tmp_path):
    model = trained_on(tmp_path, Model(bundled("outline").path), read_dataset(clinic).cases[:1])
    printed = CliRunner().invoke(app, ["check", str(clinic), "--model", str(model)])
    assert printed.exit_code == 1
    assert (
        "Unreadable photos: 1\n  d (" in printed.stdout and "trained the model mine: 1\n  a" in printed.stdout
    )
    found = json.loads(CliRunner().invoke(app, ["check", str(clinic), "--json"]).stdout)
    assert {"problem": "Near-duplicate photos", "names": ["a = b = c"]} in found["problems"]
