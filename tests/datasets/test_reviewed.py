import numpy as np
import pytest
from drawn import ellipse
from made_data import save

from lesionkit.batch.analyze import analyze_batch
from lesionkit.batch.options import Options
from lesionkit.batch.review import Review
from lesionkit.datasets.read import read_dataset
from lesionkit.errors import InputError
from lesionkit.photo.masks import read_mask
from lesionkit.photo.outline import Outline


def test_only_accepted_and_corrected_outlines_are_truth(sample, tmp_path):
    for shift, name in enumerate(["accepted", "sub/corrected", "excluded", "unseen"]):
        save(tmp_path / f"photos/{name}.jpg", np.roll(sample[0], shift, axis=1))
    (tmp_path / "t.csv").write_text("image,dx,patient_id\naccepted,mel,007\n")
    results = tmp_path / "results"
    analyze_batch([tmp_path / "photos"], results, options=Options(table=tmp_path / "t.csv"))
    with pytest.raises(InputError, match="accepted or corrected"):
        read_dataset(results)
    drawn = ellipse(40, 30, size=sample[1].shape[::-1])
    review = Review(results)
    review.accept("accepted.jpg")
    review.correct("sub/corrected.jpg", Outline.from_mask(drawn))
    review.exclude("excluded.jpg")
    accepted, corrected = read_dataset(results).cases
    assert (accepted.id, accepted.diagnosis, accepted.patient_id) == ("accepted", "mel", "007")
    assert corrected.image.samefile(tmp_path / "photos/sub/corrected.jpg")
    assert np.array_equal(read_mask(corrected.mask), drawn)
