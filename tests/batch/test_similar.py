import json

import numpy as np
import pytest
from click.testing import CliRunner
from made_data import save
from patch_model import patch_model

from lesionkit import Analyzer
from lesionkit.batch.analyze import analyze_batch
from lesionkit.batch.archive import Archive
from lesionkit.batch.options import Options
from lesionkit.cli.main import app
from lesionkit.datasets.hints import Hints
from lesionkit.errors import InputError

# Each photo's patient, diagnosis, and the colour that is added to its lesion.
ROWS = {
    "a": ("P-007", "mel", (0, 0, 24)),
    "a2": ("P-007", "mel", (0, 6, 24)),
    "b": ("<b>", "mel", (-8, 0, 20)),
    "c": ("c", "nv", (24, 0, 0)),
    "d": ("d", "mole", (20, 8, 0)),
    "e": ("", "mel", (0, 0, 22)),
    "f": ("f", "", (0, 0, 23)),
}


def tinted(sample, colour):
    return (sample[0] + sample[1][..., None] * np.array(colour)).clip(0, 255).astype(np.uint8)


@pytest.fixture(scope="module")
def folder(sample, tmp_path_factory):
    folder = tmp_path_factory.mktemp("similar")
    for name, (_, _, colour) in ROWS.items():
        save(folder / f"in/{name}.png", tinted(sample, colour))
    save(folder / "new.png", tinted(sample, (2, -4, 24)))
    lines = [f"{name},{patient},{diagnosis}" for name, (patient, diagnosis, _) in ROWS.items()]
    (folder / "t.csv").write_text("\n".join(["image,who,dx", *lines]))
    options = Options(table=folder / "t.csv", hints=Hints({"patient_id": "who"}), kind="dermoscopic")
    analyzer = Analyzer(classifier=patch_model(folder / "m.onnx"))
    analyze_batch(folder / "in", folder / "archive", analyzer, options=options, exports=["embeddings"])
    return folder


def similar(folder, photo, patient):
    archive = Archive(folder / "archive")
    result = archive.analyzer.analyze(folder / photo, kind="dermoscopic")
    return [case.image.removesuffix(".png") for case in archive.similar(result, patient)]


def test_the_nearest_come_first_one_a_patient_and_only_with_patient_and_diagnosis(folder):
    found = similar(folder, "new.png", "new")
    assert found[:2] == ["a", "b"] and sorted(found[2:]) == ["c", "d"]


@pytest.mark.parametrize(
    ("photo", "patient"), [("new.png", "P-007"), ("new.png", "p7"), ("in/a.png", "typo")]
)
def test_never_the_same_patient(folder, photo, patient):
    assert sorted(similar(folder, photo, patient)) == ["b", "c", "d"]


def test_the_archive_says_how_often_it_is_right(folder):
    assert "right diagnosis for 100% of 5 photos" in Archive(folder / "archive").agreement()[0]
    with pytest.raises(InputError, match="has a patient_id"):
        Archive(folder / "archive", Hints({"patient_id": ""}))


def test_the_embeddings_are_exported(folder):
    saved = np.load(folder / "archive/exports/embeddings.npz")
    result = Archive(folder / "archive").analyzer.analyze(folder / "in/b.png", kind="dermoscopic")
    assert saved["embedding"][list(saved["image"]).index("b.png")] == pytest.approx(
        result.embedding, rel=1e-3
    )


def test_the_command(folder, tmp_path):
    words = ["similar", str(folder / "new.png"), "--archive", str(folder / "archive")]
    assert "--patient" in str(CliRunner().invoke(app, words).exception)
    printed = CliRunner().invoke(app, [*words, "--patient", "<b>", "--json", "-o", str(tmp_path / "s.html")])
    assert json.loads(printed.stdout)["similar"][0]["diagnosis"] == "melanoma"
    page = (tmp_path / "s.html").read_text(encoding="utf-8")
    assert page.count("<img src=") == 4 and "patient &lt;b&gt;" in page
