import json
import pickle
import shutil
import threading
from dataclasses import replace

import onnx
import onnxruntime
import pytest

from lesionkit.errors import InputError
from lesionkit.models.card import FORMAT, Card
from lesionkit.models.model import WEIGHTS, Model, bundled, write_card


def test_a_card_survives_its_file(tmp_path):
    model = bundled("suitability")
    card = replace(model.card, name="mine", trained_on=frozenset({"ISIC_0000001", "sha256:ab"}))
    write_card(model.path, card, tmp_path / "mine.onnx")
    assert Model(tmp_path / "mine.onnx").card == card


def test_a_card_from_a_later_release_is_refused():
    values = json.loads(Card("x", "outline", (32, 32)).to_json())
    with pytest.raises(InputError, match="newer lesionkit"):
        Card.from_json(json.dumps(values | {"format": FORMAT + 1}))


def test_files_that_are_not_our_models_are_refused_by_their_cause(tmp_path):
    (tmp_path / "text.onnx").write_text("hello")
    bare = onnx.load(bundled("suitability").path)
    del bare.metadata_props[:]
    onnx.save(bare, tmp_path / "bare.onnx")
    for name, cause in [("none", "no model file"), ("text", "not a readable"), ("bare", "no lesionkit card")]:
        with pytest.raises(InputError, match=cause):
            _ = Model(tmp_path / f"{name}.onnx").card


def test_loading_ahead_is_silent_and_the_first_use_names_the_fault(tmp_path):
    before = set(threading.enumerate())
    missing, whole = Model(tmp_path / "none.onnx"), Model(shutil.copy(bundled("svm").path, tmp_path))
    missing.load_ahead()
    whole.load_ahead()
    for thread in set(threading.enumerate()) - before:
        thread.join()
    whole.path.unlink()
    assert whole.card == bundled("svm").card
    with pytest.raises(InputError, match="no model file"):
        _ = missing.card


@pytest.mark.parametrize("quantise", [False, True])
def test_only_a_float_model_asks_for_cuda(tmp_path, monkeypatch, quantise):
    model, asked = bundled("svm"), []
    write_card(model.path, replace(model.card, recipe={"quantise": quantise}), tmp_path / "m.onnx")
    providers = ["AzureExecutionProvider", "CUDAExecutionProvider", "CPUExecutionProvider"]
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: providers)
    monkeypatch.setattr(onnxruntime.InferenceSession, "set_providers", lambda _, names: asked.extend(names))
    _ = Model(tmp_path / "m.onnx").card
    assert asked == ([] if quantise else providers[1:])


def test_a_bundled_model_travels_to_a_worker_by_name():
    packed = pickle.dumps(bundled("outline"))
    assert str(WEIGHTS).encode() not in packed
    assert pickle.loads(packed) is bundled("outline")


def test_the_bundled_models_are_small_and_state_their_data():
    paths = list(WEIGHTS.glob("*.onnx"))
    sizes = [path.stat().st_size for path in paths]
    assert sum(sizes) < 90e6 and max(sizes) < 50e6
    for card in (bundled(path.stem).card for path in paths):
        assert card.licence
        assert card.scores
        assert len(card.trained_on) > 1000
        assert not card.trained_on & card.calibrated_on
