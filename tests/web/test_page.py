"""The page in real Chromium, as a clinician uses it."""

import csv
import io
import re

import numpy as np
import pytest
from browsing import screenshot, serving, visiting
from page_steps import TABLET, answered, circle, download, drag, fact, number, on_screen, open_photo, stroke
from PIL import Image
from playwright.sync_api import expect

from lesionkit import Analyzer
from lesionkit.analysis.method import Found, Method
from lesionkit.analysis.methods import METHODS, MethodEntry
from lesionkit.batch.analyze import analyze_batch
from lesionkit.photo.masks import read_mask
from lesionkit.photo.outline import Outline
from lesionkit.photo.synthetic import synthetic_sample
from lesionkit.web.access import Access
from lesionkit.web.app import create_app


def rightmost(mask):
    x = np.flatnonzero(mask.any(axis=0))[-1]
    return np.array([x, np.flatnonzero(mask[:, x]).mean()])


def test_upload_shows_and_downloads_the_librarys_result(page, sample_file):
    result = Analyzer().analyze(sample_file)
    screenshot(page, "upload")
    assert number(page, "Area") == pytest.approx(result.measurements.area_px, abs=1)
    expect(page.locator(".headline")).to_contain_text("Melanoma probability")
    expect(page.locator("#viewer .colours")).to_be_hidden()
    page.get_by_label("Colours").check()
    expect(page.locator("#viewer .colours")).to_be_visible()

    mask = download(page, "mask")
    assert mask.suggested_filename == "sample_segmentation.png"
    assert np.array_equal(read_mask(mask.path()), result.mask)
    (row,) = csv.DictReader(io.StringIO(download(page, "row").path().read_text("utf-8-sig")))
    assert row["image"] == "sample.jpg"
    assert float(row["melanoma_probability"]) == pytest.approx(
        result.diagnosis.melanoma_probability, abs=1e-4
    )
    assert "data:image/jpeg" in download(page, "report").path().read_text("utf-8")


@pytest.mark.parametrize("gesture", ["drop", "paste"])
def test_a_dropped_or_pasted_file_that_is_no_photo_is_named_as_text(page, gesture):
    page.evaluate(
        """(gesture) => {
            const data = new DataTransfer();
            data.items.add(new File(["words"], "<b>notes.jpg"));
            document.body.dispatchEvent(gesture === "drop"
                ? new DragEvent("drop", { dataTransfer: data, bubbles: true })
                : new ClipboardEvent("paste", { clipboardData: data, bubbles: true }));
        }""",
        gesture,
    )
    expect(page.locator("#verdict")).to_contain_text("not a JPEG")
    expect(page.locator("#photo-name")).to_have_text("<b>notes.jpg")
    page.keyboard.press("k")
    expect(fact(page, "Area")).to_be_visible()


def test_corrections_change_the_measures_and_can_be_undone(page, sample):
    automatic, edge = number(page, "Area"), rightmost(sample[1])
    page.get_by_text("Adjust", exact=True).click()
    drag(page, np.add(edge, [(0, 0), (20, 0), (50, 0)]))
    pulled = number(page, "Area")
    screenshot(page, "correction")
    assert automatic < pulled < 1.3 * automatic

    page.get_by_text("Draw", exact=True).click()
    drag(page, circle(300, 250, 100))
    assert number(page, "Area") == pytest.approx(np.pi * 100**2, rel=0.02)
    drag(page, np.linspace((350, 163.4), (350, 336.6), 8))  # a chord at half the radius cuts off 19.6%
    assert number(page, "Area") == pytest.approx(0.804 * np.pi * 100**2, rel=0.02)
    assert read_mask(download(page, "mask").path()).sum() == pytest.approx(number(page, "Area"), rel=0.01)

    for _ in range(2):
        answered(page, lambda: page.keyboard.press("Control+z"))
    assert number(page, "Area") == pulled
    answered(page, page.get_by_role("button", name="Redo").click)
    assert number(page, "Area") == pytest.approx(np.pi * 100**2, rel=0.02)
    answered(page, page.get_by_role("button", name="Automatic").click)
    assert number(page, "Area") == automatic


def test_another_method_gives_its_own_outline(browser, url, sample_file, monkeypatch):
    def triangle(photo, target):
        return Found(Outline([(200, 150), (500, 150), (350, 400)], photo.size), 0.5)

    monkeypatch.setitem(
        METHODS, "triangle", MethodEntry("A fixed shape.", lambda: Method("triangle", triangle))
    )
    with visiting(browser, url) as page:
        open_photo(page, sample_file)
        answered(page, lambda: page.get_by_label("Method").select_option("triangle"))
        assert number(page, "Area") == 300 * 250 / 2
        answered(page, page.get_by_role("button", name="Undo").click)
        expect(page.get_by_label("Method")).to_have_value("default")


def test_a_second_stroke_builds_on_one_that_is_not_yet_answered(page):
    held = []
    page.route("**/page/inspect", lambda route: held.append(route), times=1)
    page.keyboard.press("d")
    stroke(page, circle(300, 250, 100))
    stroke(page, np.linspace((350, 163.4), (350, 336.6), 8))
    held[0].continue_()
    expect(fact(page, "Area")).to_have_text(re.compile(r"^2[45],\d{3} px"))


def test_two_clicks_on_a_ruler_give_millimetres_at_any_zoom(page):
    diameter_px = number(page, "Diameter")
    page.get_by_role("button", name="Zoom in").click()
    page.get_by_text("Ruler", exact=True).click()
    for point in on_screen(page, [(250, 200), (490, 380)]):
        page.mouse.click(*point)
    page.get_by_label("Distance in millimetres").fill("9")
    answered(page, lambda: page.keyboard.press("Enter"))
    screenshot(page, "ruler")
    expect(fact(page, "Diameter")).to_contain_text("mm")
    assert number(page, "Diameter") == pytest.approx(diameter_px * 9 / 300, abs=0.1)


