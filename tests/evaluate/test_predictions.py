import csv
import json

import numpy as np
import pandas as pd
import pytest
from made_data import lesion, save, write_files
from PIL import Image

from lesionkit.datasets.read import read_dataset
from lesionkit.errors import InputError
from lesionkit.evaluate.evaluation import evaluate
from lesionkit.evaluate.write import write_evaluations

CLASSES = ["MEL", "NV", "BCC", "AKIEC", "BKL", "DF", "VASC"]
IDS = [f"ISIC_{number:07}" for number in range(28)]
TRUTH = "image,dx,site\na,mel,arm\nb,mel,leg\nc,nv,arm\nd,nv,leg\n"


def scored(folder, predictions, **options):
    return evaluate(folder / "data", folder / predictions, **options).to_dict()


def four_cases(folder, predictions):
    write_files(
        folder / "data", [f"{n}.jpg" for n in "abcd"], [f"{n}_mask.png" for n in "abcd"], {"t.csv": TRUTH}
    )
    return write_files(folder, texts={"p.csv": predictions})


def test_outline_scores_equal_the_isic_scorers(tmp_path):
    write_files(tmp_path / "data", [f"{n}.jpg" for n in IDS], [f"truth/{n}_segmentation.png" for n in IDS])
    for seed, name in enumerate(IDS):
        shifted = np.roll(lesion(seed)[1], seed // 2, axis=1) & (seed != 5)
        save(tmp_path / f"masks/{name}_segmentation.png", shifted)
    isic = pytest.importorskip("isic_challenge_scoring")
    official = isic.SegmentationScore.from_dir(tmp_path / "data/truth", tmp_path / "masks").macro_average
    official = official.rename({"threshold_jaccard": "thresholded_jaccard"}).to_dict()
    ours = scored(tmp_path, "masks")
    assert 0 < official["thresholded_jaccard"] < official["jaccard"] - 0.05
    assert {name: ours[name] for name in official} == pytest.approx(official)


def test_diagnosis_scores_equal_the_isic_scorers(tmp_path):
    index = pd.Index(IDS, name="image")
    truth = pd.DataFrame(np.eye(7)[np.r_[0:21, 0:3, 0:3, 1] % 7], index, CLASSES)
    given = (truth * 0.3 + np.random.default_rng(1).uniform(0, 0.7, truth.shape)).round(1)  # with ties
    truth.to_csv(write_files(tmp_path / "data", [f"{name}.jpg" for name in IDS]) / "truth.csv")
    given[::-1].to_csv(tmp_path / "p.csv")
    weights = pd.DataFrame(1.0, index, ["score_weight", "validation_weight"])
    isic = pytest.importorskip("isic_challenge_scoring")
    official = isic.ClassificationScore(truth, given, weights, isic.ClassificationMetric.BALANCED_ACCURACY)
    ours = scored(tmp_path, "p.csv")
    assert ours["balanced_accuracy"] == pytest.approx(official.overall)
    assert ours["melanoma_auc"] == pytest.approx(official.per_category.at["MEL", "auc"])
    assert ours["melanoma_average_precision"] == pytest.approx(official.per_category.at["MEL", "ap"])


def test_a_missing_mask_counts_as_zero(tmp_path):
    write_files(four_cases(tmp_path, "") / "masks", masks=["a.png", "b.png", "c_segmentation.png"])
    ours = scored(tmp_path, "masks")
    assert (ours["images"], ours["jaccard"], ours["precision"], ours["missed_outlines"]) == (4, 0.75, 0.75, 1)
    assert "melanoma_auc" not in ours


def test_a_withheld_probability_is_a_miss(tmp_path):
    table = "image;melanoma_probability;suspicious\na;0,9;true\nb;;\nc;20%;false\n"
    ours = scored(four_cases(tmp_path, table), "p.csv")
    assert (ours["images"], ours["withheld"], ours["melanoma_auc_answered"]) == (4, 2, 1)
    assert ours["melanoma_auc"] == (1 + 1 + 0 + 0.5) / 4
    assert ours["balanced_accuracy"] == ours["melanomas_flagged"] == ours["benign_cleared"] == 0.5


def test_predictions_kept_beside_the_truth_are_not_read_as_truth(tmp_path):
    (four_cases(tmp_path, "") / "data/p.csv").write_text("image,melanoma\na,1\nb,0\nc,0\nd,0\n")
    ours = scored(tmp_path, "data/p.csv")
    assert (ours["images"], ours["melanoma_auc"]) == (4, 0.75)


def test_figures_by_a_column(tmp_path):
    four_cases(tmp_path, "image,MEL\na,0.9\nb,0.1\nc,0.2\nd,0.3\n")
    by_site = scored(tmp_path, "p.csv", by=["Site"])["by"]["Site"]
    assert {site: part["melanoma_auc"] for site, part in by_site.items()} == {"arm": 1, "leg": 0}
    with pytest.raises(InputError, match="The columns are: image, dx, site"):
        scored(tmp_path, "p.csv", by=["sex"])


def test_figures_by_the_size_of_the_true_mask(tmp_path):
    four_cases(tmp_path, "")
    for name, rows in zip("abcd", (3, 20, 20, 60), strict=True):
        truth = np.broadcast_to(np.arange(90)[:, None] < rows, (90, 120))
        save(tmp_path / f"data/{name}_mask.png", truth)
        save(tmp_path / f"masks/{name}.png", truth & (name != "d"))
    parts = scored(tmp_path, "masks", by=["lesion_size"])["by"]["lesion_size"]
    found = {size: (part["images"], part["jaccard"]) for size, part in parts.items()}
    assert found == {"small": (1, 1), "medium": (2, 1), "large": (1, 0)}


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("image,MEL\na,87\n", "row 2: MEL is 87, but must be from 0 to 1"),
        ("image,MEL\na,0.1\na.jpg,0.2\n", "rows that clash"),
        ("image,guess\na,0.1\n", "no column of probabilities"),
        ("image,MEL\nz,0.1\n", "named after a photo of the data set, such as a"),
        (f"image,{','.join(CLASSES)}\na,1,0,0,,0,0,0\n", "only some of the diagnoses"),
    ],
)
def test_bad_predictions_are_refused(tmp_path, table, cause):
    with pytest.raises(InputError, match=cause):
        scored(four_cases(tmp_path, table), "p.csv")


