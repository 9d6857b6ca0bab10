"""Patients and comparisons on the page, the review's search, and the token."""

import re
import shutil

import numpy as np
import pytest
from browsing import screenshot, serving, visiting
from drawn import ellipse, grown, revisit
from drawn_clinic import ANALYZER, Clinic, mole
from drawn_visits import OVAL, SIZE, lesion
from page_steps import PHONE, answered, download, fact
from PIL import Image
from playwright.sync_api import expect

from lesionkit.analysis.methods import METHODS, MethodEntry
from lesionkit.web.access import Access
from lesionkit.web.app import create_app

ODD = "<b>Bob"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    clinic = Clinic(tmp_path_factory.mktemp("clinic"))
    for year in range(3):
        clinic.add("Ann", "arm", f"202{year}-01-01", revisit(grown(mole(1), OVAL, 1.07**year), 50 * year))
    clinic.add("Ann", "leg", "2020-01-01", mole(2))
    clinic.add(ODD, "back", "2020-01-01", mole(3))
    clinic.add(ODD, "back", "2021-01-01", revisit(mole(3), 90))
    clinic.add(ODD, "back", "2022-01-01", lesion(ellipse(60, 22, 0, SIZE), 7, 8))
    clinic.run()
    return clinic


@pytest.fixture
def study(made, tmp_path, monkeypatch):
    monkeypatch.setitem(METHODS, "plain", MethodEntry("A threshold.", lambda: ANALYZER.method))
    with serving(create_app(ANALYZER, shutil.copytree(made.study, tmp_path / "study"))) as url:
        yield url


def test_patients_are_listed_by_urgency_found_and_shown_over_time(browser, study):
    with visiting(browser, study) as page:
        rows, heading = page.locator("#lesion-list button"), page.locator("#record h1")
        expect(rows).to_have_text(["Ann, armChanged", f"{ODD}, backNot assessed", "Ann, legNot flagged"])
        expect(heading).to_have_text("Patient Ann")
        expect(page.locator("#record .verdict").first).to_contain_text("it grew")
        expect(page.locator(".plot circle")).to_have_count(3)

        def opacities():
            return page.locator(".layer").evaluate_all("all => all.map((layer) => layer.style.opacity)")

        page.get_by_label("Fade from visit to visit").fill("0.5")
        assert opacities() == ["1", "0.5", "0"]
        page.get_by_role("button", name="Blink").click()
        for day in ("2020-01-01", "2021-01-01", "2020-01-01"):
            expect(page.locator(".slider output")).to_have_text(day)

        page.get_by_label("Find a patient").fill("bob BACK")
        rows.click()
        expect(heading).to_have_text(f"Patient {ODD}")
        record = re.sub(r'base64,[^"]*', "", download(page, "record").path().read_text("utf-8"))
        assert "2022-01-01" in record
        assert "Ann" not in record
        page.get_by_label("Find a patient").fill("nobody")
        expect(page.locator("#lesion-count")).to_have_text("No lesion matches.")


def test_a_decision_on_one_visit_updates_its_timeline(browser, study):
    with visiting(browser, study, **PHONE) as page:
        page.locator("#lesion-list button", has_text="back").click()
        expect(page.locator("#record .verdict")).to_contain_text("does not seem to show this lesion")
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
        page.get_by_role("button", name="Correct 6.jpg").click()
        expect(page.locator("#photo-name")).to_have_text("6.jpg")
        expect(fact(page, "Area")).to_be_visible()
        answered(page, page.get_by_role("button", name="Exclude").click)
        page.go_back()
        expect(page.locator("#record .verdict")).to_contain_text(
            "The last visit, of 2022-01-01, has no photo left."
        )
        expect(page.locator("#lesion-list [aria-current=true]")).to_have_attribute(
            "title", re.compile("no photo left")
        )


def test_the_review_finds_a_photo_by_its_name_or_its_patient(browser, study):
    with visiting(browser, study) as page:
        page.get_by_role("button", name="Review batch").click()
        names, search = page.locator("#review-list span"), page.get_by_label("Find a photo")
        expect(names).to_have_count(7)
        search.fill("ann leg")
        expect(names).to_have_text(["3.jpg"])
        search.fill("")
        search.press_sequentially("5.JPG")
        search.press("Enter")
        expect(page.locator("#photo-name")).to_have_text("5.jpg")
        search.fill("x")
        expect(page.locator("#review-list")).to_have_text("No photo matches.")
        expect(page.locator("#review-count")).to_have_text("0 of 7 reviewed")


def test_two_files_of_one_name_are_told_apart_and_an_unreadable_one_gets_a_sentence(browser, tmp_path):
    files = [tmp_path / month / "mole.jpg" for month in ("may", "june", "july")]
    for file, pixels in zip(files, (mole(1), revisit(grown(mole(1), OVAL, 1.2), 70), mole(1)), strict=True):
        file.parent.mkdir()
        Image.fromarray(np.asarray(pixels)).save(file, quality=95)
    files[2].write_bytes(files[2].read_bytes()[:3000])
    with serving(create_app(ANALYZER)) as url, visiting(browser, url) as page:
        page.get_by_role("button", name="Compare visits").click()
        page.locator("#before input").set_input_files(files[0])
        page.locator("#after input").set_input_files(files[1])
        expect(page.locator("#comparison .headline")).to_have_text("Grew")
        expect(page.locator("#before option")).to_contain_text(["Choose", "mole.jpg", "(2) mole.jpg"])
        page.get_by_label("Fade from visit to visit").fill("0")
        expect(page.locator(".slider output")).to_have_text("Earlier")
        screenshot(page, "comparison-grew")
        page.locator("#after input").set_input_files(files[2])
        expect(page.locator("#comparison .error")).to_have_text(re.compile("^The later photo cannot be read"))


def test_a_wrong_token_is_said_to_be_wrong(browser):
    token = "a-long-enough-token"
    with serving(create_app(ANALYZER, access=Access(token=token))) as url, visiting(browser, url) as page:
        field, refusal = page.get_by_label("Token", exact=True), page.get_by_text("That token is wrong")
        expect(field).to_be_visible()
        expect(refusal).to_be_hidden()
        field.fill("another-long-token")
        field.press("Enter")
        expect(refusal).to_be_visible()
        field.fill(token)
        with page.expect_response(lambda response: response.ok and "setup" in response.url):
            field.press("Enter")
        expect(field).to_be_hidden()
