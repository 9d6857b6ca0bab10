"""From a table of visits to the worklist and the patients' records."""

import io
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from drawn import SKIN, ellipse, grown, revisit
from drawn_clinic import ANALYZER, BLACK, Clinic, mole
from drawn_visits import OVAL, SIZE, blotched, lesion
from PIL import ExifTags, Image
from plain_method import dermoscopic

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.analysis.method import Found
from lesionkit.batch import follow_work
from lesionkit.batch.analyze import analyze_batch
from lesionkit.batch.review import Review
from lesionkit.files.atomic import WriteError
from lesionkit.photo.outline import Outline
from lesionkit.report.record import record_paths


@pytest.fixture
def clinic(tmp_path):
    return Clinic(tmp_path)


@pytest.fixture
def steps(monkeypatch):
    made, measure = [], follow_work.measure_step
    monkeypatch.setattr(follow_work, "measure_step", lambda *visits: made.append(1) or measure(*visits))
    return made


def test_the_worklist_is_in_order_of_urgency_with_its_reasons(clinic):
    clinic.add("Ann", "same", "2024-01-01", mole(1))
    clinic.add("Ann", "same", "2025-01-01", revisit(mole(1), 40, 1.1))
    clinic.add("Ann", "missed", "2024-01-01", np.full((99, 99, 3), SKIN, np.uint8))
    clinic.add("Bob", "black", "2024-01-01", mole(2, colour=(75, 45, 30)))
    clinic.add("Di", "black", "2024-01-01", mole(5, colour=BLACK))
    for year in (2, 0, 1):
        clinic.add("Bob", "same", f"202{year}-03-01", revisit(grown(mole(3), OVAL, 1.07**year), 70 * year))
    clinic.add("Cy", "patch", "2024-01-01", mole(4))
    clinic.add("Cy", "patch", "2024-07-01", revisit(blotched(mole(4), (170, 150)), 100))
    assert "6 lesions of 4 patients" in clinic.run()

    rows = clinic.lesions
    assert list(rows) == [
        ("Di", "black"),
        ("Bob", "same"),
        ("Cy", "patch"),
        ("Bob", "black"),
        ("Ann", "missed"),
        ("Ann", "same"),
    ]
    assert [(row["grew"], row["changed"], row["malignant_probability"]) for row in rows.values()] == [
        ("", "", "0.6"),
        ("true", "true", "0.02"),
        ("false", "true", "0.02"),
        ("", "", "0.3"),
        ("", "", ""),
        ("false", "false", "0.02"),
    ]
    grew = rows["Bob", "same"]
    assert (grew["visits"], grew["first_date"], grew["last_date"]) == ("3", "2020-03-01", "2022-03-01")
    assert float(grew["diameter_change"]) == pytest.approx(1.07**2 - 1, abs=0.02)
    for row, words in zip(
        rows.values(), ["60%", "grew", "patch", "Suspicious", "No diagnosis", "no change"], strict=True
    ):
        assert words in row["reason"]

    record = clinic.record("Bob", "same")
    assert record.count("data:image/jpeg") == 4
    assert not re.search(r"Ann|Cy\b|(src|href)=\"(?!data:|#)", re.sub(r"base64,[^\"]*", "", record))
    report = (clinic.study / "report.html").read_text("utf-8")
    assert report.index("Bob, same") < report.index("Ann, same") < report.index('id="gallery"')


def test_a_new_visit_costs_its_own_steps_and_touches_no_other_record(clinic, steps):
    for year in range(3):
        clinic.add("Ann", "1", f"202{year}-01-01", revisit(mole(1), 50 * year))
    clinic.add("Bob", "1", "2020-01-01", mole(2))
    clinic.run()
    other = clinic.study / "patients" / "Bob.html"
    written = other.stat().st_mtime_ns
    clinic.run()
    assert len(steps) == 3
    clinic.add("Ann", "1", "2023-01-01", revisit(grown(mole(1), OVAL, 1.2), 200))
    clinic.run()
    assert (len(steps), other.stat().st_mtime_ns, clinic.lesions["Ann", "1"]["grew"]) == (5, written, "true")

    (clinic.photos / clinic.rows.pop(3)[0]).unlink()
    clinic.run()
    assert [path.name for path in other.parent.iterdir()] == ["Ann.html"]
    analyze_batch(clinic.photos, clinic.study, ANALYZER)
    assert not [*other.parent.iterdir(), *clinic.study.glob("lesions.csv"), *clinic.study.glob("OUT-OF*")]


def test_a_decision_updates_the_timeline_at_once(clinic):
    clinic.add("Ann", "1", "2020-01-01", mole(1))
    second = clinic.add("Ann", "1", "2021-01-01", revisit(mole(1), 0, 1.1))
    wrong = clinic.add("Ann", "1", "2022-01-01", lesion(ellipse(60, 22, 0, SIZE), 3, 4))
    assert f"do not seem to show their lesion (1): {wrong}" in clinic.run()
    assert [clinic.lesions["Ann", "1"][name] for name in ("changed", "standing")] == ["", "unassessed"]

    review = Review(clinic.study, ANALYZER)
    review.exclude(wrong)
    assert [clinic.lesions["Ann", "1"][name] for name in ("changed", "last_date")] == ["false", "2021-01-01"]
    review.correct(second, Outline.from_mask(ellipse(80, 66, 0, SIZE)))
    assert clinic.lesions["Ann", "1"]["grew"] == "false"
    assert "outlined by a person" in clinic.record("Ann", "1")
    review.correct(second, None)
    assert clinic.lesions["Ann", "1"]["grew"] == ""
    assert set(review.stale) == {"report.html", "exports/"}


