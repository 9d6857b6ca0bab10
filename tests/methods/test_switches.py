import pickle
from dataclasses import replace

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from drawn_hair import with_hair

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.analysis.methods import METHODS
from lesionkit.clean.black_hat import hair_mask
from lesionkit.cli.main import app
from lesionkit.errors import InputError
from lesionkit.evaluate.scores import overlap
from lesionkit.methods.stages import Stages
from lesionkit.models.model import Model, bundled, write_card
from lesionkit.photo.masks import read_mask


def with_card(folder, **changes):
    model = bundled("outline")
    write_card(model.path, replace(model.card, **changes), folder / "own.onnx")
    return folder / "own.onnx"


@pytest.fixture(scope="module")
def hairy(sample):
    return with_hair(sample[0], 25)


@pytest.mark.parametrize("method", METHODS)
def test_hair_removal_suits_every_method(method, hairy, sample):
    on, off = (Analyzer(method, hair_removal=wanted).segment(hairy).mask for wanted in (True, False))
    assert not np.array_equal(on, off)
    assert overlap(sample[1], on).jaccard > 0.6


@pytest.mark.parametrize(("tta", "passes"), [(False, 1), (True, 4)])
@pytest.mark.parametrize("trained_without_hair", [False, True])
def test_the_network_sees_its_flips_cleaned_as_in_training(
    tta, passes, trained_without_hair, hairy, tmp_path
):
    model, seen = Model(with_card(tmp_path, recipe={"settings": {"hair_removal": trained_without_hair}})), []
    model.run = lambda batch: seen.append(batch[0]) or batch[:, None, :, :, 0] / np.float32(255)
    pixels = cv2.resize(hairy, (256, 192), interpolation=cv2.INTER_AREA)
    Stages(model, tta=tta).mapped(pixels)
    assert len({picture.tobytes() for picture in seen}) == passes
    assert (hair_mask(seen[0]).sum() < hair_mask(pixels).sum() / 3) == trained_without_hair


def test_the_crf_moves_the_outline_a_little_and_leaves_its_confidence(sample, tmp_path):
    own = with_card(tmp_path, settings={"crf": {"spatial": 0, "bilateral": 8}})
    plain, refined = (Analyzer(segmenter=own, crf=crf).segment(sample[0]) for crf in (False, True))
    assert 0.85 < overlap(plain.mask, refined.mask).jaccard < 1
    assert refined.outline_confidence == plain.outline_confidence


def test_the_outline_runs_at_the_recipes_level_and_at_a_half_without_one(sample, tmp_path):
    low, half, unsaid, high = (
        Analyzer(segmenter=with_card(tmp_path, recipe={"settings": settings})).segment(sample[0]).outline
        for settings in ({"level": 0.2}, {"level": 0.5}, {}, {"level": 0.8})
    )
    assert low.area_px > half.area_px > high.area_px
    assert unsaid == half


def test_a_switch_that_does_not_suit_is_refused(tmp_path):
    with pytest.raises(InputError, match="kmeans-svm has no switch for test-time augmentation or the CRF"):
        Analyzer("kmeans-svm", tta=True, crf=True)
    with pytest.raises(InputError, match="no weights for the CRF"):
        Analyzer(segmenter=with_card(tmp_path, settings={}), crf=True)


def test_the_switches_reach_the_record_a_worker_and_the_command(sample_file, tmp_path):
    analyzer = Analyzer(hair_removal=True, tta=False)
    expected = analyzer.segment(sample_file).mask
    assert analyzer.record() != Analyzer().record()
    assert not np.array_equal(Analyzer().segment(sample_file).mask, expected)
    for copy in (Analyzer.from_record(analyzer.record()), pickle.loads(pickle.dumps(analyzer))):
        assert np.array_equal(copy.segment(sample_file).mask, expected)
    arguments = ["segment", str(sample_file), "-o", str(tmp_path / "masks"), "--hair-removal", "--no-tta"]
    assert CliRunner().invoke(app, arguments).exit_code == 0
    assert np.array_equal(read_mask(tmp_path / "masks" / "sample_segmentation.png"), expected)
