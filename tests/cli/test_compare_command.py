import json

import numpy as np
import pytest
from click.testing import CliRunner
from drawn import SKIN, grown, revisit
from PIL import Image

from lesionkit.cli.main import app
from lesionkit.errors import InputError


def run(*arguments):
    return CliRunner().invoke(app, ["compare", *map(str, arguments)], catch_exceptions=False)


def test_growth_is_printed_and_pictured(sample, sample_file, tmp_path):
    later, folder = tmp_path / "später.png", tmp_path / "change"
    Image.fromarray(revisit(grown(*sample, 1.3), 20, 0.8)).save(later)
    found = json.loads(run(sample_file, later, "-o", folder, "--mm-per-pixel", "0.02,0.025", "--json").stdout)
    assert (found["grew"], found["relative_scale"], found["warnings"]) == (True, 0.8, [])
    assert found["change"]["diameter"] == pytest.approx(0.3, abs=0.06)
    assert json.loads((folder / "comparison.json").read_text()) == found
    assert Image.open(folder / "side_by_side.png").width > Image.open(folder / "difference.png").width

    Image.fromarray(np.full((300, 400, 3), SKIN, np.uint8)).save(later)
    assert "cannot be judged" in run(sample_file, later, "-o", folder).stdout
    assert not (folder / "difference.png").exists()


def test_bad_calls(sample_file, tmp_path):
    text = tmp_path / "text.jpg"
    text.write_text("not a photo")
    unreadable = run(sample_file, text)
    assert (unreadable.exit_code, "text.jpg" in unreadable.stderr) == (1, True)
    assert run(sample_file, tmp_path / "missing.jpg").exit_code == 2
    for scale in ("1,2,3", "big", "0", "0.02,-1"):
        with pytest.raises(InputError):
            run(sample_file, sample_file, "--mm-per-pixel", scale)
