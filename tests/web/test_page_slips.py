"""The Photos screen under slips of the hand, slow answers and small screens."""

import numpy as np
import pytest
from browsing import screenshot, visiting
from page_steps import PHONE, TABLET, answered, circle, drag, fact, number, on_screen, open_photo, stroke
from PIL import Image
from playwright.sync_api import expect

from lesionkit import Analyzer
from lesionkit.photo.synthetic import synthetic_sample


def set_scale(page, mm_per_pixel):
    page.get_by_label("mm per pixel").fill(mm_per_pixel)
    answered(page, lambda: page.keyboard.press("Enter"))


def give_distance(page, mm):
    page.get_by_label("Distance in millimetres").fill(mm)
    answered(page, lambda: page.keyboard.press("Enter"))


def assert_nothing_changed(page):
    expect(page.locator("#workspace")).to_have_attribute("aria-busy", "false")
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()


def middle_of(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


@pytest.mark.parametrize("button", ["Set the scale", "Cancel"])
def test_the_tap_that_opens_the_question_does_not_answer_it(browser, url, sample_file, button):
    with visiting(browser, url, **TABLET) as page:
        open_photo(page, sample_file)
        page.get_by_text("Ruler", exact=True).tap()
        for point in on_screen(page, [(100, 100), (400, 100)]):
            page.touchscreen.tap(*point)
        place = middle_of(page.locator("#ruler-dialog").get_by_role("button", name=button))
        give_distance(page, "3")
        diameter = number(page, "Diameter")

        page.evaluate("window.clicks = 0; addEventListener('click', () => clicks++)")
        page.touchscreen.tap(*on_screen(page, [(60, 60)])[0])
        page.touchscreen.tap(*place)
        expect(page.get_by_label("Distance in millimetres")).to_be_empty()
        page.get_by_label("Distance in millimetres").tap()
        assert page.evaluate("clicks") == 1
        expect(page.locator("#ruler-dialog")).to_be_visible()
        assert number(page, "Diameter") == diameter


def test_an_answer_leaves_alone_what_is_being_typed(page):
    set_scale(page, "0.02")
    held = []
    page.route("**/page/inspect", lambda route: held.append(route), times=1)
    page.get_by_label("Structures").fill("3")
    page.get_by_label("mm per pixel").select_text()
    page.keyboard.type("0.0")
    answered(page, lambda: held[0].continue_())
    page.keyboard.type("137")
    expect(page.get_by_label("mm per pixel")).to_have_value("0.0137")
    answered(page, lambda: page.keyboard.press("Enter"))
    expect(page.locator("#findings")).to_contain_text("0.0137 mm per pixel")
    expect(page.locator("#findings")).to_contain_text("with D = 3")


def test_work_outlives_a_close_the_logo_and_back(page):
    page.keyboard.press("d")
    drag(page, circle(300, 250, 100))
    set_scale(page, "0.02")
    diameter = fact(page, "Diameter")

    page.get_by_role("button", name="Close this photo").click()
    page.get_by_role("button", name="Cancel").click()
    expect(diameter).to_have_text("4.0 mm")
    for leave in ("lesionkit", "Compare visits"):
        page.locator("header.top").get_by_text(leave, exact=True).click()
        expect(diameter).to_be_hidden()
        page.go_back()
        expect(diameter).to_be_visible()
    page.go_back()
    expect(page.get_by_text("Choose photos")).to_be_visible()
    screenshot(page, "back")
    page.locator(".tile").click()
    expect(diameter).to_have_text("4.0 mm")

    page.get_by_role("button", name="Close this photo").click()
    page.get_by_role("button", name="Close it").click()
    expect(page.locator(".tile")).to_have_count(0)


def test_leaving_the_page_with_only_a_scale_set_is_asked_about(page):
    page.get_by_label("mm per pixel").click()
    set_scale(page, "0.02")
    # Not by closing the tab: Chromium can crash when a tab that is half closed loses its context.
    with page.expect_event("dialog") as asked:
        page.evaluate("setTimeout(() => location.reload())")
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()
    expect(page.get_by_label("mm per pixel")).to_have_value("0.02")


@pytest.mark.parametrize("drop", ["Escape", "second click"])
def test_a_wrong_mark_is_dropped_and_a_drag_measures(page, drop):
    diameter_px = number(page, "Diameter")
    page.keyboard.press("r")
    wrong, *marks = on_screen(page, [(50, 50), (100, 300), (400, 300)])
    page.mouse.click(*wrong)
    page.keyboard.press(drop) if drop == "Escape" else page.mouse.click(*wrong)
    expect(page.locator(".ruler-end")).to_have_count(0)
    for mark in marks:
        page.mouse.click(*mark)
    give_distance(page, "6")
    assert number(page, "Diameter") == pytest.approx(diameter_px * 6 / 300, abs=0.1)

    stroke(page, np.linspace((100, 100), (500, 100), 4))
    give_distance(page, "4")
    assert number(page, "Diameter") == pytest.approx(diameter_px * 4 / 400, abs=0.1)


def test_adjust_moves_nothing_by_a_slip_or_from_afar(page):
    page.keyboard.press("e")
    stroke(page, [(20, 20), (22, 21)])
    expect(page.locator("#notice")).to_be_hidden()
    assert_nothing_changed(page)
    stroke(page, [(20, 20), (60, 40)])
    expect(page.locator("#notice")).to_contain_text("begin the drag on the outline")
    assert_nothing_changed(page)


def test_a_line_that_is_left_open_gets_a_word(page):
    page.keyboard.press("d")
    stroke(page, circle(384, 276, 60)[:27])
    expect(page.locator("#notice")).to_contain_text("Draw all the way round")
    assert_nothing_changed(page)
    drag(page, circle(384, 276, 60)[:36])
    assert number(page, "Area") == pytest.approx(np.pi * 60**2, rel=0.04)
    expect(page.locator("#notice")).to_be_hidden()


def test_a_failed_request_can_be_tried_again(browser, url, sample_file):
    with visiting(browser, url) as page:
        page.route("**/page/inspect", lambda route: route.abort(), times=1)
        page.locator(".drop input[multiple]").set_input_files(sample_file)
        expect(page.locator(".tile")).to_contain_text("Failed")
        screenshot(page, "failed")
        answered(page, page.get_by_role("button", name="Try again").click)

        page.route("**/page/inspect", lambda route: route.fulfill(status=502, body="Bad Gateway"), times=1)
        page.keyboard.press("d")
        drag(page, circle(300, 250, 100))
        expect(page.locator("#notice")).to_contain_text("502")
        answered(page, page.get_by_role("button", name="Try again").click)
        assert number(page, "Area") == pytest.approx(np.pi * 100**2, rel=0.02)
        expect(page.locator("#notice")).to_be_hidden()


@pytest.fixture
def five(sample, tmp_path):
    pictures = {
        "mole": sample[0],
        "other mole": synthetic_sample(3)[0],
        "grey": np.asarray(Image.fromarray(sample[0]).convert("L")),
        "noise": np.random.default_rng(0).integers(0, 256, (300, 400, 3), np.uint8),
    }
    for name, pixels in pictures.items():
        Image.fromarray(pixels).save(tmp_path / f"{name}.png")
    (tmp_path / "notes.png").write_text("words")
    return [tmp_path / f"{name}.png" for name in (*pictures, "notes")]


def test_each_tile_says_how_its_photo_stands(browser, url, five):
    words = {True: "Suspicious", False: "Not flagged"}
    moles = [words[Analyzer().analyze(path).diagnosis.suspicious] for path in five[:2]]
    with visiting(browser, url) as page:
        open_photo(page, five)
        expect(page.locator(".tile .chip")).to_have_text([*moles, "Withheld", "Unsuitable", "Failed"])
        screenshot(page, "tiles")


def test_a_phone_offers_the_camera_and_shows_the_verdict_at_once(browser, url, five):
    with visiting(browser, url, **PHONE) as page:
        screenshot(page, "phone-start")
        with page.expect_file_chooser() as chooser:
            page.get_by_text("Take a photo").tap()
        assert chooser.value.element.get_attribute("capture") == "environment"
        chooser.value.set_files(five[2])
        expect(page.locator("#verdict .withheld")).to_be_in_viewport(ratio=1)
        expect(page.get_by_text("Take the photo again")).to_be_in_viewport(ratio=1)
        screenshot(page, "phone-withheld")

        with page.expect_file_chooser() as chooser:
            page.get_by_text("Take the photo again").tap()
        chooser.value.set_files(five[0])
        expect(page.locator(".headline strong")).to_be_in_viewport(ratio=1)
        expect(page.locator("#viewer")).to_be_in_viewport(ratio=0.5)
        screenshot(page, "phone")
        sizes = page.locator(
            "#workspace :is(.small, .chip, .tile span, label, h3, #hint):visible"
        ).evaluate_all("(all) => all.map((one) => parseFloat(getComputedStyle(one).fontSize))")
        assert min(sizes) >= 14
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
