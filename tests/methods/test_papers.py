import pickle
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.analysis.method import Target
from lesionkit.analysis.papers import yolo_fuzzy
from lesionkit.analysis.result import WARNINGS
from lesionkit.diagnose.diagnosis import DIAGNOSES
from lesionkit.evaluate.evaluation import evaluate
from lesionkit.evaluate.scores import overlap
from lesionkit.gate.suitability import Kind, Verdict
from lesionkit.methods.yolo_fuzzy import fuzzy_outline
from lesionkit.methods.yolo_grabcut import grabcut_outline
from lesionkit.models.model import bundled
from lesionkit.photo.outline import Outline
from lesionkit.photo.read import read_photo

NAMES = ("yolo-grabcut", "yolo-fuzzy", "kmeans-svm")


def skin_only(sample, size=(768, 576)):
    return cv2.resize(sample[0][:110, 620:], size, interpolation=cv2.INTER_CUBIC)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "framing",
    [
        lambda plane: plane,
        lambda plane: np.rot90(plane),
        lambda plane: plane[:, 96:672],
        lambda plane: plane[80:480],
        lambda plane: plane[::3, ::3],
    ],
    ids=["landscape", "portrait", "square", "wide", "small"],
)
def test_the_sample_is_outlined_in_any_framing(sample, name, framing):
    pixels, mask = (np.ascontiguousarray(framing(plane)) for plane in sample)
    result = Analyzer(name).segment(pixels)
    assert overlap(mask, result.mask).jaccard > 0.8
    assert 0 <= result.outline_confidence <= 1
    assert (result.box is None) == (name == "kmeans-svm")


@pytest.mark.parametrize("name", NAMES[:2])
def test_a_lesion_that_fills_the_frame_is_outlined_from_its_box(sample, name):
    pixels, mask = (np.ascontiguousarray(plane[140:420, 200:570]) for plane in sample)
    assert overlap(mask, Analyzer(name).segment(pixels).mask).jaccard > 0.85


def test_each_method_diagnoses_as_its_paper_does(sample):
    grabcut, fuzzy, svm = (Analyzer(name).analyze(sample[0]).diagnosis for name in NAMES)
    assert grabcut.suspicious is not None
    assert 0 < fuzzy.melanoma_probability < 1
    assert (fuzzy.probabilities, fuzzy.suspicious, svm.suspicious) == (None, None, None)
    assert {*svm.probabilities} == {*DIAGNOSES} - {"scc"}
    assert sum(svm.probabilities.values()) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("outline", [grabcut_outline, fuzzy_outline])
def test_a_miss_suggests_the_default_and_borrows_no_outline(sample, outline):
    photo = read_photo(skin_only(sample))
    found = outline(photo, Target(photo.field), bundled("yolo"))
    assert (found.outline, found.box) == (None, None)
    assert "default" in WARNINGS[found.warnings[0]]


@pytest.mark.parametrize("name", NAMES[1:])
def test_the_users_own_outline_gets_a_probability(sample, name):
    speck = Outline([(700, 5), (706, 5), (706, 11)], (768, 576))
    for outline in (Outline.from_mask(sample[1]), speck):
        assert 0 < Analyzer(name).analyze(sample[0], outline=outline).diagnosis.melanoma_probability < 1


@pytest.mark.parametrize("name", NAMES)
def test_a_second_lesion_is_reported_and_can_be_pointed_at(sample, name):
    pixels, masks = skin_only(sample), np.zeros((2, 576, 768), bool)
    for mask, (x, y, step) in zip(masks, ((220, 150, 2), (520, 40, 3)), strict=True):
        mole, shape = (plane[::step, ::step] for plane in sample)
        mask[y:, x:][: shape.shape[0], : shape.shape[1]] = shape[:, : 768 - x]
        pixels[mask] = mole[shape]
    analyzer = Analyzer(
        name, judge=lambda photo: Verdict(Kind.DERMOSCOPIC)
    )  # A collage need not pass for skin.
    main, other = (analyzer.segment(pixels, point=point) for point in (None, (648, 132)))
    assert "several_lesions" in main.warnings
    assert overlap(masks[0], main.mask).jaccard > 0.7
    assert overlap(masks[1], other.mask).jaccard > 0.7


def test_the_first_pass_can_be_had_alone_and_is_the_looser(sample):
    first, both = (
        Analyzer(yolo_fuzzy(bundled("yolo"), passes)).segment(sample[0]).outline for passes in (1, 2)
    )
    assert first.area_px > both.area_px


@pytest.mark.parametrize("name", NAMES)
def test_threads_and_workers_give_the_same_outline(sample, name):
    analyzer = Analyzer(name)
    expected = pickle.loads(pickle.dumps(analyzer)).segment(sample[0]).outline
    with ThreadPoolExecutor(3) as threads:
        assert all(result.outline == expected for result in threads.map(analyzer.segment, [sample[0]] * 3))


@pytest.mark.parametrize(("name", "most_mb"), [("yolo", 12), ("svm", 3)])
def test_the_bundled_models_are_small_and_carry_their_cards(name, most_mb):
    model = bundled(name)
    assert model.path.stat().st_size <= most_mb * 1e6
    assert model.card.calibration and model.card.licence and model.card.population
    assert model.card.trained_on.isdisjoint(model.card.calibrated_on)


@pytest.mark.parametrize("name", NAMES)
def test_real_photos_at_full_size_agree_with_the_experts(data, name):
    assert evaluate(data / "full-size", Analyzer(name), only="outlines").to_dict()["jaccard"] > 0.7
