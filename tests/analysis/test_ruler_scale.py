"""A ruler in the photo gives the millimetres: in the library, the command, a batch and a comparison."""

import csv
import json

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from drawn_clinic import Clinic, mole
from drawn_rulers import AMBIGUOUS, TUNED, with_ruler
from PIL import Image

from lesionkit import Analyzer
from lesionkit.analysis.result import Result
from lesionkit.change.compare import compare
from lesionkit.cli.main import app
from lesionkit.photo.read import read_photo
from lesionkit.report.figure import figure_svg
from lesionkit.report.overlay import STROKES


@pytest.fixture(scope="module")
def ruled(sample):
    return with_ruler(sample[0], TUNED["dashes"], 0.02, offset=0.45)


def draws_ticks(pixels, result):
    return STROKES["tick"][0].encode() in figure_svg(read_photo(pixels), result)


def test_the_ruler_gives_the_scale_unless_switched_off(ruled):
    result = Analyzer().analyze(ruled)
    assert result.scale.source == "photo" and not result.warnings
    assert result.measurements.diameter_mm == pytest.approx(0.02 * result.measurements.diameter_px, rel=0.01)
    assert Result.from_dict(json.loads(json.dumps(result.to_dict()))).ruler == result.ruler
    assert draws_ticks(ruled, result)
    off = Analyzer().analyze(ruled, read_ruler=False)
    assert (off.scale, off.ruler, off.measurements.diameter_mm) == (None, None, None)


@pytest.mark.parametrize(("given", "warned"), [(0.0215, False), (0.0225, True), (0.0175, True)])
def test_a_given_scale_is_used_and_checked(ruled, given, warned):
    result = Analyzer().analyze(ruled, mm_per_pixel=given)
    assert result.scale.mm_per_pixel == given
    assert ("ruler_disagrees" in result.warnings) == warned


def test_a_doubtful_ruler_gives_no_scale_and_contradicts_none(sample):
    pixels = with_ruler(sample[0], AMBIGUOUS["like ticks, 0.5 mm"], 0.02, offset=0.45)
    result = Analyzer().analyze(pixels)
    assert result.ruler and not result.scale and not draws_ticks(pixels, result)
    assert not Analyzer().analyze(pixels, mm_per_pixel=0.02).warnings


def test_a_batch_has_the_scale_and_a_second_run_without_it_drops_it(ruled, tmp_path):
    def row(*options):
        done = CliRunner().invoke(app, ["analyze", str(photo), "-o", str(tmp_path / "out"), *options])
        assert done.exit_code == 0, done.output
        with (tmp_path / "out/results.csv").open(encoding="utf-8-sig") as file:
            return next(csv.DictReader(file))

    Image.fromarray(ruled).save(photo := tmp_path / "ruled.jpg", quality=95)
    assert row()["scale_source"] == "photo"
    assert "11 ticks" in (tmp_path / "out/report.html").read_text("utf-8")
    assert row("--no-read-ruler")["diameter_mm"] == ""


def test_visits_are_compared_by_their_rulers(sample, ruled):
    """The later photo is from farther away, and its ruler says so."""
    farther = cv2.warpAffine(
        sample[0], np.array([[0.8, 0, 77], [0, 0.8, 58]]), (768, 576), borderMode=cv2.BORDER_REPLICATE
    )
    later = with_ruler(farther, TUNED["dashes"], 0.025, angle=np.pi, offset=0.45)
    comparison = compare(ruled, later)
    assert comparison.scale_source == "scales" and comparison.grew is False
    assert comparison.relative_scale == pytest.approx(0.8, rel=0.01)
    assert compare(ruled, later, read_ruler=False).scale_source != "scales"


def test_a_timeline_uses_the_rulers_of_its_visits(tmp_path):
    """The lesion has as many pixels in both photos, and by their rulers is a quarter wider."""
    clinic = Clinic(tmp_path)
    for date, seed, mm_per_pixel in (("2024-01-01", 1, 0.032), ("2025-01-01", 2, 0.04)):
        clinic.add("Ann", "arm", date, with_ruler(mole(seed), TUNED["dashes"], mm_per_pixel, offset=0.48))
    clinic.run()
    assert float(clinic.lesions["Ann", "arm"]["diameter_change"]) == pytest.approx(0.25, abs=0.02)
