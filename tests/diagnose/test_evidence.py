from dataclasses import replace

import numpy as np
import pytest
from patch_model import patch_model
from scipy.special import logit

from lesionkit import Analyzer
from lesionkit.analysis.result import Result
from lesionkit.diagnose.diagnosis import DIAGNOSES
from lesionkit.diagnose.network import read_outputs
from lesionkit.models.card import Card
from lesionkit.photo.geometry import Box
from lesionkit.photo.read import read_photo
from lesionkit.report.figure import figure_svg


@pytest.fixture(scope="module")
def analyzer(tmp_path_factory):
    return Analyzer(classifier=patch_model(tmp_path_factory.mktemp("model") / "m.onnx"))


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("mirrored", [False, True])
def test_the_map_peaks_on_the_blue_spot_however_the_photo_lies(sample, analyzer, turns, mirrored):
    y, x = np.nonzero(sample[1])
    rows, columns = np.indices(sample[1].shape)
    spot = np.hypot(rows - y.mean() - 0.5 * y.std(), columns - x.mean() - x.std()) < 0.4 * y.std()
    planes = np.where(spot[..., None], np.uint8((60, 70, 110)), sample[0]), spot
    pixels, spot = (np.rot90(plane[::-1] if mirrored else plane, turns) for plane in planes)
    found = analyzer.analyze(pixels, kind="dermoscopic").evidence_map
    assert spot.flat[found.argmax()] and found.max() > 0 > np.median(found[found != 0])


def test_a_patch_has_the_part_in_the_log_odds_that_the_map_says():
    random = np.random.default_rng(0)
    patches, head, layer = (random.normal(size=shape) for shape in ((4, 4, 5), (5, 8), (5, 8)))
    calibration = {"scale": 0.7, "bias": random.normal(size=8).tolist(), "layer": layer.tolist()}
    card = Card("c", "diagnosis", (8, 8), classes=DIAGNOSES, calibration=calibration)

    def read(patches):
        mean = patches.mean(axis=(0, 1))
        outputs = {
            "patches": patches,
            "patch_logits": patches @ head,
            "embedding": mean,
            "logits": mean @ head,
        }
        return read_outputs(outputs, card, Box(0, 0, 8, 8))

    faded = patches.copy()
    faded[1, 2] *= 0.99
    fall = logit(read(patches).malignant_probability) - logit(read(faded).malignant_probability)
    assert fall == pytest.approx(0.01 * read(patches).evidence.values[1, 2] / 16, rel=0.01)


def test_the_map_is_stored_and_drawn_but_stays_out_of_the_json(sample, analyzer):
    photo = read_photo(sample[0])
    result = analyzer.analyze(photo, kind="dermoscopic")
    assert np.array_equal(Result.from_dict(result.to_dict(arrays=True)).evidence_map, result.evidence_map)
    assert "evidence" not in result.to_dict()["diagnosis"]
    drawn = [
        b'class="evidence"' in figure_svg(photo, one) for one in (result, replace(result, diagnosis=None))
    ]
    assert drawn == [True, False]