def test_mix_ups_are_named_and_never_across_records(clinic):
    first = clinic.add("Ann", "1", "2020-01-01", mole(1))
    again = clinic.add("Ann", "1", "2021-01-01", mole(1))
    one, two = (
        clinic.add("Bob", name, "2020-01-01", revisit(mole(2), turn)) for name, turn in [("a", 0), ("b", 80)]
    )
    clinic.add("Bob", "c", "2020-01-01", mole(5))
    clinic.add("Cy", "1", "2020-01-01", mole(3))
    stray = clinic.add("Di", "1", "2020-01-01", mole(3))
    shutil.move(clinic.photos / stray, clinic.photos / "Di's.jpg")
    clinic.rows[-1] = ("Di's.jpg", *clinic.rows[-1][1:])
    said = clinic.run()
    assert f"given twice (2): {first} and {again}, 5.jpg and Di's.jpg" in said
    assert f"one lesion under two ids (1): {one} and {two}" in said
    assert clinic.lesions["Ann", "1"]["changed"] == ""
    assert "filed as lesion b" in clinic.lesions["Bob", "a"]["reason"]
    assert "another patient" in clinic.record("Cy", "1")
    assert "Di&#39;s" not in clinic.record("Cy", "1")


@pytest.mark.parametrize("date", ["2020-01-01", ""])
def test_a_second_photo_of_a_visit_is_checked_and_clears_only_its_own_lesion(clinic, date):
    grey = np.repeat(mole(1)[..., :1], 3, 2)
    clinic.add("Ann", "1", date, grey)
    stray = clinic.add("Ann", "1", date, lesion(ellipse(60, 22, 0, SIZE), 3, 4))
    clinic.add("Bob", "1", date, mole(2))
    clinic.add("Bob", "1", date, revisit(mole(2), 60))
    assert f"do not seem to show their lesion (1): {stray}" in clinic.run()
    assert [row["suspicious"] for row in clinic.lesions.values()] == ["", "false"]


def test_one_lesion_under_two_patients_is_named_until_the_table_is_mended(clinic):
    for seed, patient in enumerate(["Ann", "Bob", "Cy"], 1):
        clinic.add(patient, "1", "2020-01-01", mole(seed))
    assert "two ids" not in clinic.run()
    slip = clinic.add("Bbo", "1", "2021-01-01", revisit(mole(2), 120, 1.1))
    assert f"one lesion under two ids (1): 1.jpg and {slip}" in clinic.run()
    assert [patient for (patient, _), row in clinic.lesions.items() if "elsewhere" in row["reason"]] == [
        "Bbo",
        "Bob",
    ]
    assert slip not in clinic.record("Bob", "1")
    clinic.rows[-1] = (slip, "Bob", "1", "2021-01-01")
    assert "two ids" not in clinic.run()
    assert clinic.lesions["Bob", "1"]["standing"] == "not_flagged"


def test_the_lesion_unlike_its_patients_others_is_marked(clinic):
    for seed in range(1, 6):
        clinic.add(
            "Ann", f"L{seed}", "2020-01-01", mole(seed, colour=(70, 80, 110) if seed == 3 else (140, 90, 55))
        )
    for seed in range(6, 10):
        clinic.add("Bob", f"L{seed}", "2020-01-01", mole(seed))
    clinic.add("Cy", "alone", "2020-01-01", mole(10))
    clinic.run()
    marks = [row["unlike_others"] for row in clinic.lesions.values()]
    assert (next(iter(clinic.lesions)), marks) == (("Ann", "L3"), ["true", *["false"] * 8, ""])


def test_without_a_date_column_the_files_give_the_dates(clinic):
    for day, growth in [("2025:02:03 10:00:00", 1.2), ("2024:02:03 10:00:00", 1), ("0000:00:00 00:00:00", 1)]:
        exif = Image.Exif()
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = day
        clinic.add("Ann", "1", "", revisit(grown(mole(1), OVAL, growth), 30 * len(clinic.rows)), exif=exif)
    said = clinic.run(headers=("file", "patient_id", "lesion_id"))
    assert "Dates taken from EXIF, as the table has none (2)" in said
    assert "so not compared (1): 2.jpg" in said
    row = clinic.lesions["Ann", "1"]
    assert (row["first_date"], row["grew"], row["date_source"]) == ("2024-02-03", "true", "exif")


def test_a_dicom_file_gives_its_date(data):
    import pydicom

    from lesionkit.photo.taken import taken_on

    tags = pydicom.dcmread(next((data / "dicom").glob("*.dcm")))
    tags.AcquisitionDate = "20230405"
    tags.save_as(file := io.BytesIO())
    assert [str(part) for part in taken_on(file.getvalue())] == ["2023-04-05", "dicom"]


