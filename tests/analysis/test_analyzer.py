import io
import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import lesionkit
from lesionkit.analysis.method import Found, Method
from lesionkit.analysis.result import COLUMNS, Result
from lesionkit.errors import InputError
from lesionkit.evaluate.scores import overlap
from lesionkit.photo.masks import read_mask
from lesionkit.photo.outline import Outline


@pytest.fixture(scope="module")
def result(sample):
    return lesionkit.analyze(sample[0], mm_per_pixel=0.02)


def test_the_sample_is_outlined_measured_and_diagnosed(result, sample):
    assert (result.status, result.warnings) == ("ok", ())
    assert overlap(sample[1], result.mask).jaccard > 0.85
    assert result.measurements.area_px == pytest.approx(result.mask.sum(), rel=0.005)
    assert result.measurements.diameter_mm == pytest.approx(0.02 * result.measurements.diameter_px, rel=1e-4)
    assert sum(result.diagnosis.probabilities.values()) == pytest.approx(1)
    assert result.diagnosis.melanoma_probability == result.diagnosis.probabilities["mel"]
    assert result.outline_confidence > 0.7


def test_an_own_outline_may_be_points_or_a_mask(result, sample):
    for own in (result.outline, result.outline.points, result.to_dict()["outline"], result.mask):
        found = lesionkit.analyze(sample[0], outline=own).measurements
        assert found.area_px == pytest.approx(result.measurements.area_px, rel=0.005)


@pytest.mark.parametrize(
    ("own", "cause"),
    [
        ("mask.png", "list of"),
        ([[1, 2], [3, 4]], "three points"),
        (np.ones((9, 9), np.uint8), "boolean"),
        (np.zeros((9, 9), bool), "empty"),
        (np.ones((9, 9), bool), "9 × 9"),
    ],
)
def test_a_wrong_outline_is_refused_by_its_cause(sample, own, cause):
    with pytest.raises(InputError, match=cause):
        lesionkit.analyze(sample[0], outline=own)


def test_a_scale_in_the_wrong_unit_and_a_lesion_of_few_pixels_are_warned_of(sample):
    assert lesionkit.analyze(sample[0], mm_per_pixel=20).warnings == ("implausible_scale",)
    small = [[300, 200], [330, 200], [330, 230], [300, 230]]
    assert "low_resolution" in lesionkit.analyze(sample[0], outline=small).warnings


def test_without_a_scale_there_are_no_millimetres(sample):
    row = lesionkit.analyze(sample[0]).to_row()
    assert tuple(row) == COLUMNS
    assert (row["area_mm2"], row["diameter_mm"], row["scale_source"]) == (None, None, None)


def test_a_path_bytes_an_image_and_an_array_give_one_result(sample, tmp_path):
    image = Image.fromarray(sample[0])
    image.save(path := tmp_path / "a.png")
    first, *others = (
        lesionkit.analyze(photo) for photo in (path, str(path), path.read_bytes(), image, sample[0])
    )
    assert all(other == first for other in others)


def test_a_result_survives_json(result):
    assert Result.from_dict(json.loads(json.dumps(result.to_dict(), allow_nan=False))) == result


def test_threads_and_workers_get_the_same_result(result, sample):
    analyzer = pickle.loads(pickle.dumps(lesionkit.Analyzer()))
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(lambda _: analyzer.analyze(sample[0], mm_per_pixel=0.02), range(8)))
    assert results == [result] * 8


def test_segment_gives_the_same_outline_and_nothing_else(result, sample):
    alone = lesionkit.Analyzer().segment(sample[0])
    assert (alone.outline, alone.measurements, alone.diagnosis) == (result.outline, None, None)


def test_half_a_photo_is_an_error(sample):
    Image.fromarray(sample[0]).save(file := io.BytesIO(), "JPEG")
    result = lesionkit.analyze(file.getvalue()[: file.tell() // 2])
    assert (result.status, result.mask, result.diagnosis) == ("error", None, None)
    assert result.message


def test_an_empty_outline_is_no_lesion_without_a_probability(sample):
    result = lesionkit.analyze(sample[0], Method("blind", lambda photo, target: Found(None)))
    assert (result.status, result.diagnosis, result.measurements) == ("no_lesion", None, None)
    assert "does not exclude" in result.message
    assert result.mask.shape == sample[1].shape
    assert not result.mask.any()


def test_a_method_of_ones_own_shares_measuring_and_diagnosis(sample):
    result = lesionkit.analyze(sample[0], Method("truth", lambda *_: Found(Outline.from_mask(sample[1]))))
    assert result.method == "truth"
    assert result.measurements.area_px == pytest.approx(sample[1].sum(), rel=0.005)
    assert result.diagnosis is not None


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "best"}, "Choose from: default"),
        ({"mm_per_pixel": -1}, "above zero"),
        ({"point": (9000, 5)}, "outside"),
        ({"box": (50, 50, 10, 10)}, "top left"),
        ({"point": (5, 5), "box": (0, 0, 9, 9)}, "not both"),
        ({"outline": Outline([(0, 0), (9, 0), (0, 9)], (10, 10))}, "10 × 10"),
    ],
)
def test_a_wrong_call_is_refused(sample, options, cause):
    with pytest.raises(InputError, match=cause):
        lesionkit.analyze(sample[0], **options)


def test_the_full_size_originals_are_outlined_as_the_experts_did(data):
    jaccards = []
    for path in sorted((data / "full-size").glob("*.jpg")):
        result = lesionkit.analyze(path)
        assert result.diagnosis is not None, path.name
        jaccards.append(
            overlap(read_mask(path.with_name(f"{path.stem}_segmentation.png")), result.mask).jaccard
        )
    assert len(jaccards) == 7
    assert np.mean(jaccards) > 0.75
