import base64
import pickle
import re
from xml.etree import ElementTree

import numpy as np
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_data import save
from PIL import Image

import lesionkit
from lesionkit import Analyzer
from lesionkit.batch.analyze import analyze_batch
from lesionkit.batch.options import Options
from lesionkit.batch.review import Review
from lesionkit.errors import InputError
from lesionkit.evaluate.scores import overlap
from lesionkit.photo.geometry import Box
from lesionkit.photo.grid import Grid

EXPORTS = ["probability-maps", "crops", "embeddings", "steps"]


@pytest.fixture
def out(sample, tmp_path):
    save(tmp_path / "in/007.png", sample[0])
    save(tmp_path / "in/deep/turned.png", np.rot90(sample[0]))
    save(tmp_path / "in/grey.png", sample[0][..., 1])
    (tmp_path / "t.csv").write_text("image,ward\n007,01\nturned,02\ngrey,03")
    analyze_batch(
        tmp_path / "in", tmp_path / "out", options=Options(table=tmp_path / "t.csv"), exports=EXPORTS
    )
    return tmp_path / "out"


@given(st.integers(0, 40), st.integers(0, 40), st.integers(1, 6), st.integers(1, 6))
def test_a_grid_lies_where_its_box_says(x, y, across, down):
    values = np.random.default_rng(0).uniform(1, 2, (3, 4))
    across, down = 2 * across - 1, 2 * down - 1
    spread = Grid(values, Box(x, y, x + 4 * across, y + 3 * down)).over(Box(0, 0, 90, 80), (90, 80))
    assert np.count_nonzero(spread) == 12 * across * down
    assert spread[y + down // 2 :: down, x + across // 2 :: across][:3, :4] == pytest.approx(values, abs=0.04)


def test_the_exports_are_the_librarys_arrays(out):
    result = lesionkit.analyze(out.with_name("in") / "deep/turned.png")
    assert overlap(result.mask, result.probability_map > 0.5).jaccard > 0.97
    written = np.array(Image.open(out / "exports/probability-maps/deep/turned.png"))
    assert np.allclose(written / 255, result.probability_map)
    crop = np.array(Image.open(out / "exports/crops/deep/turned.png"))
    assert np.array_equal(crop, result.crop) and crop[len(crop) // 2].mean() < crop[0].mean()
    assert (out / "exports/steps/007/2-network-map.png").is_file()


def test_an_excluded_photo_leaves_the_exports_and_loses_its_figures(out):
    review = Review(out)
    review.exclude("007.png")
    review.write_report()
    assert not [path for path in out.glob("exports/**/*.png") if "007" in str(path.relative_to(out))]
    table = lesionkit.load_results(out).set_index("image")
    assert list(table.reset_index()) == list(pandas.read_csv(out / "results.csv"))
    assert table.ward.to_dict() == {"007.png": "01", "deep/turned.png": "02", "grey.png": "03"}
    assert table.suspicious.dtype == "boolean" and table.p_mel.dtype == float
    assert table.index[table.suspicious.notna()].tolist() == ["deep/turned.png"]


def test_a_notebook_shows_the_figure_until_the_photo_changes(sample, sample_file):
    result = lesionkit.analyze(sample_file)
    svg = base64.b64decode(re.search(r'base64,([^"]+)', result._repr_html_())[1])
    assert ElementTree.fromstring(svg).tag.endswith("svg")
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()
    save(sample_file, sample[0][::-1])
    assert "<img" not in result._repr_html_() and "Asymmetry" in result._repr_html_()
    with pytest.raises(InputError, match="no longer has its photo"):
        _ = result.crop


@pytest.mark.parametrize(
    ("method", "names"),
    [
        ("yolo-grabcut", ["hair-mask", "detector-box", "grabcut-seeds"]),
        ("yolo-fuzzy", ["hair-mask", "detector-box", "fuzzy-map"]),
        ("kmeans-svm", ["median-filter", "clusters"]),
        ("unet", ["hair-mask", "network-map", "crf"]),
    ],
)
def test_the_papers_steps(sample, method, names):
    steps = Analyzer(method).steps(sample[0])
    assert [name for name in steps if name in names] == names
    assert all(steps[name].dtype == np.uint8 and np.ptp(steps[name]) > 100 for name in names)
    last = steps[names[-1]]
    assert last[len(last) // 2, last.shape[1] // 2] > last[0, 0]
