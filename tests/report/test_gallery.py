"""The gallery of a run that is too large for one screen."""

import re
from dataclasses import replace

import pytest
from browsing import chromium, visiting
from plain_method import photo_of, plain_analyzer
from playwright.sync_api import expect

from lesionkit.diagnose.diagnosis import Diagnosis
from lesionkit.photo.read import read_photo
from lesionkit.report.figure import figure_svg
from lesionkit.report.write import Entry, write_report

COUNT = 130


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser, tmp_path):
    """Carcinoma rises with a photo's number twice as fast as melanoma falls."""
    result = plain_analyzer().analyze(photo := read_photo(photo_of(30)))
    (figure := tmp_path / "figure.svg").write_bytes(figure_svg(photo, result))

    def entry(i):
        shares = {"mel": 0.2 - i / 1000, "bcc": i / 500, "nv": 0.8 - i / 1000}
        varied = replace(result, diagnosis=Diagnosis(shares["mel"], shares, False))
        return Entry(f"{i}.jpg", varied, figure, columns={"Site": "<i>arm" if i % 2 else "leg"})

    report = write_report(tmp_path, map(entry, range(COUNT)), None, {})
    with visiting(browser, report.as_uri()) as opened:
        expect(opened.locator("#tiles a")).to_have_count(60)
        yield opened


def test_it_sorts_by_malignant_probability_and_shows_the_tables_cells(page):
    tiles = page.locator("#tiles a")
    page.get_by_label("Order").select_option("Highest malignant probability first")
    expect(tiles.first).to_contain_text(re.compile(r"129\.jpg.*Malignant 33%.*Site: <i>arm", re.S))
    page.get_by_label("Find a name").fill("leg")
    expect(tiles.first).to_contain_text("128.jpg")
    expect(page.locator("#shown")).to_have_text("1 to 60 of 65")


def test_every_photo_is_printed(page):
    printed = set(re.findall(rb"#photo-(\d+)\)", page.pdf()))
    assert len(printed) == COUNT
    expect(page.locator("#tiles a")).to_have_count(60)


def test_going_back_finds_the_same_place(page):
    page.get_by_label("Order").select_option("By name")
    page.get_by_role("button", name="Next").click()
    tile = page.locator("#tiles a", has_text="110.jpg")
    tile.scroll_into_view_if_needed()
    before = tile.bounding_box()
    tile.click()
    expect(page.locator(":target h2")).to_have_text("110.jpg")
    page.go_back()
    expect(page.locator("#shown")).to_have_text(f"61 to 120 of {COUNT}")
    assert tile.bounding_box() == pytest.approx(before, abs=1)
    tile.click()
    page.locator(":target").get_by_role("link", name="Gallery").click()
    expect(page.locator("#shown")).to_have_text(f"61 to 120 of {COUNT}")
