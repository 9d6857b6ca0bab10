from datetime import date

import numpy as np
import pytest
from drawn import SKIN, ellipse, grown, revisit
from drawn_visits import ANALYZER, OVAL, SIZE, blotched, lesion

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.change.step import Step
from lesionkit.change.timeline import Timeline, follow
from lesionkit.change.transform import moved
from lesionkit.gate.suitability import Kind, Verdict

FIRST = lesion(OVAL)
OTHER = lesion(ellipse(60, 22, 0, SIZE), 3, 4)


def followed(*photos, **options):
    dated = [(date(2020 + year, 1, 1), photo) for year, photo in enumerate(photos)]
    return follow(reversed(dated), analyzer=ANALYZER, **options)


@pytest.fixture(scope="module")
def creeping():
    return followed(*(revisit(grown(FIRST, OVAL, 1.07**i), 50 * i) for i in range(4)), mm_per_pixel=0.05)


def test_steps_too_small_to_count_add_up_against_the_baseline(creeping):
    assert [creeping.steps[i, i + 1].grew for i in range(3)] == [False] * 3
    assert (creeping.grew, creeping.changed) == (True, True)
    assert creeping.diameter_change == pytest.approx(1.07**3 - 1, abs=0.02)
    start = creeping.visits[0].result.measurements.diameter_mm
    assert creeping.growth_mm_per_year == pytest.approx(start * (1.07**3 - 1) / 3, rel=0.1)
    assert creeping.changes["grew"].startswith("Since 2020-01-01 it grew: it is 2")


def test_they_add_up_through_the_visits_between_where_the_baseline_is_not_recognised(creeping):
    lost = Step(None, "Not the same.", ("different_lesion",), False)
    chain = Timeline(creeping.visits, {**creeping.steps, (0, 2): lost, (0, 3): lost})
    assert (chain.grew, chain.strangers) == (True, [])
    assert chain.diameter_change == pytest.approx(creeping.diameter_change, abs=0.02)
    corner = np.array([150.0, 120.0])
    assert moved(corner, chain.placements[3]) == pytest.approx(moved(corner, creeping.placements[3]), abs=2)


def test_an_unchanged_lesion_and_a_single_visit():
    same = followed(FIRST, revisit(FIRST, 30, 1.2), revisit(FIRST, 200, 0.85))
    assert (same.grew, same.changed, same.growth_mm_per_year, same.doubt) == (False, False, None, "")
    single = followed(FIRST, mm_per_pixel=0.05)
    assert single.grew is single.changed is single.diameter_change is single.growth_mm_per_year is None


def test_a_change_is_remembered_with_its_dates():
    found = followed(FIRST, revisit(blotched(FIRST, (170, 150)), 30), revisit(FIRST, 60))
    assert (found.grew, found.changed) == (False, True)
    assert found.changes["pigment"].startswith("From 2020-01-01 to 2021-01-01 it has a new or darker patch")


@pytest.mark.parametrize(("place", "grew"), [(0, None), (1, False), (2, None)])
def test_a_photo_of_another_lesion_is_singled_out(place, grew):
    photos = [FIRST, revisit(FIRST, 30)]
    photos.insert(place, OTHER)
    found = followed(*photos)
    assert (found.strangers, found.grew) == ([place], grew)


def test_growth_after_a_wrong_baseline_is_still_found():
    assert followed(OTHER, *(revisit(grown(FIRST, OVAL, 1.07**i), 50 * i) for i in range(3))).grew is True


@pytest.mark.parametrize(
    ("last", "doubt"),
    [(revisit(FIRST), "of 2020-01-01 again"), (np.full((99, 99, 3), SKIN, np.uint8), "no outline")],
)
def test_a_last_visit_that_shows_nothing_new_never_reassures(last, doubt):
    found = followed(FIRST, revisit(FIRST, 30), last)
    assert found.grew is found.changed is None
    assert doubt in found.doubt


def test_a_photo_that_could_not_be_compared_is_not_called_another_lesions():
    kinds = iter([Kind.DERMOSCOPIC, Kind.CAMERA])
    analyzer = Analyzer(ANALYZER.method, judge=lambda photo: Verdict(next(kinds)))
    timeline = follow([(date(2020, 1, 1), FIRST), (date(2021, 1, 1), OTHER)], analyzer=analyzer)
    assert (timeline.changed, timeline.strangers) == (None, [])
    assert "only one of the photos is dermoscopic" in timeline.doubt
