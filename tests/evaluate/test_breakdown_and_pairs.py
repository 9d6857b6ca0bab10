"""Tables of predictions whose right scores can be worked out by hand."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from made_data import lesion, save
from sklearn.metrics import roc_auc_score

from lesionkit.cli.main import app
from lesionkit.evaluate.evaluation import evaluate, evaluate_each

SEVEN = ["MEL", "NV", "BCC", "AKIEC", "BKL", "DF", "VASC"]


def table(path, **columns):
    names = [f"{path.parent.name}-{number}" for number in range(len(next(iter(columns.values()))))]
    path.parent.mkdir(exist_ok=True)
    pd.DataFrame({"image": names, **columns}).to_csv(path, index=False)
    return names


def clinic(folder, **columns):
    for seed, name in enumerate(table(folder / "truth.csv", **columns)):
        save(folder / f"{name}.jpg", lesion(seed)[0])
    return folder / "truth.csv"


def predicted(truth, name, **columns):
    table(truth.with_name(name), **columns)
    return truth.with_name(name)


def test_the_usual_columns_are_broken_down_unasked(tmp_path):
    truth = clinic(
        tmp_path,
        dx=["mel", "nv"] * 4,
        hospital=["north"] * 4 + ["south"] * 4,
        image_type=["dermoscopic"] * 6 + ["clinical: close-up"] * 2,
        fitzpatrick=["II"] * 6 + ["VI"] * 2,
        clin_size_long_diam_mm=[3, 4, 12, 14] * 2,
    )
    given = predicted(truth, "p.csv", melanoma=[0.9, 0.1] * 3 + [0.2, 0.3], suspicious=[1, 0] * 3 + [0, 0])
    by = evaluate(truth, given).by
    assert list(by) == ["source", "kind", "diameter", "skin_tone"]
    assert [part.figures["melanoma_auc"].value for part in by["source"].values()] == [1, 0.75]
    darkest = by["skin_tone"]["Fitzpatrick VI"].figures["melanomas_flagged"]
    assert (darkest.value, darkest.images, darkest.interval) == (0, 1, pytest.approx((0, 0.79), abs=0.01))
    assert (by["kind"]["camera"].images, by["diameter"]["0 to 6 mm"].melanomas) == (2, 2)


def test_several_data_sets_are_sources(tmp_path):
    sets = [clinic(tmp_path / name, dx=["mel", "nv"]) for name in ("a", "b")]
    (tmp_path / "p.csv").write_text("image,melanoma\na-0,0.9\na-1,0.1\nb-0,0.4\nb-1,0.6")
    parts = evaluate([truth.parent for truth in sets], tmp_path / "p.csv").by["source"]
    assert {name: part.figures["melanoma_auc"].value for name, part in parts.items()} == {"a": 1, "b": 0}


@pytest.mark.parametrize(
    ("third", "with_scc", "right"),
    [("scc", True, 1), ("akiec", True, 1), ("scc", False, 1), ("bcc", True, 2 / 3)],
)
def test_scc_counts_as_akiec_where_either_side_lacks_it(tmp_path, third, with_scc, right):
    truth = clinic(tmp_path, dx=["mel", "nv", third])
    columns = dict(zip([*SEVEN, "SCC"], np.eye(8)[[0, 1, 7 if with_scc else 3]].T, strict=True))
    given = predicted(truth, "p.csv", **columns | ({} if with_scc else {"SCC": [None] * 3}))
    assert evaluate(truth, given).summary.figures["balanced_accuracy"].value == pytest.approx(right)


def test_scc_and_akiec_differ_where_both_sides_have_them(tmp_path):
    truth = clinic(tmp_path, dx=["mel", "akiec", "scc"])
    given = predicted(truth, "p.csv", **dict(zip([*SEVEN, "SCC"], np.eye(8)[[0, 7, 7]].T, strict=True)))
    assert evaluate(truth, given).summary.figures["balanced_accuracy"].value == pytest.approx(2 / 3)


@pytest.mark.parametrize("words", [("melanoma", "nevus"), ("malignant", "benign")])
def test_swapped_labels_are_named(tmp_path, words):
    truth = clinic(tmp_path, diagnosis=words * 4)
    for given, swapped in (([0.9, 0.1] * 4, False), ([0.1, 0.9] * 4, True), ([None, 0.1] * 4, False)):
        notes = evaluate(truth, predicted(truth, "p.csv", melanoma=given)).notes
        assert any("look swapped" in note for note in notes) == swapped


def test_a_paired_difference_is_surer_than_either_figure(tmp_path):
    random, melanoma = np.random.default_rng(0), np.arange(120) % 3 == 0
    truth = clinic(tmp_path, melanoma=melanoma.astype(int))
    first = random.uniform(0, 0.7, 120) + 0.15 * melanoma
    second = first + 0.05 * melanoma
    paths = [predicted(truth, f"{name}.csv", melanoma=p) for name, p in (("a", first), ("b", second))]
    one, other = evaluate_each(truth, paths)
    gain, (low, high) = other.differences["melanoma_auc"], one.summary.figures["melanoma_auc"].interval
    assert gain.value == pytest.approx(roc_auc_score(melanoma, second) - roc_auc_score(melanoma, first))
    assert 0 < gain.interval[0] < gain.value < gain.interval[1] < gain.interval[0] + (high - low) / 3
    assert not one.differences


def test_the_command_compares_a_method_with_predictions(tmp_path):
    truth = clinic(tmp_path / "data", dx=["mel", "nv"] * 2)
    given, out = predicted(truth, "p.csv", melanoma=[0.9, 0.1] * 2), tmp_path / "out"
    words = ["evaluate", str(truth), "--method", "default", "--predictions", str(given), "-o", str(out)]
    assert "Paired difference from default" in CliRunner().invoke(app, words).stdout
    ours, theirs = json.loads((out / "evaluation.json").read_text())["evaluations"]
    assert theirs["differences"]["melanoma_auc"]["value"] == pytest.approx(1 - ours["melanoma_auc"])
    assert (out / "2/images.csv").is_file()