def test_a_mask_of_another_size_is_refused(tmp_path):
    save(four_cases(tmp_path, "") / "masks/a_segmentation.png", np.ones((9, 12), bool))
    with pytest.raises(InputError, match="12 × 9 pixels, but the true mask has 120 × 90"):
        scored(tmp_path, "masks")


@pytest.mark.parametrize(
    ("rows", "split"), [("a,1\nb,1\nc,1", "test"), ("b,1", "validation"), ("a,1", "train")]
)
def test_the_split_is_the_one_predicted_and_is_named(tmp_path, rows, split):
    write_files(tmp_path / "data", ["train/a.jpg", "val/b.jpg", "test/c.jpg"], texts={"t.csv": TRUTH})
    ours = scored(write_files(tmp_path, texts={"p.csv": f"image,MEL\n{rows}"}), "p.csv")
    assert (ours["split"], ours["images"]) == (split, 1)
    assert any(f"this is the {split} split" in note for note in ours["notes"])


def test_confidence_is_judged_by_the_failures_that_it_puts_first(tmp_path):
    names = IDS[:10]
    write_files(tmp_path / "data", [f"{n}.jpg" for n in names], [f"{n}_mask.png" for n in names])
    confidences = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.1, 0.85)  # The last two have no outline.
    table = "image,p_mel,outline_confidence\n" + "".join(
        f"{n},,{c}\n" for n, c in zip(names, confidences, strict=True)
    )
    write_files(tmp_path / "run", masks=[f"masks/{n}.png" for n in names[:8]], texts={"results.csv": table})
    ours = scored(tmp_path, "run")
    assert (ours["failed_outlines"], ours["above_expert_agreement"]) == (0.2, 0.8)
    assert (ours["failed_in_least_confident_fifth"], ours["confidence_auc"]) == (0.5, (8 + 2) / 16)


def test_the_folder_has_a_row_an_image_and_no_stale_picture(tmp_path):
    names = ["=1+1", "$x^{$ 名"]
    truth = f"image,dx\n{names[0]},mel\n{names[1]},nv\n"
    data = write_files(
        tmp_path / "data", [f"{n}.jpg" for n in names], [f"{n}_mask.png" for n in names], {"t.csv": truth}
    )
    table = f"image,MEL\n{names[0]},0.8\n"
    run = write_files(tmp_path / "run", masks=[f"masks/{names[0]}.png"], texts={"results.csv": table})
    out = data / "scores"
    write_evaluations([evaluate(data, run)], out)
    with (out / "images.csv").open(encoding="utf-8") as file:
        rows = {row["image"]: (row["status"], row["jaccard"], row["dx"]) for row in csv.DictReader(file)}
    assert rows == {"'=1+1": ("ok", "1.0", "mel"), names[1]: ("missing", "0.0", "nv")}
    assert json.loads((out / "evaluation.json").read_text())["jaccard"] == 0.5
    assert [np.asarray(Image.open(path)).std() > 5 for path in out.glob("*.png")] == [True] * 6
    assert (len(read_dataset(data).cases), read_dataset(data).problems) == (2, [])
    write_evaluations([evaluate(data, run, only="diagnoses")], out)
    assert {path.name for path in out.glob("*.png")} == {
        "roc-images.png",
        "calibration.png",
        "worst-diagnoses.png",
    }


def test_the_column_that_is_taken_for_the_probability_is_named(tmp_path):
    four_cases(tmp_path, "image,probability,prediction\na,0.9,1\nb,0.8,1\nc,0.1,0\nd,0.2,0\n")
    assert (
        'p.csv: "probability" is taken for the probability of melanoma.' in scored(tmp_path, "p.csv")["notes"]
    )
