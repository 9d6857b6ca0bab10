"""The ways in which the review page could lose a decision, or make one that nobody saw."""

import shutil
from contextlib import contextmanager

import numpy as np
import pytest
from browsing import screenshot, serving, visiting
from made_data import save
from page_steps import answered, circle, drag, fact, number, stroke
from plain_method import rows_of
from playwright.sync_api import expect

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.batch.analyze import analyze_batch
from lesionkit.batch.review import Review
from lesionkit.photo.synthetic import synthetic_sample
from lesionkit.study.folder import ResultsFolder
from lesionkit.web.app import create_app

RING, RING_AREA = circle(190, 140, 50), pytest.approx(np.pi * 50**2, rel=0.03)


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    root = tmp_path_factory.mktemp("batch")
    for seed in range(3):
        save(root / f"photos/{seed}.png", synthetic_sample(seed, hair=0, caption=False)[0][::2, ::2])
    analyze_batch(root / "photos", root / "results", exports=["coco"])
    return root


@pytest.fixture
def results(batch, tmp_path):
    return shutil.copytree(batch / "results", tmp_path / "results")


@pytest.fixture
def names(results):
    return [queued.image for queued in ResultsFolder(results).queue()]


@pytest.fixture
def tab(browser, results):
    """Opens the review in another tab."""
    with serving(create_app(results=results)) as url:

        @contextmanager
        def opened():
            with visiting(browser, url) as page:
                expect(fact(page, "Area")).to_be_visible()
                yield page

        yield opened


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def shows(page, name, state):
    expect(page.locator("#photo-name")).to_have_text(name)
    expect(page.locator("#workspace")).to_have_attribute("aria-busy", "false")
    expect(page.locator("#review-state")).to_have_text(state)


def draw(page):
    page.keyboard.press("d")
    drag(page, RING)


def actions(results, name):
    return [decision.action for decision in ResultsFolder(results).history(name)]


@pytest.mark.parametrize("state", ["Corrected", "Excluded"])
def test_a_second_tab_is_told_of_a_change_and_shown_it(tab, results, names, state):
    with tab() as first, tab() as second:
        draw(first)
        if state == "Excluded":
            button(first, "Exclude").click()
            shows(first, names[1], "To review")
        before = actions(results, names[0])
        button(second, "Accept").click()
        expect(second.locator("#review-note")).to_contain_text("changed elsewhere")
        shows(second, names[0], state)
        assert number(second, "Area") == RING_AREA
        screenshot(second, "review-changed")
        assert actions(results, names[0]) == before and rows_of(results)[names[0]]["review"] == state.lower()
        button(second, "Accept").click()
        shows(second, names[1], "To review")
    assert float(rows_of(results)[names[0]]["area_px"]) == RING_AREA


def test_strokes_on_an_outdated_outline_are_all_refused(tab, results, names):
    with tab() as page:
        Review(results).exclude(names[0])
        held = []
        page.route("**/review/correct", lambda route: held.append(route))
        page.keyboard.press("d")
        stroke(page, RING)
        stroke(page, circle(190, 140, 90))
        held[0].continue_()
        shows(page, names[0], "Excluded")
        with page.expect_response("**/review/correct") as answer:
            held[1].continue_()
        assert answer.value.status == 409
    assert actions(results, names[0]) == ["exclude"]


def test_an_exclusion_outlives_an_edit_and_its_undoing(tab, results, names):
    with tab() as page:
        button(page, "Exclude").click()
        shows(page, names[1], "To review")
        page.locator("#previous").click()
        shows(page, names[0], "Excluded")
        draw(page)
        for control in ("#undo", "#redo", "#reset"):
            answered(page, page.locator(control).click)
            shows(page, names[0], "Excluded")
    assert actions(results, names[0]) == ["exclude", "correct", "undo", "undo", "undo"]
    assert rows_of(results)[names[0]]["review"] == "excluded"


@pytest.mark.parametrize("way_out", ["Try again", "Discard"])
def test_accept_is_refused_until_a_correction_is_saved(tab, results, names, way_out):
    with tab() as page:
        page.route("**/review/correct", lambda route: route.abort(), times=1)
        page.keyboard.press("d")
        stroke(page, RING)
        page.keyboard.press("a")
        expect(page.locator("#review-note")).to_contain_text("not saved")
        expect(button(page, "Accept")).to_be_disabled()
        page.keyboard.press("a")
        screenshot(page, "review-unsaved")
        answered(page, button(page, way_out).click)
        assert "accept" not in actions(results, names[0])
        button(page, "Accept").click()
        shows(page, names[1], "To review")
    assert rows_of(results)[names[0]]["review"] == ("accepted" if way_out == "Discard" else "corrected")


def test_a_double_click_accepts_one_photo_however_fast_the_next_comes(tab, results, names):
    with tab() as page:
        button(page, "Accept").click()
        shows(page, names[1], "To review")
        button(page, "Accept").hover()
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
        button(page, "Exclude").dblclick()
        shows(page, names[2], "To review")
    assert [actions(results, name) for name in names] == [["accept"], ["exclude"], []]


def test_an_accepted_outline_can_be_had_back_after_another_method_and_reopen(tab, batch, results, names):
    accepted = Review(results).accept(names[0]).result.outline
    analyze_batch(batch / "photos", results, Analyzer("kmeans-svm"))
    with tab() as page:
        page.locator("#review-list button", has_text=names[0]).click()
        shows(page, names[0], "Accepted")
        area = number(page, "Area")
        button(page, "Reopen").click()
        shows(page, names[0], "To review")
        assert ResultsFolder(results).get(names[0]).result.outline != accepted
        page.get_by_text("Decisions on this photo").click()
        screenshot(page, "review-history")
        answered(page, button(page, "Use its outline").click)
        shows(page, names[0], "Accepted")
        assert number(page, "Area") == area
    assert ResultsFolder(results).get(names[0]).result.outline == accepted


def test_the_report_says_that_it_is_stale_until_it_is_updated(tab, browser, results, names):
    def banners():
        with visiting(browser, (results / "report.html").as_uri()) as report:
            screenshot(report, "report-stale" if (results / "OUT-OF-DATE.txt").exists() else "report-current")
            return report.get_by_text("Out of date").filter(visible=True).count()

    with tab() as page:
        button(page, "Exclude").click()
        expect(page.locator("#review-stale")).to_have_text("Out of date: report.html, exports/")
        assert banners() == 1 and (results / "exports/OUT-OF-DATE.txt").exists()
        button(page, "Update the report").click()
        expect(button(page, "Report is up to date")).to_be_disabled()
        assert banners() == 0 and not list(results.rglob("OUT-OF-DATE.txt"))
        assert names[0] not in (results / "exports/coco.json").read_text()
