from dataclasses import replace

import numpy as np
import pytest
import torch
from made_data import lesion, write_files

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.datasets.read import read_dataset
from lesionkit.diagnose.diagnosis import DIAGNOSES
from lesionkit.errors import InputError
from lesionkit.train import loop
from lesionkit.train.checkpoint import load_checkpoint
from lesionkit.train.networks.backbone import FromBytes
from lesionkit.train.networks.pyramid import Pyramid
from lesionkit.train.run import train
from lesionkit.train.tasks.outline import OutlineTask


@pytest.fixture(scope="module")
def run(tiny, outlined, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return folder, train(tiny, [outlined], folder)


def weights(folder):
    return load_checkpoint(folder / "checkpoint.safetensors")[0]


def test_the_network_learns(run):
    assert run[1].card.scores["jaccard"] > 0.7


def test_the_card_lists_the_training_images_by_hash_and_no_test_image(run, outlined, tiny):
    card = run[1].card
    assert card.trained_on == {case.key for case in read_dataset(outlined, "train").cases}
    assert card.calibrated_on == {case.key for case in read_dataset(outlined, "validation").cases}
    assert all(key.startswith("sha256:") for key in card.trained_on)
    assert (card.input_size, card.recipe["steps"]) == (tiny.size, tiny.steps)


def test_the_file_holds_no_path_of_the_training_machine(run):
    content = run[1].path.read_bytes()
    assert b"site-packages" not in content
    assert str(run[0].parent).encode() not in content


@pytest.mark.parametrize("shape", [(64, 64), (64, 128), (96, 32)])
def test_the_export_matches_torch(run, tiny, shape):
    network = FromBytes(Pyramid(tiny)).eval()
    network.load_state_dict(weights(run[0])["best"])
    batch = np.ascontiguousarray(np.tile(lesion(99)[0], (2, 2, 1))[None, : shape[0], : shape[1]])
    expected = loop.runner(network)(batch)
    assert np.ptp(expected) > 1
    np.testing.assert_allclose(run[1].run(batch), expected, atol=0.03)


def test_a_trained_model_serves_as_the_segmenter(run, sample):
    analyzer = Analyzer(segmenter=run[1].path)
    assert analyzer.segment(sample[0]).mask[288, 384]
    assert run[1].sha256 in [model["sha256"] for model in analyzer.record()["models"]]
    with pytest.raises(InputError, match="a model for outline, not for diagnosis"):
        Analyzer(classifier=run[1].path)


def test_a_stopped_run_resumes_to_the_same_weights(run, tiny, outlined, tmp_path, monkeypatch):
    calls = []
    loss = OutlineTask.loss

    def stopping(self, *tensors):
        calls.append(1)
        if len(calls) == 27:
            raise KeyboardInterrupt
        return loss(self, *tensors)

    monkeypatch.setattr(OutlineTask, "loss", stopping)
    with pytest.raises(KeyboardInterrupt):
        train(tiny, [outlined], tmp_path)
    train(tiny, [outlined], tmp_path)
    assert len(calls) < 27 + tiny.steps
    resumed = weights(tmp_path)
    for group, tensors in weights(run[0]).items():
        assert all(torch.equal(tensor, resumed[group][name]) for name, tensor in tensors.items()), group


def test_a_folder_is_not_resumed_with_another_recipe(run, tiny, outlined):
    with pytest.raises(InputError, match="another learning_rate"):
        train(replace(tiny, learning_rate=0.5), [outlined], run[0])


def test_data_without_what_the_task_needs_is_refused(tiny, tmp_path):
    photos = write_files(tmp_path / "photos", ["a.jpg", "b.jpg"])
    with pytest.raises(InputError, match="mask"):
        train(tiny, [photos], tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_table_of_diagnoses_gives_a_calibrated_classifier(tiny, sample, tmp_path):
    rows = "".join(f"p{n},{('mel', 'nv', 'bkl')[n % 3]},{'val' if n < 9 else 'train'}\n" for n in range(21))
    data = write_files(
        tmp_path / "data", [f"p{n}.jpg" for n in range(21)], texts={"labels.csv": "image,dx,split\n" + rows}
    )
    model = train(replace(tiny, task="diagnosis", steps=3), [data], tmp_path / "run")
    assert model.card.classes == DIAGNOSES
    assert model.card.priors[0] == pytest.approx(1 / 3, abs=0.05)
    assert model.card.operating_point["familiar"]["sensitivity"] == 1
    diagnosis = Analyzer(classifier=model.path).analyze(sample[0]).diagnosis
    assert sum(diagnosis.probabilities.values()) == pytest.approx(1)
