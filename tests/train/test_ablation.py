import csv

import pytest
from click.testing import CliRunner

from lesionkit.cli.main import app
from lesionkit.errors import InputError
from lesionkit.models.model import Model
from lesionkit.train.ablation import ablate, variants
from lesionkit.train.recipe import read_values


def test_the_papers_ablation_changes_one_thing_at_a_time_on_an_equal_budget():
    recipes = variants(read_values("ashraf-ablation"))
    baseline = recipes["baseline"]
    assert len(recipes) == 15
    assert len({recipe.steps * recipe.batch_size for recipe in recipes.values()}) == 1
    assert (baseline.size, recipes["size = 128×128"].size) == ((256, 256), (128, 128))
    assert recipes["settings.hair_removal = false"].settings == baseline.settings | {"hair_removal": False}


def test_a_setting_that_is_a_list_itself_is_no_ablation():
    assert list(variants(read_values("suitability", ["settings.camera=['a', 'b']"]))) == ["baseline"]


def test_a_mistake_in_the_last_value_is_refused_before_the_first_run(outlined, tmp_path):
    values = read_values("unet", ["settings.loss_function=['dice', 'dise']"])
    with pytest.raises(InputError, match="'dise'"):
        ablate(variants(values), [outlined], tmp_path / "runs")
    assert not (tmp_path / "runs").exists()
    with pytest.raises(InputError, match="twice"):
        variants(read_values("unet", ["seed=[1, 1]"]))


def test_one_command_trains_each_value_and_prints_a_table(outlined, tmp_path):
    changes = ["width=4", "halvings=1", "size=[32,32]", "steps=4", "batch_size=[2,4]"]
    arguments = ["train", "unet", str(outlined), "-o", str(tmp_path), *(f"--set={one}" for one in changes)]
    printed = CliRunner().invoke(app, arguments, catch_exceptions=False).stdout
    with (tmp_path / "ablation.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [row["change"] for row in rows] == ["baseline", "batch_size = 4"]
    for row, steps, line in zip(rows, (4, 2), printed.splitlines()[2:], strict=True):
        card = Model(tmp_path / row["run"] / "unet.onnx").card
        assert card.recipe["steps"] == steps
        assert float(row["jaccard_tta_crf"]) == card.scores["jaccard_tta_crf"]
        assert f"{card.scores['jaccard']:.4f}" in line
