import shutil
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from made_data import lesion, save, write_files
from PIL import Image

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.datasets.read import read_dataset
from lesionkit.diagnose.diagnosis import DIAGNOSES
from lesionkit.errors import InputError
from lesionkit.segment.network import lesion_map
from lesionkit.train import loop
from lesionkit.train.checkpoint import load_checkpoint
from lesionkit.train.corpus import FOLDER
from lesionkit.train.networks.backbone import FromBytes
from lesionkit.train.networks.unet import UNet
from lesionkit.train.postprocessing import WEIGHTS
from lesionkit.train.recipe import read_recipe
from lesionkit.train.run import train
from lesionkit.train.tasks.outline import OutlineTask


@pytest.fixture(scope="module")
def run(small, outlined, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return folder, train(small, [outlined], folder)


def weights(folder):
    return load_checkpoint(folder / "checkpoint.safetensors")[0]


def test_the_network_learns(run):
    assert run[1].card.scores["jaccard"] > 0.7


def test_the_card_lists_the_training_images_by_hash_and_no_test_image(run, outlined, small):
    card = run[1].card
    assert card.trained_on == {case.key for case in read_dataset(outlined, "train").cases}
    assert card.calibrated_on == {case.key for case in read_dataset(outlined, "validation").cases}
    assert all(key.startswith("sha256:") for key in card.trained_on)
    assert (card.input_size, card.recipe["steps"]) == (small.size, small.steps)


def test_the_file_holds_no_path_of_the_training_machine(run):
    content = run[1].path.read_bytes()
    assert b"site-packages" not in content
    assert str(run[0].parent).encode() not in content


def test_the_export_holds_the_best_weights(run, small):
    network = FromBytes(UNet(small)).eval()
    network.load_state_dict(weights(run[0])["best"])
    batch = np.ascontiguousarray(lesion(99)[0][None, :64, :96])
    expected = loop.runner(network)(batch)
    assert np.ptp(expected) > 1
    np.testing.assert_allclose(run[1].run(batch), expected, atol=0.03)


def test_it_leaves_learning_curves_and_the_weights_of_a_crf(run):
    folder, model = run
    assert [line.split(",")[0] for line in (folder / "history.csv").read_text().split()] == [
        "step",
        "20",
        "40",
    ]
    assert Image.open(folder / "curves.png").width > 300
    assert model.card.settings["crf"] in WEIGHTS
    assert model.card.scores["jaccard_tta_crf"] > 0.7


def test_a_trained_model_serves_as_the_segmenter(run, sample):
    analyzer = Analyzer(segmenter=run[1].path)
    assert analyzer.segment(sample[0]).mask[288, 384]
    assert run[1].sha256 in [model["sha256"] for model in analyzer.record()["models"]]
    with pytest.raises(InputError, match="a model for outline, not for diagnosis"):
        Analyzer(classifier=run[1].path)


def test_a_stopped_run_resumes_to_the_same_weights(run, small, outlined, tmp_path, monkeypatch):
    calls = []
    loss = OutlineTask.loss

    def stopping(self, *tensors):
        calls.append(1)
        if len(calls) == 27:
            raise KeyboardInterrupt
        return loss(self, *tensors)

    monkeypatch.setattr(OutlineTask, "loss", stopping)
    with pytest.raises(KeyboardInterrupt):
        train(small, [outlined], tmp_path)
    train(small, [outlined], tmp_path)
    assert len(calls) < 27 + small.steps
    resumed = weights(tmp_path)
    for group, tensors in weights(run[0]).items():
        assert all(torch.equal(tensor, resumed[group][name]) for name, tensor in tensors.items()), group


def test_a_folder_is_not_resumed_with_another_recipe(run, small, outlined):
    with pytest.raises(InputError, match="another learning_rate"):
        train(replace(small, learning_rate=0.5), [outlined], run[0])


def test_data_without_what_the_task_needs_is_refused(small, tmp_path):
    photos = write_files(tmp_path / "photos", ["a.jpg", "b.jpg"])
    with pytest.raises(InputError, match="mask"):
        train(small, [photos], tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_folder_is_not_resumed_after_a_mask_was_corrected(small, tmp_path, monkeypatch):
    data = write_files(tmp_path / "data", [f"{n}.jpg" for n in range(8)], [f"{n}_mask.bmp" for n in range(8)])
    recipe, folder = replace(small, hold_out=0.3, steps=1), data / "run"
    monkeypatch.setattr("lesionkit.train.run.export", lambda *_: sys.exit())
    for _ in range(2):  # The run's own files, though among the data, do not change the data.
        with pytest.raises(SystemExit):
            train(recipe, [data], folder)
    save(data / "3_mask.bmp", lesion(50)[1])  # of the same length
    with pytest.raises(InputError, match="other data"):
        train(recipe, [data], folder)


@pytest.mark.parametrize(
    "name", ["tiny.onnx", "history.csv", "training.json", "checkpoint.safetensors", "cache/a"]
)
def test_a_users_file_is_never_written_over(name, small, outlined, tmp_path):
    write_files(tmp_path, texts={name: "mine"})
    with pytest.raises(InputError, match="lesionkit did not write it"):
        train(small, [outlined], tmp_path)
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["mine"]


def test_a_damaged_photo_is_named_before_training(small, outlined, tmp_path):
    data = shutil.copytree(outlined, tmp_path / "data")
    (data / "train" / "p3.jpg").write_bytes((data / "train" / "p3.jpg").read_bytes()[:900])
    with pytest.raises(InputError, match=r"p3\.jpg"):
        train(small, [data], tmp_path / "run")
    assert not (tmp_path / "run" / "checkpoint.safetensors").exists()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"batch_size": 1}, "two or more"),
        ({"network": "pyramid", "backbone": "no_such_net"}, "not a model of timm"),
        ({"network": "pyramid", "backbone": "test_vit"}, "does not suit"),
    ],
)
def test_a_recipe_that_cannot_train_is_refused(changes, cause, small, outlined, tmp_path):
    with pytest.raises(InputError, match=cause):
        train(replace(small, **changes), [outlined], tmp_path)


