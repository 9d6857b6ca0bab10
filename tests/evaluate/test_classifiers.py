import json

import pytest
from click.testing import CliRunner
from made_data import save

from lesionkit.cli.main import app
from lesionkit.errors import InputError
from lesionkit.evaluate.classifiers import CLASSIFIERS, compare_classifiers
from lesionkit.photo.synthetic import synthetic_sample


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Its melanomas are far darker than its naevi, which features can tell. One file is not a photo."""
    folder = tmp_path_factory.mktemp("labelled")
    for seed in range(18):
        pixels, mask = (part[::3, ::3].copy() for part in synthetic_sample(seed, hair=0, caption=False))
        pixels[mask] //= 1 + seed % 2
        save(folder / ("test" if seed < 6 else "train") / f"p{seed}.png", pixels)
    (folder / "test" / "p18.png").write_text("not a photo")
    (folder / "a.csv").write_text("image,melanoma\n" + "".join(f"p{n},{n % 2}\n" for n in range(19)))
    return folder


def test_one_command_compares_thirteen_classifiers(folder):
    found = json.loads(CliRunner().invoke(app, ["classifiers", str(folder), "--json"]).stdout)
    rows = {row["name"]: row for row in found["rows"]}
    assert list(rows) == [*CLASSIFIERS, "YOLOv3", "default"]
    assert (len(rows), found["fitted_on"], found["images"]) == (13, 12, 6)
    assert any("1 of 7" in note for note in found["notes"])
    for name in ("Simple tree", "Linear SVM", "Fine kNN"):
        assert (rows[name]["auc"]["value"], rows[name]["sensitivity"], rows[name]["specificity"]) == (1, 1, 1)


def test_the_scored_photos_are_never_fitted_on(folder):
    with pytest.raises(InputError, match="--train"):
        compare_classifiers(folder, split="all")
    with pytest.raises(InputError, match="--train"):
        compare_classifiers(folder, train=folder, split="all")
