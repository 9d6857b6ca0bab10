import pytest
from photo_files import encoded, make
from plain_method import disc, files_of, photo_of, plain_analyzer

from lesionkit.batch.segment import segment_batch
from lesionkit.photo.masks import read_mask


@pytest.fixture
def photos(tmp_path):
    return make(tmp_path / "in", {"a.png": photo_of(20), "sub/b.png": photo_of(30), "skin.png": photo_of(0)})


def test_only_masks_are_written_and_an_empty_one_is_named_again_on_resuming(photos, tmp_path):
    make(photos, {"bad.jpg": b"?"})
    for reused in (0, 3):
        summary = segment_batch(photos, tmp_path / "out", plain_analyzer())
        assert summary.reused == reused and list(summary.errors) == ["bad.jpg"]
        assert "all black" in summary.lines()[-1] and summary.lines()[-1].endswith("skin.png")
    masks = files_of(tmp_path / "out")
    expected = {"a_segmentation.png": 20, "sub/b_segmentation.png": 30, "skin_segmentation.png": 0}
    assert masks.keys() == expected.keys()
    assert all((read_mask(masks[name]) == disc(radius)).all() for name, radius in expected.items())


def test_stale_masks_are_replaced_or_removed(photos, tmp_path):
    out = tmp_path / "out"
    segment_batch(photos, out, plain_analyzer())
    make(photos, {"a.png": photo_of(40), "sub/b.png": b"?"})
    assert segment_batch(photos, out, plain_analyzer()).reused == 1
    assert (read_mask(out / "a_segmentation.png") == disc(40)).all() and not files_of(out / "sub")
    assert segment_batch(photos, out, plain_analyzer("other")).reused == 0


def test_an_experts_mask_in_the_output_folder_stays(photos):
    expert = encoded(disc(25))
    summary = segment_batch(make(photos, {"a_segmentation.png": expert}), photos, plain_analyzer())
    assert (photos / "a_segmentation.png").read_bytes() == expert
    assert any("NOT written" in line and "a.png" in line for line in summary.lines())