def test_diagnoses_without_a_melanoma_are_refused_before_training(tiny, tmp_path):
    table = {"a.csv": "image,dx\n" + "".join(f"p{n},nv\n" for n in range(8))}
    data = write_files(tmp_path / "data", [f"p{n}.jpg" for n in range(8)], texts=table)
    with pytest.raises(InputError, match="has no melanoma"):
        train(replace(tiny, task="diagnosis", network="pooled", hold_out=0.3), [data], tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_external_data_must_be_external(tiny, tmp_path):
    rows = "".join(f"p{n},{('mel', 'nv')[n % 2]}\n" for n in range(12))
    data = write_files(
        tmp_path / "data", [f"p{n}.jpg" for n in range(12)], texts={"a.csv": "image,dx\n" + rows}
    )
    with pytest.raises(InputError, match="is not external"):
        train(
            replace(tiny, task="diagnosis", network="pooled", hold_out=0.4),
            [data],
            tmp_path / "run",
            external=data,
        )


def test_a_fine_tuned_model_starts_good_and_lists_what_its_start_has_seen(run, tmp_path):
    for seed in range(100, 112):
        for name, plane in zip((f"{seed}.png", f"{seed}_mask.png"), lesion(seed), strict=True):
            save(tmp_path / "data" / name, plane)
    start = run[1].card
    recipe = read_recipe("fine-tune-outline", [f"start_from={run[1].path}", "steps=2", "batch_size=4"])
    with pytest.raises(InputError, match="not the network that the recipe describes"):
        train(replace(recipe, halvings=3), [tmp_path / "data"], tmp_path / "run")
    card = train(recipe, [tmp_path / "data"], tmp_path / "run").card
    assert card.scores["jaccard"] > 0.7
    assert card.trained_on > start.trained_on
    assert len(card.trained_on | card.calibrated_on) == len(start.trained_on | start.calibrated_on) + 12
    assert start.licence in card.licence.partition("fine-tuned")[2]
    assert card.recipe["start_from"] == "tiny.onnx"


def test_an_ensemble_averages_its_members_and_can_be_fine_tuned(small, run, outlined, tmp_path):
    recipe = replace(small, members={"same": {}, "wide": {"width": 12, "steps": 3}})
    model = train(recipe, [outlined], tmp_path / "run")
    batch, outputs = np.ascontiguousarray(lesion(99)[0][None, :64, :96]), []
    for part in recipe.parts():
        network = FromBytes(UNet(part)).eval()
        network.load_state_dict(weights(tmp_path / "run" / "members" / part.name)["best"])
        outputs.append(loop.runner(network)(batch))
    np.testing.assert_allclose(outputs[0], run[1].run(batch), atol=0.03)
    np.testing.assert_allclose(model.run(batch), np.mean(outputs, axis=0), atol=0.03)
    with pytest.raises(InputError, match="another members in its recipe"):
        train(replace(recipe, members={"same": {}}), [outlined], tmp_path / "run")

    further = read_recipe(
        "fine-tune-outline", [f"start_from={model.path}", "steps=2", "members.same.steps=1"]
    )
    assert [(part.width, part.steps) for part in further.parts()] == [(8, 1), (12, 2)]
    tuned = train(replace(further, batch_size=4, learning_rate=1e-9), [outlined], tmp_path / "further")
    np.testing.assert_allclose(tuned.run(batch), model.run(batch), atol=0.5)


def test_a_teacher_softens_the_training_masks_only(small, run, outlined, tmp_path):
    recipe = replace(small, teacher=str(run[1].path), steps=2)
    card = train(recipe, [outlined], tmp_path).card
    assert (card.recipe["teacher"], "taught by tiny" in card.licence) == ("tiny.onnx", True)
    plain, taught = ({path.read_bytes() for path in each.glob("cache/*.bin")} for each in (run[0], tmp_path))
    assert [len(data) for data in plain & taught] == [4 * 4 * 64 * 64]  # the four validation photos
    task, case = OutlineTask(recipe), read_dataset(outlined, "train").cases[0]
    sample = task.prepare(case)
    halfway = (sample.mask + 255 * (values := lesion_map(sample.pixels, run[1].run, 4)) / values.max()) / 2
    np.testing.assert_allclose(task.taught(run[1], case).mask, halfway, atol=0.51)
    with pytest.raises(InputError, match="another teacher"):
        train(replace(recipe, teacher="unet"), [outlined], tmp_path)
    with pytest.raises(InputError, match="A teacher is"):
        train(replace(recipe, teacher="diagnosis"), [outlined], tmp_path)


def test_balance_draws_each_data_set_equally_often(small, outlined):
    case = read_dataset(outlined).cases[0]
    kinds = [("a", "nv")] * 4 + [("a", "mel"), ("b", None)]
    cases = [replace(case, columns={FOLDER: folder}, diagnosis=name) for folder, name in kinds]
    assert OutlineTask(small, balance=True).chances(cases) == pytest.approx([1 / 6] * 4 + [1 / 3, 1])


def test_a_table_of_diagnoses_gives_a_calibrated_classifier(tiny, sample, tmp_path):
    rows = "".join(f"p{n},{('mel', 'nv', 'bkl')[n % 3]},{'val' if n < 9 else 'train'}\n" for n in range(21))
    data = write_files(
        tmp_path / "data", [f"p{n}.jpg" for n in range(21)], texts={"labels.csv": "image,dx,split\n" + rows}
    )
    recipe, told = (
        replace(tiny, task="diagnosis", network="pooled", backbone="test_efficientnet", steps=3),
        [],
    )
    model = train(recipe, [data], tmp_path / "run", tell=told.extend)
    assert any(line.startswith("Do not rely") for line in told)
    assert model.card.classes == DIAGNOSES
    assert model.card.priors[0] == pytest.approx(1 / 3, abs=0.05)
    result = Analyzer(classifier=model.path).analyze(sample[0])
    assert "rough_classifier" in result.warnings
    diagnosis = result.diagnosis
    assert sum(diagnosis.probabilities.values()) == pytest.approx(1)
    assert diagnosis.suspicious is None
