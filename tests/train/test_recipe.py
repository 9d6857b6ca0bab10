import json
import tomllib
from dataclasses import asdict, fields
from pathlib import Path

import pytest

from lesionkit.errors import InputError
from lesionkit.models.model import WEIGHTS, bundled
from lesionkit.train.ablation import variants
from lesionkit.train.augment.table import AUGMENTATIONS
from lesionkit.train.losses import LOSSES
from lesionkit.train.recipe import RECIPES, Recipe, make_recipe, read_recipe, read_values, starting_model
from lesionkit.train.run import TASKS, make_task

GOOD = 'name = "x"\ntask = "outline"\nnetwork = "pyramid"\nsize = [64, 64]\n'


def as_written(name):
    """Unlike `read_values`, this needs none of the models that the recipe names."""
    return tomllib.loads((RECIPES / f"{name}.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", sorted(path.stem for path in WEIGHTS.glob("*.onnx")))
def test_each_bundled_model_came_from_its_committed_recipe(name):
    made_with = bundled(name).card.recipe
    last_stage = read_values(f"{name}-further") if made_with.get("start_from") == name else as_written(name)
    committed = json.loads(json.dumps(asdict(make_recipe(last_stage))))
    assert made_with == {key: committed[key] for key in made_with}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (GOOD + "step = 5", "no setting 'step'"),
        (GOOD + 'steps = "5"', "steps = '5'"),
        (GOOD + "steps = 0", "steps = 0.* greater than 0"),
        (GOOD + "learning_rate = 0,001", "not valid TOML"),
        (GOOD.replace("[64, 64]", "[64, 50]"), "multiple of 32"),
        (GOOD.replace("[64, 64]", "64"), "size = 64"),
        (GOOD.replace('task = "outline"\n', ""), "needs a value for task"),
        (GOOD.replace("pyramid", "pyramids"), "unknown network"),
        (GOOD.replace('"x"', '"../x"'), "cannot be a path"),
        (GOOD + "[augment]\nhairs = 0.5", "unknown augmentation, 'hairs'"),
        (GOOD + "[augment]\nhair = 50", "augment.hair = 50.* or equal to 1"),
        (GOOD + "[settings]\nzoom = 1", "no setting 'zoom'"),
        (GOOD + "[settings]\nclose_up = 2", "close_up"),
        (GOOD + '[settings]\naugment_set = "five"', "unknown augment_set"),
        (GOOD + "learning_rate = inf", "finite number"),
        (GOOD + "[members.a]\nhold_out = 0.2", "member 'a' cannot set 'hold_out'"),
        (GOOD + "[members.a]\nsteps = 0", "steps = 0.* greater than 0"),
        (GOOD + '[members.a]\nnetwork = "none"', "unknown network"),
        (GOOD + '[members."../a"]', "cannot be a path"),
        (GOOD.replace('"outline"', '"Diagnosis"').replace("64", "196"), "unknown task"),
        (GOOD + "members = 2", "a valid table"),
        (GOOD.replace('"outline"', '"detection"') + "[members.a]", "can have members"),
        (GOOD + "stride = 3", "1, 2 or 4"),
        (GOOD + "stride = 4\nhalvings = 4", "from 2 to 32"),
        (GOOD + 'start_from = "nothing.onnx"', "start_from must be a model file"),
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


@pytest.mark.parametrize("name", sorted({path.stem for path in RECIPES.glob("*.toml")} - {"svm"}))
def test_every_bundled_recipe_is_accepted(name):
    for recipe in variants(as_written(name) if name == "outline" else read_values(name)).values():
        assert make_task(recipe).recipe is recipe


def test_changes_reach_into_the_tables_and_need_no_quotes():
    recipe = read_recipe(
        "unet", ["steps = 5", "settings.loss_function=focal", "augment.ink=0", "size=[64,32]"]
    )
    assert (recipe.steps, recipe.size, recipe.augment["ink"]) == (5, (64, 32), 0)
    assert recipe.settings == read_recipe("unet").settings | {"loss_function": "focal"}
    with pytest.raises(InputError, match="KEY=VALUE"):
        read_recipe("unet", ["steps"])


def test_a_change_holds_for_every_member_unless_it_names_one():
    parts = read_recipe("diagnosis", ["steps=5", "members.mobile.batch_size=4"]).parts()
    assert [(part.steps, part.batch_size == 4) for part in parts] == [(5, False), (5, True)]


def test_fine_tuning_inherits_the_network_but_not_what_describes_the_old_data():
    recipe, old = read_recipe("fine-tune-diagnosis", ["augment.hair=1"]), bundled("diagnosis").card.recipe
    assert [part.backbone for part in recipe.parts()] == [own["backbone"] for own in old["members"].values()]
    assert {part.steps for part in recipe.parts()} == {recipe.steps}
    assert recipe.augment == old["augment"] | {"hair": 1}
    assert ("population" in recipe.settings, recipe.licence) == (False, "")
    with pytest.raises(InputError, match="a model for diagnosis, not for outline"):
        starting_model(read_recipe("unet", ["start_from=diagnosis"]))


def test_the_docs_name_all_that_a_recipe_can_say():
    page = (Path(__file__).parents[2] / "docs" / "recipes.md").read_text(encoding="utf-8")
    kinds = Recipe, TASKS["outline"], TASKS["diagnosis"], TASKS["suitability"]
    names = {entry.name for kind in kinds for entry in fields(kind) if entry.init} - {"recipe"}
    names |= {*AUGMENTATIONS, *LOSSES, *(path.stem for path in RECIPES.glob("*.toml"))}
    assert not [name for name in names if f"`{name}`" not in page and f"`[{name}]`" not in page]
