"""Files that the release 0189e3b wrote open whole. write_0189e3b.py says how each came about."""

import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
from made_data import lesion, save
from plain_method import dermoscopic, files_of, plain_analyzer, rows_of

import lesionkit
from lesionkit.analysis.analyzer import Analyzer
from lesionkit.analysis.result import Result
from lesionkit.batch.analyze import analyze_batch
from lesionkit.batch.review import Review
from lesionkit.diagnose.diagnosis import DIAGNOSES
from lesionkit.errors import InputError
from lesionkit.evaluate.calibrate import calibrate
from lesionkit.photo.masks import read_mask
from lesionkit.photo.read import read_photo
from lesionkit.report.table import rows_of as stored_rows
from lesionkit.study import format_1
from lesionkit.study.folder import ResultsFolder
from lesionkit.study.store import store_path
from lesionkit.train.checkpoint import load_checkpoint
from lesionkit.train.recipe import read_recipe
from lesionkit.train.run import train

RESULTS = Path("results")
SIDES = {"corrected": 60, "edited": 70, "overruled": 80, "redrawn": 85, "pending": 90, "none": 0}


@pytest.fixture(autouse=True)
def released(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("0189e3b.tar.xz")) as archive:
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    with closing(sqlite3.connect(store_path(RESULTS))) as db, db:
        db.create_function("moved", 1, lambda image: json.dumps(str(tmp_path / "photos" / image)))
        db.execute("UPDATE photos SET source = moved(image)")


def read_json(name):
    return json.loads(Path(name).read_bytes())


def holds(new, old):
    """Whether it has all that the old JSON has."""
    if isinstance(old, dict):
        return all(name in new and holds(new[name], value) for name, value in old.items())
    return new == old


def names_in(value):
    return {name: names_in(part) for name, part in value.items()} if isinstance(value, dict) else None


def assert_every_decision_stands(old, sides=SIDES):
    rows = rows_of(RESULTS)
    for name, side in sides.items():
        row = rows[f"{name}.jpg"]
        assert (row["review"], float(row["area_px"] or 0)) == ("corrected", pytest.approx(side**2, abs=1))
        assert read_mask(RESULTS / row["mask"]).sum() == side**2
    assert {name: rows[f"{name}.jpg"]["review"] for name in ("accepted", "excluded", "ward/plain")} == {
        "accepted": "accepted",
        "excluded": "excluded",
        "ward/plain": "",
    }
    assert float(rows["accepted.jpg"]["area_px"]) == pytest.approx(float(old["accepted.jpg"]["area_px"]))
    assert (rows["corrected.jpg"]["mm_per_pixel"], rows["corrected.jpg"]["scale_source"]) == ("0.1", "ruler")
    assert not (RESULTS / "masks/excluded_segmentation.png").exists()
    assert set(old["accepted.jpg"]) - {"site", "table_image"} <= set(rows["accepted.jpg"])


def test_a_results_folder_opens_with_every_result():
    old, folder = rows_of(RESULTS), ResultsFolder(RESULTS)
    new = {row["image"]: row for row in stored_rows(folder)}
    assert list(new) == list(old) and folder.exports == ["coco", "yolo"]
    for image, row in old.items():
        for column in ("status", "review", "site", "message"):
            assert (new[image][column] or "") == row[column]
        for column in ("area_mm2", "melanoma_probability", "p_nv", "outline_confidence"):
            assert new[image][column] == (pytest.approx(float(row[column]), 1e-3) if row[column] else None)


def test_its_review_goes_on_without_a_run():
    old, review = rows_of(RESULTS), Review(RESULTS)
    review.write_report()
    assert_every_decision_stands(old)
    assert review.reopen("excluded.jpg").result.measurements.area_px == 65**2
    earlier = review.folder.history("overruled.jpg")[0]
    assert review.undo("overruled.jpg", earlier.time).result.measurements.area_px == pytest.approx(
        75**2, abs=1
    )


