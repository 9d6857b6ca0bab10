"""A decision is in every view or the view says that it is stale, and damage loses none."""

import csv
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from photo_files import encoded, make
from plain_method import SIZE, disc, files_of, photo_of, plain_analyzer, rows_of, threshold

from lesionkit.batch.analyze import analyze_batch
from lesionkit.batch.review import ChangedError, Review
from lesionkit.errors import InputError
from lesionkit.photo.masks import read_mask
from lesionkit.photo.outline import Outline
from lesionkit.study.stale import MARK, PICTURES, TABLE, stale_views
from lesionkit.study.store import store_path

SQUARE = Outline([(60, 40), (140, 40), (140, 120), (60, 120)], SIZE)
PLAIN = plain_analyzer()
IN, OUT = Path("in"), Path("out")
MASK = OUT / "masks/a_segmentation.png"


def run(analyzer=PLAIN):
    return analyze_batch(IN, OUT, analyzer, exports=["coco", "yolo", "isic"])


@pytest.fixture
def review(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make(IN, {"a.png": photo_of(40), "b.png": photo_of(20)})
    run()
    return Review(OUT, PLAIN)


def state(image="a.png"):
    row = rows_of(OUT)[image]
    return row["review"], round(float(row["area_px"] or 0))


def test_a_decision_after_an_edit_of_the_mask_stands(review):
    MASK.write_bytes(encoded(disc(55)))
    review.exclude("a.png")
    run()
    assert state() == ("excluded", 0) and not MASK.exists()
    review.reopen("a.png")
    MASK.write_bytes(encoded(disc(45)))
    review.correct("a.png", SQUARE)
    run()
    assert state() == ("corrected", 6400) and read_mask(MASK).sum() == 6400
    history = review.folder.history("a.png")
    assert [one.action for one in history] == ["edit", "exclude", "reopen", "edit", "correct"]
    review.undo("a.png", history[0].time)
    assert (read_mask(MASK) == disc(55)).all()


def test_a_decision_on_a_photo_whose_mask_was_edited_meanwhile_is_refused(review):
    seen = review.current("a.png").version
    MASK.write_bytes(encoded(disc(55)))
    with pytest.raises(ChangedError):
        review.accept("a.png", seen=seen)
    assert state()[0] == "corrected"


def test_the_mask_shows_each_decision_at_once(review):
    review.correct("a.png", SQUARE)
    assert read_mask(MASK).sum() == 6400
    review.correct("a.png", None)
    assert not read_mask(MASK).any()
    review.exclude("a.png")
    assert not MASK.exists()


def test_a_removed_photo_is_in_no_view_and_comes_back_with_its_decision_under_any_name(review):
    review.correct("a.png", SQUARE)
    content = (IN / "a.png").read_bytes()
    (IN / "a.png").unlink()
    assert "Left out of all outputs: 1 photo" in " ".join(run().lines())
    views = {name: text for name, text in files_of(OUT).items() if not name.startswith((".", "corrections"))}
    assert not [name for name in views if Path(name).name.startswith(("a.", "a_"))]
    assert not [name for name, text in views.items() if b"a.png" in text or b"\na," in text]
    make(IN, {"moved/z.png": content})
    assert "Left out" not in " ".join(run().lines())
    assert state("moved/z.png") == ("corrected", 6400)


def test_a_copy_of_a_photo_can_be_excluded_alone(review):
    make(IN, {"copy.png": photo_of(40)})
    run()
    review.exclude("copy.png")
    run()
    assert (state()[0], state("copy.png")[0]) == ("", "excluded")


def test_a_review_that_ends_without_a_word_leaves_its_marks(review):
    review.exclude("a.png")
    assert stale_views(OUT) == ["report.html", "exports/"] and (OUT / "exports" / MARK).exists()
    assert "Out of date" in (OUT / "report.html").read_text("utf-8")
    run()
    assert not list(OUT.rglob(MARK)) and "Out of date" not in (OUT / "report.html").read_text("utf-8")


def test_a_correction_keeps_the_warning_of_several_lesions_under_any_method(review):
    several = plain_analyzer(
        "several", lambda *given: replace(threshold(*given), warnings=("several_lesions",))
    )
    run(several)
    Review(OUT, several).correct("a.png", SQUARE)
    assert "several_lesions" in rows_of(OUT)["a.png"]["warnings"]
    run()
    assert "several_lesions" in rows_of(OUT)["a.png"]["warnings"]


def test_photos_with_one_stem_have_distinct_isic_ids(review):
    make(IN, {"a.jpg": photo_of(30, "JPEG"), "ward/a.png": photo_of(35), "ward/b.png": photo_of(25)})
    run()
    ids = [row["image"] for row in csv.DictReader((OUT / "exports/isic.csv").read_text().splitlines())]
    assert len(set(ids)) == len(ids) == 5


def test_a_table_that_excel_holds_is_marked_stale_and_catches_up(review, monkeypatch):
    def refusing(call):
        def refused(*paths, **options):
            if paths[-1].name == TABLE:
                raise PermissionError(13, "Permission denied")
            return call(*paths, **options)

        return refused

    with monkeypatch.context() as held:
        for name in ("replace", "unlink"):
            held.setattr(Path, name, refusing(getattr(Path, name)))
        review.correct("a.png", SQUARE)
        assert state()[0] == "" and TABLE in review.stale and read_mask(MASK).sum() == 6400
        for writing in (run, review.write_report):
            with pytest.raises(InputError, match=r"results\.csv .*open in"):
                writing()
    review.accept("b.png")
    assert state() == ("corrected", 6400) and TABLE not in review.stale


def test_the_table_of_a_large_folder_follows_row_by_row(review, monkeypatch):
    monkeypatch.setattr("lesionkit.batch.review._QUICKLY_WRITTEN", 0)
    review.correct("a.png", SQUARE)
    review.exclude("b.png")
    review.correct("a.png", None)
    followed = (OUT / TABLE).read_bytes()
    assert TABLE not in review.stale
    run()
    assert (OUT / TABLE).read_bytes() == followed


def test_a_file_in_masks_that_is_no_mask_is_put_aside_and_named(review):
    MASK.write_bytes(b"half a picture")
    assert "is no mask of its photo" in " ".join(run().lines())
    assert b"half a picture" in files_of(OUT / "corrections").values() and read_mask(MASK).any()


def test_an_edited_mask_outlives_the_store(review):
    MASK.write_bytes(encoded(disc(55)))
    store_path(OUT).unlink()
    run()
    assert stale_views(OUT) == [PICTURES]
    run()
    assert state() == ("corrected", pytest.approx(disc(55).sum(), abs=1)) and not stale_views(OUT)


@pytest.mark.parametrize("text", ["", "{", "[]", '{"exports": 3}'])
def test_a_damaged_run_json_does_no_harm(review, text):
    (OUT / "run.json").write_text(text)
    Review(OUT, PLAIN).correct("a.png", SQUARE)
    assert run().reused == 2 and state() == ("corrected", 6400)


def change_store(statement):
    with closing(sqlite3.connect(store_path(OUT))) as db, db:
        db.execute(statement)


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(b"no database" * 1000),
        lambda path: path.write_bytes(path.read_bytes()[:10_000]),
        lambda path: path.write_bytes(path.read_bytes()[:4096].ljust(path.stat().st_size, b"\0")),
        lambda path: change_store("UPDATE results SET original = x'00', cells = x'00'"),
        lambda path: change_store("UPDATE decisions SET document = '{'"),
        lambda path: change_store("UPDATE visits SET columns = '{', source = '{'"),
    ],
    ids=["empty", "other", "cut", "zeroed", "results", "decisions", "visits"],
)
def test_a_damaged_store_is_one_line_and_a_run_makes_it_again(review, damage):
    review.correct("a.png", SQUARE)
    review.exclude("b.png")
    damage(store_path(OUT))
    with pytest.raises(InputError, match=r"^\S+ is damaged: .*makes it again.*$"):
        Review(OUT, PLAIN).accept("a.png")
    run()
    assert (state(), state("b.png")) == (("corrected", 6400), ("excluded", 0))


def test_damaged_copies_are_made_again_from_the_store(review):
    review.correct("a.png", SQUARE)
    copies = files_of(OUT / "corrections")
    make(OUT / "corrections", dict.fromkeys(copies, b"{"))
    run()
    assert files_of(OUT / "corrections") == copies


def test_the_sheets_of_a_large_report_are_marked_once_too(review, monkeypatch):
    def banners():
        return [sheet.read_text("utf-8").count("Out of date") for sheet in (OUT / "report").iterdir()]

    monkeypatch.setattr("lesionkit.report.write.PHOTOS_A_SHEET", 1)
    review.write_report()
    review.exclude("a.png")
    review.accept("b.png")
    assert banners() == [1, 1]
    review.write_report()
    assert banners() == [0, 0]
