import json
from dataclasses import asdict

import pytest

from lesionkit.errors import InputError
from lesionkit.models.model import WEIGHTS, bundled
from lesionkit.train.recipe import RECIPES, read_recipe
from lesionkit.train.run import make_task

GOOD = 'name = "x"\ntask = "outline"\nnetwork = "pyramid"\nsize = [64, 64]\n'


@pytest.mark.parametrize("name", sorted(path.stem for path in WEIGHTS.glob("*.onnx")))
def test_each_bundled_model_came_from_its_committed_recipe(name):
    made_with = bundled(name).card.recipe
    committed = json.loads(json.dumps(asdict(read_recipe(RECIPES / f"{name}.toml"))))
    assert made_with == {key: committed[key] for key in made_with}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (GOOD + "step = 5", "no setting 'step'"),
        (GOOD + 'steps = "5"', "steps = '5'"),
        (GOOD + "steps = 0", "steps must be above zero"),
        (GOOD + "learning_rate = 0,001", "not valid TOML"),
        (GOOD.replace("[64, 64]", "[64, 50]"), "multiple of 32"),
        (GOOD.replace("[64, 64]", "64"), "size = 64"),
        (GOOD.replace('task = "outline"\n', ""), "needs a value for task"),
        (GOOD.replace("pyramid", "pyramids"), "unknown network"),
        (GOOD.replace('"x"', '"../x"'), "cannot be a path"),
        (GOOD + "[augment]\nhairs = 0.5", "unknown augmentation, 'hairs'"),
        (GOOD + "[augment]\nhair = 50", "from 0 to 1"),
        (GOOD + "[settings]\nzoom = 1", "no setting 'zoom'"),
    ],
)
def test_a_bad_recipe_is_refused_by_its_cause(text, cause, tmp_path):
    (tmp_path / "r.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        make_task(read_recipe(tmp_path / "r.toml"))


def test_a_recipe_from_notepad_reads_the_same(tmp_path):
    (tmp_path / "plain.toml").write_text(GOOD)
    (tmp_path / "notepad.toml").write_bytes(GOOD.replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_recipe(tmp_path / "notepad.toml") == read_recipe(tmp_path / "plain.toml")
