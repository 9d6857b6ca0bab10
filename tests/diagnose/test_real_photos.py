"""The bundled models on real photos that they were not trained on. These fail if the models get worse."""

import io

import numpy as np
import pytest
from PIL import Image, ImageFilter

import lesionkit
from lesionkit.datasets.read import read_dataset
from lesionkit.evaluate.scores import auc, overlap
from lesionkit.models.model import bundled
from lesionkit.photo.masks import read_mask


def unseen(folder, split):
    seen = bundled("diagnosis").card.trained_on | bundled("suitability").card.trained_on
    return [(c, lesionkit.analyze(c.image)) for c in read_dataset(folder, split).cases if c.key not in seen]


def said(result):
    return result.diagnosis.suspicious if result.diagnosis else None


@pytest.fixture(scope="module")
def dermoscopy(data):
    return unseen(data / "isic2017", "validation")


def test_dermoscopy_is_answered_and_melanomas_are_told_from_the_rest(dermoscopy):
    melanoma = np.array([case.melanoma for case, _ in dermoscopy])
    answers = np.array([said(result) for _, result in dermoscopy])
    probabilities = [r.diagnosis.melanoma_probability if r.diagnosis else 0 for _, r in dermoscopy]
    assert melanoma.sum() == 30
    assert np.mean([answer is not None for answer in answers]) >= 0.95
    assert auc(melanoma, np.array(probabilities)) >= 0.87
    assert list(answers[melanoma]).count(True) >= 27
    assert list(answers[~melanoma]).count(False) >= 45


def test_outlines_agree_with_the_experts(dermoscopy):
    jaccards = np.array([overlap(read_mask(c.mask), r.outline.mask()).jaccard for c, r in dermoscopy])
    assert jaccards.mean() >= 0.795
    assert np.mean(jaccards < 0.65) <= 0.15


def compressed(image):
    image.save(file := io.BytesIO(), "JPEG", quality=12)
    return file.getvalue()


@pytest.mark.parametrize(
    "worse",
    [
        compressed,
        lambda image: image.filter(ImageFilter.GaussianBlur(2)),
        lambda image: Image.blend(image, Image.new("RGB", image.size, "white"), 0.5),
        lambda image: image.convert("RGB", (0.8, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1.2, 0)),
    ],
    ids=["compressed", "blurred", "washed out", "tinted"],
)
def test_a_worse_photo_seldom_clears_a_flagged_melanoma(worse, dermoscopy):
    flagged = [case.image for case, result in dermoscopy if case.melanoma and said(result)]
    assert [said(lesionkit.analyze(worse(Image.open(path)))) for path in flagged].count(False) <= 1


def test_phone_photos_are_known_as_such_and_their_cancers_are_not_cleared(data):
    photos = unseen(data / "pad-ufes-20", "train")
    cancers = [said(result) for case, result in photos if case.malignant]
    assert len(photos) >= 50
    assert np.mean([result.photo_kind == "camera" for _, result in photos]) >= 0.9
    assert cancers.count(True) >= 0.8 * len(cancers)
    assert cancers.count(False) <= 1
    assert all(bool(result.diagnosis) != bool(result.advice) for _, result in photos)