@pytest.mark.parametrize("lost", [None, "run.json", "corrections/corrected.jpg.json"])
def test_a_run_keeps_its_decisions_even_of_a_photo_that_was_away_and_is_renamed(lost):
    old = rows_of(RESULTS)
    if lost:
        (RESULTS / lost).write_text("{")
    for _ in range(2):
        analyze_batch("photos", RESULTS, plain_analyzer())
        assert_every_decision_stands(old)
    Path("gone.jpg").rename("photos/back.jpg")
    analyze_batch("photos", RESULTS, plain_analyzer())
    assert_every_decision_stands(old, SIDES | {"back": 55})


def test_a_damaged_store_gets_its_decisions_from_the_old_corrections():
    old = rows_of(RESULTS)
    store_path(RESULTS).write_bytes(b"no database" * 1000)
    for _ in range(2):
        analyze_batch("photos", RESULTS, plain_analyzer())
    assert_every_decision_stands(old)


def test_a_migration_that_is_cut_short_leaves_the_old_files_as_they_were(monkeypatch):
    def failing(store, image, migrate=format_1._migrate_decision):
        if image == "redrawn.jpg":
            raise InputError("The disk is full.")
        migrate(store, image)

    old, before = rows_of(RESULTS), files_of(RESULTS)
    with monkeypatch.context() as patch, pytest.raises(InputError, match="full"):
        patch.setattr(format_1, "_migrate_decision", failing)
        ResultsFolder(RESULTS)
    del before[".lesionkit-outputs"]
    assert before.items() <= files_of(RESULTS).items()
    analyze_batch("photos", RESULTS, plain_analyzer())
    assert_every_decision_stands(old)
    kept = files_of(RESULTS / ".lesionkit/format-1")
    assert kept == {name: content for name, content in before.items() if name.startswith("corrections/")}


def test_a_results_json_is_read_whole_and_a_comparison_keeps_its_names():
    result, comparison = read_json("result.json"), read_json("comparison.json")
    for old in (result, comparison["before"]):
        assert holds(Result.from_dict(old).to_dict(), old)
    new = lesionkit.compare("photos/accepted.jpg", "photos/accepted.jpg", analyzer=plain_analyzer())
    assert holds(names_in(json.loads(json.dumps(new.to_dict()))), names_in(comparison))


@pytest.mark.parametrize("name", ["trained.onnx", "calibrated.onnx"])
def test_a_model_answers_as_it_did(name):
    old = Result.from_dict(read_json("answers.json")[name])
    new = Analyzer(classifier=name).classifier.diagnose(read_photo("photos/accepted.jpg"), old.outline)
    assert new.probabilities == pytest.approx(old.diagnosis.probabilities, abs=2e-3)
    assert new.suspicious == old.diagnosis.suspicious


def test_a_report_says_what_an_old_calibration_measured():
    analyze_batch("photos/accepted.jpg", "new", Analyzer(classifier="calibrated.onnx"))
    assert "44 photos of the clinic" in Path("new/report.html").read_text("utf-8")


def test_a_stopped_training_goes_on():
    checkpoint = Path("stopped/checkpoint.safetensors")
    before = load_checkpoint(checkpoint)[1]
    model = train(read_recipe("tiny.toml"), ["cases"], "stopped")
    after = load_checkpoint(checkpoint)[1]
    assert (before["step"], after["step"], after["history"][0]) == (2, 4, before["history"][0])
    assert model.card.classes == DIAGNOSES


def test_a_model_can_be_calibrated_again_and_fine_tuned():
    names = [f"{('mel', 'nv')[number % 2]}/{number}.png" for number in range(42)]
    for number, name in enumerate(names):
        save(Path("clinic", name), lesion(500 + number)[0])
    old = Analyzer(classifier="calibrated.onnx", judge=dermoscopic)
    card = calibrate("clinic", "again.onnx", old).model.card
    assert (
        card.classes == old.diagnosis_card.classes and card.calibrated_on > old.diagnosis_card.calibrated_on
    )
    assert [row["melanomas"] for row in card.operating_point["measured"]] == [21]

    changes = ["start_from=again.onnx", "steps=1", "batch_size=2", "learning_rate=1e-9"]
    tuned = train(read_recipe("fine-tune-diagnosis", changes), ["cases"], "tuned")
    pixels = lesion(0)[0][None, :64, :64]
    assert tuned.run(pixels)[0, :7] == pytest.approx(old.classifier.model.run(pixels)[0], abs=0.05)