def test_ids_stay_text_and_no_photo_is_left_off_the_list(clinic):
    clinic.add("../<b>=1", "=2+2", "2020-01-01", mole(1))
    clinic.add("", "loose", "2020-01-01", mole(2))
    clinic.add("", "other", "2020-01-01", mole(3))
    Image.fromarray(mole(4, colour=BLACK)).save(clinic.photos / "unlisted.png")
    assert "a lesion of its own (1): unlisted.png" in clinic.run()
    assert next(iter(clinic.lesions)) == ("", "unlisted.png")
    assert len(list((clinic.study / "patients").iterdir())) == 4
    for page in (clinic.record("../<b>=1", "'=2+2"), (clinic.study / "report.html").read_text("utf-8")):
        assert "<b>=1" not in page
        assert "&lt;b&gt;=1" in page


def test_records_get_names_of_their_own():
    paths = record_paths(["p1", "P1", "a/b", "a b", "a_b", "CON", "..", "Zoë", "x" * 400])
    assert len({path.casefold() for path in paths}) == 9
    assert all(re.fullmatch(r"patients/[\w-][\w.~-]{0,240}\.html", path) for path in paths)
    assert "patients/CON.html" not in paths


def test_a_users_own_patients_folder_is_in_the_way_of_a_study_alone(clinic):
    (own := clinic.study / "patients").mkdir(parents=True)
    (own / "notes.html").write_text("mine")
    clinic.add("Ann", "1", "2020-01-01", mole(1))
    analyze_batch(clinic.photos, clinic.study, ANALYZER)
    with pytest.raises(WriteError, match="patients exists"):
        clinic.run()
    assert (own / "notes.html").read_text() == "mine"


@pytest.mark.parametrize("absent", [0, 1], ids=["the baseline", "the last"])
def test_a_visit_whose_photo_is_missing_clears_no_lesion(clinic, absent):
    names = [clinic.add("Ann", "1", f"202{i}-01-01", revisit(mole(1), 30 * i, 1.1)) for i in range(2)]
    clinic.add("Ann", "2", "2021-01-01", mole(2))
    clinic.rows += [("gone.jpg", "Bob", "1", "2021-01-01"), ("second-shot.jpg", "Ann", "2", "2021-01-01")]
    away = (clinic.photos / names[absent]).rename(clinic.table.with_name("away"))
    clinic.run()
    rows = clinic.lesions
    assert {lesion: row["standing"] for lesion, row in rows.items()} == {
        ("Ann", "1"): "unassessed",
        ("Bob", "1"): "unassessed",
        ("Ann", "2"): "not_flagged",
    }
    assert names[absent] in rows["Ann", "1"]["reason"] and "gone.jpg" in clinic.record("Bob", "1")

    away.rename(clinic.photos / names[absent])
    del clinic.rows[-2]
    clinic.run()
    assert [row["standing"] for row in clinic.lesions.values()] == ["not_flagged"] * 2
    assert len(list((clinic.study / "patients").iterdir())) == 1


def test_excluding_the_last_visit_does_not_clear_the_lesion_on_an_old_photo(clinic):
    clinic.add("Ann", "1", "2020-01-01", mole(1))
    last = clinic.add("Ann", "1", "2021-01-01", grown(mole(1), OVAL, 1.3))
    clinic.run()
    Review(clinic.study, ANALYZER).exclude(last)
    row = clinic.lesions["Ann", "1"]
    assert row["standing"] == "unassessed" and "2021-01-01" in row["reason"]


def widened(outline, factor):
    centre = outline.points.mean(axis=0)
    return Outline(centre + factor * (outline.points - centre), outline.size)


@pytest.mark.parametrize("later", ["accepted under another method", "touched up"])
def test_one_outline_drawn_in_another_style_is_no_change(clinic, monkeypatch, later):
    first, second = (clinic.add("Ann", "1", f"202{i}-01-01", revisit(mole(1), 30 * i, 1.1)) for i in range(2))
    clinic.run()
    review = Review(clinic.study, ANALYZER)
    review.correct(first, widened(review.current(first).result.outline, 0.82))
    if later == "touched up":
        review.correct(second, widened(review.current(second).result.outline, 1.02))
    else:
        review.accept(second)
        method = ANALYZER.method
        other = replace(
            method, name="other", outline=lambda *given: Found(widened(method.outline(*given).outline, 1.2))
        )
        monkeypatch.setattr("drawn_clinic.ANALYZER", Analyzer(other, judge=dermoscopic))
        clinic.run()
    assert clinic.lesions["Ann", "1"]["changed"] == "false"


def test_a_date_in_the_future_and_a_table_left_out_are_named(clinic):
    clinic.add("Ann", "1", "2152-01-01", mole(1))
    assert "that lie in the future (1): 2152-01-01" in clinic.run()
    lines = analyze_batch(clinic.photos, clinic.study, ANALYZER).lines()
    assert any("no lesions.csv and no records" in line for line in lines)
