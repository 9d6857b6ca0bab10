from dataclasses import replace

import numpy as np
import onnxruntime
import pytest
from made_data import lesion, save
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from lesionkit.analysis.method import Target
from lesionkit.analysis.papers import kmeans_svm
from lesionkit.errors import InputError
from lesionkit.photo.read import read_photo
from lesionkit.train.recipe import read_recipe
from lesionkit.train.run import train
from lesionkit.train.svm import SvmSettings, fit_svm


def test_the_graph_gives_scikit_learns_margins():
    random = np.random.default_rng(0)
    labels = random.choice([0, 1, 4], 150)
    features = (random.normal(labels[:, None] / 3, 1, (150, 5)) * [1, 10, 100, 1, 1]).astype(np.float32)
    graph = fit_svm(features, labels, SvmSettings(penalty=2, gamma=0.5)).SerializeToString()
    margins = onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"]).run(
        None, {"x": features}
    )[0]
    points = StandardScaler().fit_transform(features)
    for kind in (0, 1, 4):
        machine = SVC(C=2, gamma=0.1, class_weight="balanced").fit(points, labels == kind)
        assert margins[:, kind] == pytest.approx(machine.decision_function(points), abs=0.01)
    assert (margins[:, 2] == -1).all()


def kind_of_lesion(seed):
    """Odd seeds are bluish and coarse-grained, and stand for melanoma."""
    pixels, mask = lesion(seed)
    if seed % 2:
        grain = np.random.default_rng(seed).integers(0, 60, (30, 40, 1), np.uint8).repeat(3, 0).repeat(3, 1)
        pixels[mask] += grain[mask] + np.uint8((0, 0, 30))
    return pixels


def write_data(folder, diagnoses):
    for seed in range(30):
        save(folder / ("validation" if seed < 10 else "train") / f"p{seed}.png", kind_of_lesion(seed))
    (folder / "a.csv").write_text("image,dx\n" + "".join(f"p{n},{diagnoses[n % 2]}\n" for n in range(30)))
    return folder


def test_the_recipe_trains_a_calibrated_classifier(tmp_path):
    recipe = replace(read_recipe("svm"), hold_out=0)
    recipe = replace(recipe, settings=recipe.settings | {"most_per_class": 8})
    model = train(recipe, [write_data(tmp_path / "data", ("nv", "mel"))], tmp_path / "run")
    assert (len(model.card.trained_on), len(model.card.calibrated_on)) == (16, 10)
    for seed, expected in ((100, "nv"), (101, "mel")):
        photo, method = read_photo(kind_of_lesion(seed)), kmeans_svm(model)
        diagnosis = method.classifier.diagnose(photo, method.outline(photo, Target(photo.field)).outline)
        assert diagnosis.probabilities[expected] > 0.5
        assert diagnosis.suspicious is None


def test_data_without_melanoma_is_refused(tmp_path):
    with pytest.raises(InputError, match="need melanomas"):
        train(read_recipe("svm"), [write_data(tmp_path / "data", ("nv", "bkl"))], tmp_path / "run")