def test_the_keyboard_alone_draws_an_outline(page):
    page.keyboard.press("d")
    page.keyboard.press("Enter")
    for key in ("ArrowRight", "ArrowDown", "ArrowLeft", "ArrowUp"):
        for _ in range(8):
            page.keyboard.press(key)
    screenshot(page, "keyboard")
    answered(page, lambda: page.keyboard.press("Enter"))
    (x0, _), (x1, _) = on_screen(page, [(0, 0), (1, 0)])
    assert number(page, "Area") == pytest.approx((8 * 12 / (x1 - x0)) ** 2, rel=0.02)


def test_on_a_tablet_a_tap_picks_another_lesion_and_two_fingers_zoom(browser, url, tmp_path):
    pixels, mask = synthetic_sample(caption=False)
    Image.fromarray(np.hstack([pixels, pixels[:, ::-1]])).save(tmp_path / "two.png")
    y, x = np.argwhere(mask).mean(axis=0)
    with visiting(browser, url, **TABLET) as page:
        open_photo(page, tmp_path / "two.png")
        page.get_by_text("Pick", exact=True).tap()
        for target in (x, 2 * mask.shape[1] - x):
            answered(page, lambda target=target: page.touchscreen.tap(*on_screen(page, [(target, y)])[0]))
            box = page.locator("#viewer .outline").evaluate("(g) => [g.getBBox().x, g.getBBox().width]")
            assert box[0] < target < sum(box) and box[1] < mask.shape[1]

        touch = page.context.new_cdp_session(page)
        for kind, gap in (("touchStart", 50), ("touchMove", 75), ("touchMove", 100), ("touchEnd", 100)):
            fingers = [{"x": 400 + side * gap, "y": 450, "id": side + 1} for side in (-1, 1)]
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
        expect(page.locator("#zoom-level")).to_have_text("2.0×")
        screenshot(page, "tablet")
        assert page.evaluate("document.documentElement.scrollWidth") == TABLET["viewport"]["width"]


def test_comparison_uses_the_visits_corrections_and_scales(page, sample_file):
    def set_scale(mm_per_pixel):
        page.get_by_label("mm per pixel").fill(mm_per_pixel)
        answered(page, lambda: page.keyboard.press("Enter"))

    set_scale("0.02")
    page.get_by_role("button", name="Compare visits").click()
    page.locator("#before select").select_option(index=1)
    page.locator("#after input").set_input_files(sample_file)
    expect(page.locator("#comparison img").first).to_be_visible()
    expect(page.locator("#comparison .headline")).not_to_contain_text("Grew")

    page.locator("#after").get_by_role("button", name="Correct or set the scale").click()
    set_scale("0.02")
    page.get_by_text("Draw", exact=True).click()
    height, width = np.array(Image.open(sample_file)).shape[:2]
    drag(page, circle(width / 2, height / 2, 0.35 * height))
    page.get_by_role("button", name="Compare visits").click()
    expect(page.locator("#comparison .headline")).to_contain_text("o change measured")
    expect(page.locator("#comparison")).to_contain_text("Diameter+0% (+0.0")
    screenshot(page, "comparison")


def test_review_saves_each_decision_at_once(browser, tmp_path):
    (photos := tmp_path / "photos").mkdir()
    for seed in range(3):
        Image.fromarray(synthetic_sample(seed)[0]).save(photos / f"visit {seed}.jpg", quality=95)
    analyze_batch([photos], results := tmp_path / "results")

    def rows():
        with (results / "results.csv").open(encoding="utf-8-sig") as file:
            return {row["image"]: row for row in csv.DictReader(file)}

    def shown(name):
        expect(page.locator("#photo-name")).to_have_text(name)
        expect(fact(page, "Area")).to_be_visible()

    first, second, third = sorted(rows(), key=lambda name: float(rows()[name]["outline_confidence"]))
    with serving(create_app(results=results)) as url, visiting(browser, url) as page:
        shown(first)
        page.keyboard.press("a")
        shown(second)
        page.keyboard.press("d")
        drag(page, circle(300, 250, 100))
        assert float(rows()[second]["area_px"]) == pytest.approx(np.pi * 100**2, rel=0.02)
        answered(page, lambda: page.keyboard.press("Control+z"))
        assert rows()[second]["review"] == ""
        answered(page, lambda: page.keyboard.press("Control+y"))
        screenshot(page, "review")

        page.reload()
        shown(third)
        page.get_by_role("button", name="Exclude").click()
        expect(page.locator("#review-count")).to_have_text("All 3 reviewed")
    assert [rows()[name]["review"] for name in (first, second, third)] == [
        "accepted",
        "corrected",
        "excluded",
    ]
    assert 'class="chip corrected"' in (results / "report.html").read_text("utf-8")


def test_the_docs_work_offline_and_ask_for_the_token(browser, sample_file):
    token = "a-long-enough-token"
    with serving(create_app(access=Access(token=token))) as url, visiting(browser, f"{url}docs") as page:
        page.get_by_label("Token", exact=True).fill(token)
        page.keyboard.press("Enter")
        call = page.locator("section", has_text="/v1/analyze")
        call.get_by_label("photo").set_input_files(sample_file)
        call.get_by_label("mm_per_pixel").fill("0.02")
        call.get_by_role("button", name="Send").click()
        expect(call.locator("pre")).to_contain_text('"mm_per_pixel": 0.02')
        screenshot(page, "docs")
