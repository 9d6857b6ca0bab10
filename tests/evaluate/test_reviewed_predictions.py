import pytest
from photo_files import encoded, make
from plain_method import disc, photo_of, plain_analyzer

from lesionkit.batch.analyze import analyze_batch
from lesionkit.batch.review import Review
from lesionkit.evaluate.evaluation import evaluate
from lesionkit.photo.outline import Outline

RADII = {"a": 20, "=b": 30, "c": 35, "d": 40}


def test_a_reviewed_folder_is_scored_either_way_and_says_which(tmp_path):
    data, out = tmp_path / "data", tmp_path / "out"
    make(data, {f"{name}.png": photo_of(radius) for name, radius in RADII.items()})
    analyze_batch(data, out, plain_analyzer())
    make(data, {f"{name}_mask.png": encoded(disc(50)) for name in RADII})
    make(data, {"truth.csv": b"image,dx\na,mel\n=b,nv\nc,mel\nd,nv\n"})
    before = evaluate(data, out)

    review = Review(out, plain_analyzer())
    review.correct("=b.png", Outline.from_mask(disc(50)))
    review.exclude("c.png")
    make(out, {"masks/a_segmentation.png": encoded(disc(50))})
    own, corrected = evaluate(data, out), evaluate(data, out, corrections=True)
    assert [one.to_row() for one in own.outcomes] == [one.to_row() for one in before.outcomes]
    jaccards = {one.case.image.stem: one.overlap.jaccard for one in corrected.outcomes}
    assert jaccards == pytest.approx({"a": 1, "=b": 1, "c": 0, "d": 0.64}, abs=0.01)
    assert "(3) are scored by the method's own" in " ".join(own.notes)
    assert "(3) are scored as a person left them" in " ".join(corrected.notes)
    assert "reviewed" not in " ".join(before.notes)
