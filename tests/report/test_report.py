import base64
import io
import re
import tracemalloc
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from browsing import chromium, screenshot, visiting
from PIL import Image
from playwright.sync_api import expect

from lesionkit import Analyzer
from lesionkit.analysis.result import NONE_FOUND, WARNINGS, Result
from lesionkit.diagnose.diagnosis import DIAGNOSES, Diagnosis
from lesionkit.models.card import Card
from lesionkit.photo.outline import Outline
from lesionkit.photo.read import read_photo
from lesionkit.report.figure import PANEL, figure_svg
from lesionkit.report.write import PHOTOS_A_SHEET, Entry, photo_report, write_report

FAMILIAR = {"sensitivity": 0.94, "specificity": 0.61, "melanomas": 200, "benign": 1100}
CARD = Card(
    "diagnosis",
    "diagnosis",
    (224, 224),
    population="1,300 photos from two clinics",
    operating_point={"threshold": 0.125, "familiar": FAMILIAR},
)
RECORD = {"method": "default"}
ODD_NAME = '</script><img src=x onerror="alert(1)"> #1 100% é.jpg'


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def photo(sample):
    return read_photo(sample[0])


@pytest.fixture(scope="module")
def result(photo):
    return Analyzer().analyze(photo, mm_per_pixel=0.02)


def words(photo, result, card=CARD):
    html = re.sub(r"<style>.*?</style>", "", photo_report("x.jpg", photo, result, card, RECORD), flags=re.S)
    return " ".join(re.sub(r"<[^>]*>", " ", html).split())


def entries(folder, photo, result, count):
    """Their confidence falls as their melanoma probability rises. The last one has an odd name."""
    figure = folder / "figures" / "#1 100% é.svg"
    figure.parent.mkdir(exist_ok=True)
    figure.write_bytes(figure_svg(photo, result))
    yield Entry("broken.jpg", Result("error", "The file is empty."), None)
    for i in range(1, count):
        varied = replace(
            result, outline_confidence=1 - i / count, diagnosis=Diagnosis(i / count, None, i > 2)
        )
        yield Entry(ODD_NAME if i == count - 1 else f"{i}.jpg", varied, figure)


def test_it_says_what_the_probability_means(photo, result):
    text = words(photo, result)
    assert "calibrated on 1,300 photos from two clinics." in text and "reach 12.5%" in text
    assert "has not been measured on lesions that it was not fitted on" in text
    sources = [FAMILIAR | {"source": "Ours"}, FAMILIAR | {"source": "Theirs", "sensitivity": 0.8}]
    text = words(photo, result, replace(CARD, operating_point=CARD.operating_point | {"measured": sources}))
    assert "Ours 94% of 200 61% of 1,100 Theirs 80% of 200" in text and "not been measured" not in text
    assert "Range over the sources 80% to 94%" in text
    assert "no stated threshold" in words(photo, result, replace(CARD, operating_point={}))


def test_a_rough_classifier_is_not_called_calibrated(photo, result):
    text = words(photo, result, replace(CARD, operating_point={}, calibration={"rough": True}))
    assert "Do not rely" in text and "one in ten" not in text


def test_a_likely_carcinoma_is_named_beside_the_melanoma_figure(photo, result):
    for likeliest, named in [("bcc", True), ("mel", False)]:
        shares = dict.fromkeys(DIAGNOSES, 0.01) | {likeliest: 0.94}
        text = words(photo, replace(result, diagnosis=Diagnosis(shares["mel"], shares, True)))
        assert ("likeliest of them is basal cell carcinoma, at 94%" in text) == named


def test_nothing_reassures(photo, result):
    for shown, said in [
        (replace(result, diagnosis=Diagnosis(0.0001, None, False)), "&lt;1% Below the model"),
        (replace(result, diagnosis=None, warnings=("not_dermoscopic",)), "No probability given"),
        (Result("no_lesion", NONE_FOUND, size=photo.size), "does not exclude one"),
    ]:
        text = words(photo, shown)
        assert said in text and all(WARNINGS[code] in text for code in shown.warnings)
        assert ("Melanoma probability" in text) == bool(shown.diagnosis)
        assert text.count("not a medical device") == 1
        assert "safe" not in text.lower()


def test_a_cut_off_lesion_is_marked_partial(photo, result):
    cut = Analyzer().analyze(photo, outline=Outline([(0, 100), (300, 100), (300, 300), (0, 300)], photo.size))
    text = words(photo, cut)
    assert "axes partial" in text and "abrupt partial" in text and "Diameter at least 361 px" in text
    assert "partial" not in words(photo, result)


