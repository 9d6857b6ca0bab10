import json
import pickle
from dataclasses import replace

import onnx
import pytest

from lesionkit.errors import InputError
from lesionkit.models.card import Card
from lesionkit.models.model import WEIGHTS, Model, bundled, write_card


def test_a_card_survives_its_file(tmp_path):
    model = bundled("suitability")
    card = replace(model.card, name="mine", trained_on=frozenset({"ISIC_0000001", "sha256:ab"}))
    write_card(model.path, card, tmp_path / "mine.onnx")
    assert Model(tmp_path / "mine.onnx").card == card


def test_a_card_from_a_later_release_is_refused():
    values = json.loads(Card("x", "outline", (32, 32)).to_json())
    with pytest.raises(InputError, match="newer lesionkit"):
        Card.from_json(json.dumps(values | {"format": 2}))


def test_files_that_are_not_our_models_are_refused_by_their_cause(tmp_path):
    (tmp_path / "text.onnx").write_text("hello")
    bare = onnx.load(bundled("suitability").path)
    del bare.metadata_props[:]
    onnx.save(bare, tmp_path / "bare.onnx")
    for name, cause in [("none", "no model file"), ("text", "not a readable"), ("bare", "no lesionkit card")]:
        with pytest.raises(InputError, match=cause):
            _ = Model(tmp_path / f"{name}.onnx").card


def test_a_bundled_model_travels_to_a_worker_by_name():
    packed = pickle.dumps(bundled("outline"))
    assert str(WEIGHTS).encode() not in packed
    assert pickle.loads(packed) is bundled("outline")


def test_the_bundled_models_are_small_and_state_their_data():
    paths = list(WEIGHTS.glob("*.onnx"))
    assert sum(path.stat().st_size for path in paths) < 60e6
    for card in (bundled(path.stem).card for path in paths):
        assert card.licence
        assert card.scores
        assert len(card.trained_on) > 1000
        assert not card.trained_on & card.calibrated_on
