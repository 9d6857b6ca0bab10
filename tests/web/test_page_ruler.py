"""The page and the API with a ruler in the photo."""

import httpx
import pytest
from browsing import screenshot, visiting
from drawn_rulers import AMBIGUOUS, TUNED, with_ruler
from page_steps import answered, fact, open_photo
from PIL import Image
from playwright.sync_api import expect


@pytest.fixture
def photo_with(sample, tmp_path):
    def saved(design):
        Image.fromarray(with_ruler(sample[0], design, 0.02, offset=0.45)).save(path := tmp_path / "ruled.png")
        return path

    return saved


def test_the_ticks_are_drawn_and_reading_can_be_switched_off(browser, url, photo_with):
    with visiting(browser, url) as page:
        open_photo(page, photo_with(TUNED["dashes"]))
        expect(fact(page, "Diameter")).to_contain_text("mm")
        expect(page.locator("#viewer .ticks")).to_be_visible()
        screenshot(page, "ticks")
        answered(page, page.get_by_label("Read the ruler").uncheck)
        expect(fact(page, "Diameter")).to_contain_text("px")
        expect(page.locator("#viewer .ticks")).to_have_count(0)


def test_a_doubtful_reading_is_offered_for_one_click(browser, url, photo_with):
    with visiting(browser, url) as page:
        open_photo(page, photo_with(AMBIGUOUS["like ticks, 0.5 mm"]))
        expect(fact(page, "Diameter")).to_contain_text("px")
        screenshot(page, "offer")
        answered(page, page.get_by_role("button", name="0.5 mm").click)
        expect(fact(page, "Diameter")).to_contain_text("mm")
        assert float(page.get_by_label("mm per pixel").input_value()) == pytest.approx(0.02, rel=0.01)
        expect(page.locator(".offer")).to_have_count(0)


def test_the_api_reads_the_ruler_unless_told_not_to(url, photo_with):
    files = {"photo": photo_with(TUNED["dashes"]).read_bytes()}
    on, off = (
        httpx.post(f"{url}v1/analyze", files=files, data=data, timeout=60, trust_env=False).json()
        for data in ({}, {"read_ruler": "false"})
    )
    assert on["scale"] == {"mm_per_pixel": pytest.approx(0.02, rel=0.01), "source": "photo"}
    assert len(on["ruler"]["ticks"]) == 11 and off["scale"] is None
