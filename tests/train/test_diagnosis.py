from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from made_data import lesion, write_files

from lesionkit import Analyzer
from lesionkit.datasets.case import Case
from lesionkit.diagnose.diagnosis import DIAGNOSES
from lesionkit.diagnose.network import lesion_outputs
from lesionkit.models.card import Card
from lesionkit.photo.read import read_photo
from lesionkit.train import calibration, mix
from lesionkit.train.augment.faults import SPOILERS
from lesionkit.train.corpus import FOLDER
from lesionkit.train.recipe import read_recipe
from lesionkit.train.run import train
from lesionkit.train.store import Sample
from lesionkit.train.tasks.diagnosis import DiagnosisTask


def case(diagnosis, folder="a", number=0, **facts):
    return Case(
        f"{folder}{number}", Path("x"), None, diagnosis, diagnosis == "mel", columns={FOLDER: folder}, **facts
    )


class Coloured(list):
    """Flat photos in place of a store."""

    __hash__ = object.__hash__

    def __init__(self, cases, colours):
        super().__init__(
            Sample(np.full((32, 32, 3), colour, np.uint8), np.ones((32, 32))) for colour in colours
        )
        self.cases = cases


@pytest.mark.parametrize(
    ("melanoma", "malignant", "names"),
    [
        (False, False, "nv bkl df vasc"),
        (False, None, "nv bcc akiec bkl df vasc scc"),
        (None, True, "mel bcc akiec scc"),
    ],
)
def test_a_partial_label_allows_several_diagnoses(melanoma, malignant, names):
    allowed = Case("a", Path("a"), melanoma=melanoma, malignant=malignant).possible()
    assert np.array(DIAGNOSES)[allowed].tolist() == names.split()


def test_melanoma_is_drawn_equally_often_in_each_source_and_sources_by_their_root():
    cases = [case("mel")] * 40 + [case("nv")] * 360 + [case("mel", "b")] * 70 + [case("bcc", "b")] * 30
    drawn = np.add.reduceat(mix.chances(cases, ""), [0, 40, 400, 470])
    assert drawn / drawn.sum() == pytest.approx([0.2, 0.7 * 2 / 3, 0.1, 0.7 / 3])


@pytest.mark.filterwarnings("ignore:Number of distinct clusters")
def test_a_device_without_melanomas_explains_its_naevi_by_itself():
    cases = [case("nv")] * 550 + [case("mel")] * 50
    leanings = mix.leanings(Coloured(cases, [(240, 150, 190)] * 300 + [(200, 170, 140)] * 300), "")
    assert leanings[0, 0] < -2 < 0 < leanings[-1, 0]


def test_the_loss_rewards_any_diagnosis_that_a_partial_label_allows(tiny):
    task = DiagnosisTask(replace(tiny, task="diagnosis", network="pooled"))
    benign = torch.from_numpy(Case("a", Path("a"), melanoma=False, malignant=False).possible())[None]
    mel, nv, _, _, bkl, *_ = (task.loss(6 * row[None], benign, torch.zeros(1, 8)) for row in torch.eye(8))
    assert nv == pytest.approx(bkl)
    assert mel > 10 * nv


def test_the_threshold_serves_the_hardest_source_and_rests_on_a_hundred_melanomas():
    easy, hard, few = np.linspace(0.5, 1, 1000), np.linspace(0.1, 1, 101), np.array([0.01])
    sources = np.repeat(["easy", "hard", "few"], [1000, 101, 1])
    threshold = calibration.safe_threshold(np.concatenate([easy, hard, few]), sources)
    assert 0.95 <= np.mean(hard >= threshold) <= 0.97


def test_each_kind_of_photo_gets_its_own_calibration():
    names = {"dermoscopic": ["mel", "nv", "nv", "nv"], "camera": ["mel", "nv"]}
    cases = [case(own[n % len(own)], kind, n, kind=kind) for kind, own in names.items() for n in range(120)]
    blank = Card("x", "diagnosis", (32, 32), classes=DIAGNOSES)
    card = Card.from_json(calibration.fitted(blank, cases, np.zeros((240, 8)), "photos", 1).to_json())
    assert [card.for_kind(kind).priors[0] for kind in names] == pytest.approx([0.25, 0.5], abs=0.01)
    assert calibration.fitted(blank, cases[:130], np.zeros((130, 8)), "photos", 1).for_kind("camera") is None


@given(st.sampled_from(list(SPOILERS)), st.floats(0.05, 1), st.integers(0, 99))
def test_a_fault_changes_the_picture_but_not_its_shape(name, strength, seed):
    pixels = lesion(seed)[0]
    spoiled = SPOILERS[name](pixels, strength, np.random.default_rng(seed))
    assert (spoiled.shape, spoiled.dtype) == (pixels.shape, pixels.dtype)
    assert not np.array_equal(spoiled, pixels)


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    rows = "".join(
        f"p{n},{('mel', 'nv', 'benign')[n % 3]},{'val' if n < 6 else 'train'}\n" for n in range(15)
    )
    texts = {"labels.csv": "image,dx,split\n" + rows}
    return write_files(tmp_path_factory.mktemp("labelled"), [f"p{n}.jpg" for n in range(15)], texts=texts)


@pytest.fixture(scope="module")
def recipe(tiny):
    return replace(tiny, task="diagnosis", network="attentive", backbone="test_vit", steps=3, size=(64, 64))


@pytest.fixture(scope="module")
def first(recipe, labelled, tmp_path_factory):
    return train(recipe, [labelled], tmp_path_factory.mktemp("first"))


def test_rows_that_say_only_benign_are_learned_from(first):
    assert len(first.card.trained_on) == 9


def test_partial_labels_alone_tell_a_better_network_from_a_worse(recipe):
    cases = [replace(case(None, number=n), melanoma=n < 2, malignant=n < 2) for n in range(4)]
    validation = Coloured(cases, [(0, 0, 0)] * 4)
    task = DiagnosisTask(replace(recipe, size=(32, 32)))
    right = np.outer([1, 1, -1, -1], np.eye(8)[0])
    better, worse = (task.score(lambda _, s=s: s * right, validation) for s in (1, -1))
    assert better["goal"] > worse["goal"]


def test_the_patches_add_up_to_the_answer(first, sample):
    photo = read_photo(sample[0])
    outputs = lesion_outputs(photo, photo.field.grown(-0.3), first)
    assert outputs["patches"].mean((0, 1)) == pytest.approx(outputs["embedding"], abs=1e-4)
    assert outputs["patch_logits"].mean((0, 1)) == pytest.approx(outputs["logits"], abs=1e-4)


def test_a_teacher_changes_what_is_learned(first, recipe, labelled, tmp_path):
    taught = train(replace(recipe, teacher=str(first.path), settings={"faults": 0.5}), [labelled], tmp_path)
    batch = lesion(0)[0][None, :64, :64]
    assert "taught by" in taught.card.licence
    assert not np.allclose(taught.run(batch), first.run(batch))


def test_the_bundled_diagnosis_can_be_fine_tuned(labelled, sample, tmp_path):
    tuning = read_recipe(
        "fine-tune-diagnosis", ["steps=1", "batch_size=2", "learning_rate=1e-9", "quantise=false"]
    )
    told = []
    model = train(tuning, [labelled], tmp_path, tell=told.extend)
    assert any("what no case has: basal cell carcinoma" in line for line in told)
    tuned = Analyzer(classifier=model.path).analyze(sample[0]).diagnosis
    assert np.corrcoef(tuned.embedding, Analyzer().analyze(sample[0]).diagnosis.embedding)[0, 1] > 0.97
