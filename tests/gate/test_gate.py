from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from plain_method import constant, photo_of, threshold

import lesionkit
from lesionkit import Analyzer
from lesionkit.analysis.method import Classifier, Found, Method
from lesionkit.analysis.result import WARNINGS
from lesionkit.errors import InputError
from lesionkit.gate.advice import WITHHOLDING
from lesionkit.gate.familiarity import fit_familiar, is_unfamiliar
from lesionkit.gate.quality import FAULTS
from lesionkit.gate.suitability import Kind, Verdict
from lesionkit.models.card import Card
from lesionkit.models.model import bundled, write_card


def clearing(photo, outline):
    return replace(constant(photo, outline), suspicious=False)


def analyzer(verdict, confidence=0.9, **camera):
    def outline(photo, target):
        return Found(threshold(photo, target).outline, confidence)

    return Analyzer(Method("clearing", outline, Classifier(clearing, **camera)), judge=lambda photo: verdict)


@given(
    st.builds(Verdict, st.sampled_from(Kind), st.sampled_from([None, *FAULTS]), *[st.booleans()] * 2),
    st.sampled_from([0.22, 0.9]),
    st.sampled_from([None, "dermoscopic", "camera"]),
)
def test_a_photo_in_any_doubt_is_never_cleared_and_always_advised(verdict, confidence, kind):
    result = analyzer(verdict, confidence, camera=clearing).analyze(photo_of(40), kind=kind)
    readable = verdict.kind in (Kind.DERMOSCOPIC, Kind.CAMERA)
    sound = readable and not verdict.fault and not verdict.strange and confidence > 0.5
    assert (result.diagnosis is not None, result.advice is None) == (sound, sound)
    assert set(result.warnings) | set(WITHHOLDING) <= set(WARNINGS)


@pytest.mark.parametrize("fault", FAULTS)
def test_the_advice_is_for_the_fault(fault):
    assert analyzer(Verdict(Kind.DERMOSCOPIC, fault)).analyze(photo_of(40)).advice == FAULTS[fault]


def test_a_classifier_for_dermoscopy_withholds_camera_photos_but_takes_the_users_word():
    camera = analyzer(Verdict(Kind.CAMERA))
    result = camera.analyze(photo_of(40))
    assert (result.photo_kind, result.diagnosis, result.warnings) == ("camera", None, ("not_dermoscopic",))
    told = camera.analyze(photo_of(40), kind="dermoscopic")
    assert (told.photo_kind, told.diagnosis.suspicious) == ("dermoscopic", False)
    with pytest.raises(InputError, match="dermoscopic or camera"):
        camera.analyze(photo_of(40), kind="phone")


def test_a_persons_outline_lifts_the_doubt_about_ours():
    doubtful = analyzer(Verdict(Kind.DERMOSCOPIC), 0.22)
    first = doubtful.analyze(photo_of(40))
    assert first.warnings == ("doubtful_outline",)
    assert doubtful.analyze(photo_of(40), outline=first.outline).diagnosis


def test_only_an_embedding_far_from_all_that_are_known_is_unfamiliar():
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(6, 64))
    known = centres[rng.integers(5, size=1200)] + rng.normal(0, 0.3, (1200, 64))
    card = Card("x", "diagnosis", (32, 32), settings={"familiar": fit_familiar(known[:1000])})
    assert not any(is_unfamiliar(row, card) for row in known[1000:])
    assert is_unfamiliar(centres[5], card)


def test_an_unfamiliar_lesion_gets_no_answer(sample, tmp_path):
    model = bundled("diagnosis")
    narrow = {"familiar": model.card.settings["familiar"] | {"limit": 0.0}}
    write_card(model.path, replace(model.card, settings=narrow), tmp_path / "narrow.onnx")
    result = Analyzer(classifier=tmp_path / "narrow.onnx").analyze(sample[0])
    assert (result.diagnosis, result.warnings, result.advice) == (
        None,
        ("unfamiliar",),
        WITHHOLDING["unfamiliar"],
    )


def test_a_white_surround_is_dermoscopy(sample):
    y, x = np.mgrid[:576, :768]
    ringed = np.where((np.hypot(x - 384, y - 288) < 300)[..., None], sample[0], np.uint8(255))
    result = lesionkit.analyze(ringed)
    assert (result.photo_kind, result.advice) == ("dermoscopic", None)


def test_a_shaken_photo_is_withheld(sample):
    result = lesionkit.analyze(cv2.blur(sample[0], (75, 1)))
    assert (result.diagnosis, result.advice) == (None, FAULTS["shaken"])
