import math

import pytest
from photo_files import encoded, make
from plain_method import SIZE, disc, files_of, photo_of, plain_analyzer, rows_of

from lesionkit.analysis.method import Found
from lesionkit.batch.analyze import analyze_batch
from lesionkit.batch.options import Options
from lesionkit.batch.review import Review
from lesionkit.errors import InputError
from lesionkit.photo.masks import read_mask
from lesionkit.photo.outline import Outline
from lesionkit.photo.scale import Scale

SQUARE = Outline([(60, 40), (140, 40), (140, 120), (60, 120)], SIZE)
OTHER = plain_analyzer("other", lambda photo, target: Found(Outline.from_mask(disc(10))))


@pytest.fixture
def photos(tmp_path):
    files = {"a.png": photo_of(40), "b.png": photo_of(20), "c.png": photo_of(30), "skin.png": photo_of(0)}
    return make(tmp_path / "in", files | {"bad.png": b"?"})


@pytest.fixture
def out(photos, tmp_path):
    analyze_batch(photos, tmp_path / "out", plain_analyzer())
    return tmp_path / "out"


@pytest.fixture
def review(out):
    return Review(out, plain_analyzer())


def area(out, image):
    return float(rows_of(out)[image]["area_px"])


def test_least_certain_first(review):
    assert [entry.image for entry in review.folder.queue()] == [
        "skin.png",
        "b.png",
        "c.png",
        "a.png",
        "bad.png",
    ]


def test_decisions_are_saved_at_once_and_survive_another_method(review, photos, out):
    review.correct("a.png", SQUARE, Scale(0.1, "ruler"))
    review.accept("b.png")
    review.exclude("c.png")
    review.accept("skin.png")
    for _ in range(3):
        rows = rows_of(out)
        assert [rows[name]["review"] for name in ("a.png", "b.png", "c.png")] == [
            "corrected",
            "accepted",
            "excluded",
        ]
        assert (area(out, "a.png"), float(rows["a.png"]["area_mm2"])) == (6400, 64)
        assert area(out, "b.png") == pytest.approx(math.pi * 400, rel=0.02)
        assert rows["c.png"]["melanoma_probability"] == "" and rows["skin.png"]["status"] == "no_lesion"
        assert read_mask(out / rows["a.png"]["mask"]).sum() == 6400
        assert not (out / "masks/c_segmentation.png").exists()
        summary = analyze_batch(photos, out, OTHER)
    assert summary.reused == 4 and not summary.remarks
    reviewed = {image: (photo, read_mask(mask).sum()) for image, photo, mask, _ in review.folder.reviewed()}
    sums = {"a.png": 6400, "b.png": disc(20).sum(), "skin.png": 0}
    assert reviewed == {image: (photos.resolve() / image, count) for image, count in sums.items()}


def test_accepting_a_doubtful_outline_confirms_it(review, photos, out):
    doubted = rows_of(out)["b.png"]
    assert "doubtful_outline" in doubted["warnings"] and doubted["suspicious"] == ""
    review.accept("b.png")
    confirmed = rows_of(out)["b.png"]
    assert (confirmed["suspicious"], confirmed["area_px"]) == ("true", doubted["area_px"])
    (out / "figures/b.svg").unlink()
    analyze_batch(photos, out, plain_analyzer())
    assert rows_of(out)["b.png"] == confirmed
    review.reopen("b.png")
    assert rows_of(out)["b.png"] == doubted


def test_a_correction_follows_a_new_scale(review, photos, out):
    review.correct("a.png", SQUARE)
    analyze_batch(photos, out, plain_analyzer(), options=Options(scale=Scale(0.5)))
    assert float(rows_of(out)["a.png"]["area_mm2"]) == 1600


def test_undo_restores_everything_and_excluding_loses_no_drawing(review, out):
    before = rows_of(out), files_of(out / "figures")
    review.correct("a.png", SQUARE)
    assert files_of(out / "figures") != before[1]
    review.exclude("a.png")
    assert review.accept("a.png").review == "corrected" and area(out, "a.png") == 6400
    review.undo("a.png")
    assert (rows_of(out), files_of(out / "figures")) == before
    assert [one.action for one in review.folder.history("a.png")] == ["correct", "exclude", "accept", "undo"]


def test_a_correction_is_kept_but_not_applied_to_a_changed_photo(review, photos, out):
    review.correct("a.png", SQUARE)
    saved = files_of(out / "corrections")
    make(photos, {"a.png": photo_of(50)})
    for call in (lambda: review.folder.photo("a.png"), lambda: list(review.folder.reviewed())):
        with pytest.raises(InputError, match="has changed"):
            call()
    summary = analyze_batch(photos, out, plain_analyzer())
    assert "not applied" in summary.lines()[-1] and rows_of(out)["a.png"]["review"] == ""
    assert files_of(out / "corrections") == saved


@pytest.mark.parametrize("image", ["a.png", "skin.png"])
def test_a_mask_edited_in_place_stays_and_is_measured(review, photos, out, image):
    edited = {f"masks/{image[:-4]}_segmentation.png": encoded(disc(55))}
    make(out, edited)
    for analyzer in (plain_analyzer(), OTHER):
        analyze_batch(photos, out, analyzer)
        assert edited.items() <= files_of(out).items() and rows_of(out)[image]["review"] == "corrected"
        assert area(out, image) == pytest.approx(disc(55).sum(), abs=1)
    review.correct(image, SQUARE)
    analyze_batch(photos, out, OTHER)
    assert area(out, image) == 6400
    make(out, {rows_of(out)[image]["mask"]: encoded(disc(45))})
    analyze_batch(photos, out, OTHER)
    assert area(out, image) == pytest.approx(disc(45).sum(), abs=1)


def test_wrong_decisions_change_nothing(review, out):
    before = files_of(out)
    for call in (
        lambda: review.accept("../nothing.png"),
        lambda: review.correct("bad.png", SQUARE),
        lambda: review.correct("a.png", Outline(SQUARE.points, (300, 300))),
        lambda: review.correct("a.png", Outline(SQUARE.points + 900, SIZE)),
        lambda: Review(out.parent),
    ):
        with pytest.raises(InputError):
            call()
    assert files_of(out) == before
