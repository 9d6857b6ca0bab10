"""Tiny models in other people's conventions, whose answers NumPy can work out."""

import numpy as np
import onnx
import pytest
from click.testing import CliRunner
from made_data import save
from onnx import TensorProto, helper, numpy_helper
from scipy.special import expit, softmax

from lesionkit import Analyzer
from lesionkit.cli.main import app
from lesionkit.errors import InputError
from lesionkit.evaluate.adopt import give_card
from lesionkit.evaluate.evaluation import evaluate

ALPHABETICAL = ["akiec", "bcc", "bkl", "df", "mel", "nv", "vasc"]
WEIGHTS = np.random.default_rng(0).normal(size=(3, 7)).astype(np.float32)


def model(path, shape, nodes, opset=17, **weights):
    graph = helper.make_graph(
        nodes,
        "theirs",
        [helper.make_tensor_value_info("pixels", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(np.float32(value), name) for name, value in weights.items()],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=8), path)
    return path


def classifier(folder, shape=(1, 3, 64, 64), count=7, last="Identity", opset=17):
    """A linear function of the mean colour."""
    nodes = [
        helper.make_node(
            "ReduceMean", ["pixels"], ["mean"], axes=(1, 2) if shape[3] == 3 else (2, 3), keepdims=0
        ),
        helper.make_node("MatMul", ["mean", "w"], ["z"]),
        helper.make_node(last, ["z"], ["logits"]),
    ]
    return model(folder / "theirs.onnx", shape, nodes, opset, w=WEIGHTS[:, :count])


def test_classes_in_another_order_from_the_whole_photo(sample, tmp_path):
    made = give_card(
        classifier(tmp_path), tmp_path / "m.onnx", ALPHABETICAL, gives="logits", pixels="imagenet"
    )
    colour = (sample[0].mean(axis=(0, 1)) / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    result = Analyzer(classifier=made.path).analyze(sample[0])
    right = dict(zip(ALPHABETICAL, softmax(colour @ WEIGHTS), strict=True))
    assert result.diagnosis.probabilities == pytest.approx(right, abs=0.005)
    assert result.diagnosis.suspicious is None and "foreign_classifier" in result.warnings


def test_one_probability_from_old_operators_with_channels_last_and_blue_first(sample, tmp_path):
    theirs = classifier(tmp_path, ("n", "h", "w", 3), 1, "Sigmoid", opset=11)
    words = f"card {theirs} -o {tmp_path}/m.onnx --classes mel --gives probabilities --pixels unit --bgr"
    assert "--size" in str(CliRunner().invoke(app, words).exception)
    assert CliRunner().invoke(app, f"{words} --size 96 64").exit_code == 0
    diagnosis = Analyzer(classifier=tmp_path / "m.onnx").analyze(sample[0]).diagnosis
    right = expit(sample[0].mean(axis=(0, 1))[::-1] / 255 @ WEIGHTS[:, 0])
    assert (diagnosis.melanoma_probability, diagnosis.probabilities) == (
        pytest.approx(right, abs=0.005),
        None,
    )


@pytest.mark.parametrize("classes", [["lesion"], ["skin", "lesion"]])
def test_an_outline_model_of_fixed_size_is_scored_but_not_on_its_training_photos(sample, tmp_path, classes):
    green = sample[0][..., 1]
    level = (np.percentile(green[sample[1]], 75) + np.median(green[~sample[1]])) / 2
    kernel = np.array([[0, 0, 0], [0, -0.2, 0]])[-len(classes) :, :, None, None]
    nodes = [helper.make_node("Conv", ["pixels", "w", "b"], ["logits"])]
    theirs = model(
        tmp_path / "t.onnx", (1, 3, 128, 128), nodes, w=kernel, b=[0, 0.2 * level][-len(classes) :]
    )
    data = save(tmp_path / "data/a.png", sample[0]).parent
    save(data / "a_mask.png", sample[1])
    made = give_card(theirs, tmp_path / "m.onnx", classes, gives="logits", pixels="bytes")
    assert evaluate(data, Analyzer(segmenter=made.path)).summary.figures["jaccard"].value > 0.7
    seen = give_card(theirs, tmp_path / "s.onnx", classes, gives="logits", pixels="bytes", trained_on=[data])
    with pytest.raises(InputError, match="was trained on 1"):
        evaluate(data, Analyzer(segmenter=seen.path))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"classes": ["mel", "nv"]}, "of 2 classes"),
        ({"classes": ["melanoma"]}, "Unknown classes: melanoma"),
        ({"classes": ["lesion"]}, "outline model"),
        ({"gives": "probabilities", "pixels": "bytes"}, "they are logits"),
        ({"pixels": "1,2"}, "three means"),
        ({"size": (32, 32)}, "takes pictures of 64 × 64"),
        ({"model": __file__}, "not a readable ONNX model"),
    ],
)
def test_a_wrong_description_is_refused(tmp_path, change, cause):
    right = {"model": classifier(tmp_path), "classes": ALPHABETICAL, "gives": "logits", "pixels": "unit"}
    with pytest.raises(InputError, match=cause):
        give_card(output=tmp_path / "m.onnx", **right | change)
    assert not (tmp_path / "m.onnx").exists()