def test_an_excluded_photo_shows_no_figures(result, tmp_path):
    excluded = [Entry(name, result, None, "excluded") for name in "ab"]
    html = write_report(tmp_path, excluded, CARD, RECORD).read_text("utf-8")
    assert html.count("A person excluded") == 2 and "Melanoma probability<" not in html
    assert "<b>2</b> excluded" in html and "</b> outlined" not in html


def test_the_figure_carries_no_metadata(sample):
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x010E] = "Patient Jane Roe"
    Image.fromarray(sample[0]).save(file, "jpeg", exif=exif, comment="Jane Roe")
    photo = read_photo(file.getvalue())
    images = ElementTree.fromstring(figure_svg(photo, Analyzer().analyze(photo))).findall(".//{*}image")
    pictures = [base64.b64decode(image.get("href").partition(",")[2]) for image in images]
    assert len(pictures) == 4 and not any(b"Jane" in picture or b"Exif" in picture for picture in pictures)


def test_the_outline_is_drawn_where_it_is(browser, sample, tmp_path):
    photo = read_photo(
        np.pad(sample[0], ((100, 0), (0, 0), (0, 0)))
    )  # a letterbox bar, which the figure drops
    width, height = sample[1].shape[::-1]
    square = Outline([(200, 200), (400, 200), (400, 400), (200, 400)], photo.size)
    (tmp_path / "f.svg").write_bytes(figure_svg(photo, Analyzer().analyze(photo, outline=square)))
    with visiting(browser, (tmp_path / "f.svg").as_uri()) as page:
        shot = np.array(Image.open(io.BytesIO(page.screenshot())).convert("RGB"), int)[:PANEL, :PANEL]
    y, x = np.nonzero(shot[..., 1] - shot[..., 0] > 100)
    zoom = PANEL / width
    top = (PANEL - height * zoom) / 2
    expected = (200 * zoom, 400 * zoom, top + 100 * zoom, top + 300 * zoom)
    assert (x.min(), x.max(), y.min(), y.max()) == pytest.approx(expected, abs=2)


@pytest.mark.parametrize("count", [6, 2 * PHOTOS_A_SHEET + 1])
def test_the_gallery_sorts_filters_and_leads_to_each_photo(browser, photo, result, tmp_path, count):
    report = write_report(tmp_path, entries(tmp_path, photo, result, count), CARD, RECORD)
    with visiting(browser, report.as_uri()) as page:
        page.on("requestfailed", lambda request: pytest.fail(f"{request.url} is missing"))
        names = page.locator("#tiles b")
        expect(names.first).to_have_text(ODD_NAME)
        expect(names.nth(1)).to_have_text(f"{count - 2}.jpg")
        expect(page.locator(".counts")).to_contain_text(f"{count - 3} suspicious")
        screenshot(page, f"gallery-{count}")
        page.locator("#order").select_option("By name")
        page.get_by_label("Find a name").fill("2.")
        expect(names.first).to_have_text("2.jpg")
        page.get_by_label("Find a name").fill("")
        page.get_by_label("Show").select_option("Unreadable")
        expect(names).to_have_text(["broken.jpg"])
        page.get_by_label("Show").select_option("Suspicious")
        page.locator("#order").select_option("Highest melanoma probability first")
        names.first.click()
        expect(page.locator(":target h2")).to_have_text(ODD_NAME)
        assert page.locator("body").inner_text().count("not a medical device") == 1
        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_small_run_needs_no_other_file_and_leaves_none_of_a_larger_one(photo, result, tmp_path):
    for count, sheets in [(PHOTOS_A_SHEET * 2 + 1, 3), (PHOTOS_A_SHEET * 2, 2), (3, 0), (1, 0), (0, 0)]:
        listed = list(entries(tmp_path, photo, result, count))[:count]
        html = write_report(tmp_path, listed, CARD, RECORD).read_text("utf-8")
        assert len(list(tmp_path.glob("report/*"))) == sheets
        assert html.count("<article") == (0 if sheets else count)
        assert ("figures/" in html) == bool(sheets)


def test_memory_does_not_follow_the_number_of_photos(photo, result, tmp_path):
    def peak_bytes(count):
        tracemalloc.start()
        failed = (Entry(f"{i}.jpg", Result("error", "x" * 1000 + str(i)), None) for i in range(count))
        write_report(tmp_path, failed, CARD, RECORD)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    peak_bytes(200)
    assert peak_bytes(2000) < 1.2 * peak_bytes(200)
