import base64
import errno
import json
import math
import os
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from photo_files import dicom, encoded, make, scene
from PIL import Image
from plain_method import disc, files_of, photo_of, plain_analyzer, rows_of, threshold

from lesionkit.batch.analyze import analyze_batch
from lesionkit.batch.options import Options
from lesionkit.batch.workers import Workers
from lesionkit.errors import InputError
from lesionkit.photo.masks import read_mask
from lesionkit.photo.scale import Scale
from lesionkit.study.folder import ResultsFolder


@pytest.fixture
def photos(tmp_path):
    return make(tmp_path / "in", {f"{radius}.png": photo_of(radius) for radius in (20, 30, 40)})


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def run(inputs, out, analyzer=None, **options):
    return analyze_batch(inputs, out, analyzer or plain_analyzer(), options=Options(**options))


@pytest.mark.parametrize("count", [1, 51])
def test_the_report_shows_its_pictures_when_the_paths_are_relative(count, tmp_path, monkeypatch):
    make(tmp_path / "in", {f"{number}.png": photo_of(20) for number in range(count)})
    monkeypatch.chdir(tmp_path)
    run("in", "out")
    wanted = "<image " if count == 1 else '"figures/0.svg"'
    assert wanted in Path("out/report.html").read_text(encoding="utf-8")


def test_one_row_and_one_mask_for_each_photo_whatever_its_name(tmp_path, out):
    names = ["a/IMG_1.jpg", "b/IMG_1.jpg", "x.jpg", "x.png", "x.jpg.png", "é ü/痣 1.jpg", "n" * 250 + ".jpg"]
    if os.name != "nt":
        names += ["<b>.jpg", "two\nlines.jpg"]
    radii = {name: 15 + 4 * index for index, name in enumerate(names)}
    files = {name: photo_of(radius) for name, radius in radii.items()}
    make(tmp_path / "in", files | {"bad.jpg": b"text", "plain.jpg": photo_of(0), "Thumbs.db": b"?"})
    summary = run(tmp_path / "in", out)
    rows = rows_of(out)
    assert summary.statuses == {"ok": len(names), "error": 1, "no_lesion": 1} and not summary.all_read
    assert "Passed over: 1 other file." in summary.lines()
    for name, radius in radii.items():
        assert float(rows[name]["area_px"]) == pytest.approx(math.pi * radius**2, rel=0.02)
        assert (read_mask(out / rows[name]["mask"]) == disc(radius)).all()
    assert rows["a/IMG_1.jpg"]["mask"] == "masks/a/IMG_1_segmentation.png"
    assert rows[names[6]]["suspicious"] == "true" and rows[names[6]]["area_mm2"] == ""
    assert "not a JPEG" in rows["bad.jpg"]["message"]
    assert rows["plain.jpg"]["melanoma_probability"] == rows["plain.jpg"]["suspicious"] == ""
    record = json.loads((out / "run.json").read_text())
    assert (record["format"], record["method"]) == (2, "plain") and record["finished"]


@pytest.mark.skipif(not Path("/proc").exists(), reason="other systems allow no such names")
def test_names_that_differ_in_case_or_are_not_utf8(tmp_path, out):
    names = ["A.png", "a.png", os.fsdecode(b"caf\xe9.png")]
    run(make(tmp_path / "in", dict.fromkeys(names, photo_of(20))), out)
    assert len({row["mask"].lower() for row in rows_of(out).values()}) == 3
    assert ResultsFolder(out).photo("caf\\xe9.png").size == (200, 150)


def test_inputs_that_clash_are_told_apart_and_a_repeated_one_counts_once(tmp_path, out):
    make(tmp_path, {"jan/p/1.png": photo_of(20), "feb/p/1.png": photo_of(30), "other/2.png": photo_of(30)})
    run([tmp_path / name for name in ("jan/p", "feb/p/1.png", "other", "other/2.png")], out)
    assert list(rows_of(out)) == ["jan/p/1.png", "feb/p/1.png", "2.png"]


@pytest.mark.parametrize("inside", [".", "results"])
def test_outputs_inside_the_input_are_never_read(photos, inside):
    for _ in range(2):
        summary = run(photos, photos / inside)
    assert (summary.total, summary.reused, summary.passed_over) == (3, 3, {})


def test_a_second_run_reuses_what_holds(photos, out):
    run(photos, out)
    first = rows_of(out)
    assert run(photos, out).reused == 3 and rows_of(out) == first
    (out / "masks/20_segmentation.png").unlink()
    (out / "figures/30.svg").unlink()
    assert run(photos, out, plain_analyzer(outline=None)).reused == 3 and rows_of(out) == first
    assert (out / "masks/20_segmentation.png").exists() and (out / "figures/30.svg").exists()


def test_a_changed_photo_is_noticed_even_with_its_old_size_and_date(tmp_path, out):
    photo = make(tmp_path / "in", {"x.bmp": photo_of(20, "BMP")}) / "x.bmp"
    run(photo, out)
    before = photo.stat()
    photo.write_bytes(photo_of(40, "BMP"))
    os.utime(photo, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert photo.stat().st_size == before.st_size and run(photo, out).reused == 0
    assert (read_mask(out / "masks/x_segmentation.png") == disc(40)).all()
    photo.write_bytes(b"")
    run(photo, out)
    assert not files_of(out / "masks") and not files_of(out / "figures")


def test_a_changed_method_or_option_is_never_reused(photos, out):
    run(photos, out)
    assert run(photos, out, scale=Scale(0.1)).reused == 0
    assert run(photos, out, scale=Scale(0.2)).reused == 0
    assert float(rows_of(out)["20.png"]["diameter_mm"]) == pytest.approx(8, rel=0.03)
    assert run(photos, out, plain_analyzer("other"), scale=Scale(0.2)).reused == 0


def test_photos_of_an_earlier_run_leave_the_table_but_keep_their_work(photos, out):
    analyze_batch(photos, out, plain_analyzer(), exports=["yolo", "coco", "isic"])
    assert "2 photos of earlier runs" in run(photos / "20.png", out).closing[0]
    assert list(rows_of(out)) == ["20.png"]
    for name, content in files_of(out).items():
        assert name.startswith(".") or not ("30" in name or b"30.png" in content or b"\n30," in content), name
    assert run(photos, out).reused == 3


def test_a_new_namesake_moves_the_mask(photos, out):
    run(photos, out)
    run(make(photos, {"20.jpg": photo_of(50)}), out)
    assert {f"masks/{name}" for name in files_of(out / "masks")} == {
        row["mask"] for row in rows_of(out).values()
    }


def test_a_full_disk_keeps_finished_work_and_leaves_no_part_of_a_file(photos, out, monkeypatch):
    replace = Path.replace

    def full_at_the_third(path, target):
        if target.name == "40.svg":
            raise OSError(errno.ENOSPC, "No space left on device")
        return replace(path, target)

    run(photos, out, scale=Scale(1))
    with monkeypatch.context() as patch, pytest.raises(InputError, match="No space left"):
        patch.setattr(Path, "replace", full_at_the_third)
        run(photos, out)
    assert not [name for name in files_of(out) if name.endswith((".partial", ".csv", ".html"))]
    assert ResultsFolder(out).record["finished"] is None
    assert run(photos, out).reused == 2 and len(rows_of(out)) == 3


@pytest.mark.parametrize("name", ["results.csv", "masks/20_segmentation.png", "report.html"])
def test_a_folder_with_the_users_own_files_is_refused_untouched(photos, out, name):
    make(out, {name: b"mine"})
    with pytest.raises(InputError, match="did not write"):
        run(photos, out)
    assert files_of(out) == {name: b"mine"}


def test_two_runs_cannot_write_at_once(photos, out, monkeypatch):
    monkeypatch.setattr("lesionkit.study.folder._LOCK_WAIT_S", 0)
    with ResultsFolder.create(out).locked(), pytest.raises(InputError, match="another lesionkit command"):
        run(photos, out)


def test_a_newer_format_is_refused_untouched(photos, out):
    run(photos, out)
    with closing(sqlite3.connect(out / ".lesionkit/results.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    before = files_of(out)
    with pytest.raises(InputError, match="newer lesionkit"):
        run(photos, out)
    assert files_of(out) == before


def test_a_crash_on_one_photo_is_its_row(photos, out):
    def fragile(photo, target):
        found = threshold(photo, target)
        return found if found.outline.box.width != 60 else 1 / 0

    assert list(run(photos, out, plain_analyzer(outline=fragile)).errors) == ["30.png"]
    assert "ZeroDivisionError" in rows_of(out)["30.png"]["message"]


def test_the_table_is_joined_and_the_most_specific_scale_wins(photos, out, tmp_path):
    make(photos, {"d.dcm": dicom(scene(), PixelSpacing=[0.05, 0.05]), "=1+1.png": photo_of(20)})
    table = tmp_path / "t.csv"
    table.write_text(
        "Image;patient_id;mm_per_pixel;Status;note\n20;007;0,1;seen;=A1\n30.png;008;;;-3\ngone;9;;;\n"
    )
    summary = run(photos, out, table=table)
    rows = rows_of(out)
    assert [rows["20.png"][name] for name in ("patient_id", "table_Status", "status", "note")] == [
        "007",
        "seen",
        "ok",
        "'=A1",
    ]
    assert rows["30.png"]["note"] == "-3" and rows["'=1+1.png"]["patient_id"] == ""
    assert "gone" in summary.notices[0] and "40.png" in summary.notices[1]

    def sources():
        return [rows_of(out)[name]["scale_source"] for name in ("20.png", "30.png", "d.dcm")]

    assert sources() == ["table", "", "dicom"]
    table.write_text(table.read_text().replace("007", "070"))
    assert run(photos, out, table=table).reused == 5 and rows_of(out)["20.png"]["patient_id"] == "070"
    run(photos, out, table=table, camera=(50, 100, 20))
    assert sources() == ["table", "camera", "camera"]
    assert float(rows_of(out)["30.png"]["diameter_mm"]) == pytest.approx(6, rel=0.03)


def test_the_users_masks_are_measured(photos, out):
    make(photos, {"50.png": photo_of(50), "60.png": photo_of(60)})
    masks = {"20.png": disc(25), "30_mask.png": disc(0), "40_lesion.bmp": disc(9).T, "stray.png": disc(9)}
    masks |= {"60.png": disc(9), "60_mask.png": disc(9)}
    folder = make(photos / "drawn", {name: encoded(mask) for name, mask in masks.items()})
    summary = run(photos, out, masks=folder)
    rows = rows_of(out)
    assert [row["status"] for row in rows.values()] == ["ok", "no_lesion", "error", "ok", "error"]
    assert float(rows["20.png"]["area_px"]) == pytest.approx(disc(25).sum(), abs=1)
    assert (rows["20.png"]["given_mask"], rows["50.png"]["given_mask"]) == ("20.png", "")
    assert "150 × 200" in rows["40.png"]["message"] and "200 × 150" in rows["40.png"]["message"]
    assert "stray.png" in summary.notices[0] and "50.png" in summary.notices[1]
    make(folder, {"20.png": encoded(disc(35))})
    assert run(photos, out, masks=folder).reused == 2
    assert (read_mask(out / "masks/20_segmentation.png") == disc(35)).all()


def test_texture_columns_do_not_depend_on_the_first_photo(photos, out):
    from lesionkit.measure.texture import TEXTURE_COLUMNS

    run(make(photos, {"0.png": b"?"}), out, plain_analyzer(texture=True))
    assert all(rows_of(out)["20.png"][name] for name in TEXTURE_COLUMNS)


def test_no_output_carries_the_photos_metadata(tmp_path, out):
    exif = Image.Exif()
    exif[0x013B] = "SECRETNAME"
    files = {
        "a.jpg": photo_of(30, "JPEG", exif=exif, comment="SECRETNAME"),
        "b.dcm": dicom(scene(), PatientName="SECRETNAME"),
    }
    analyze_batch(make(tmp_path / "in", files), out, plain_analyzer(), exports=["coco", "yolo", "isic"])
    written = list(files_of(out).values())
    embedded = [
        base64.b64decode(text) for file in written for text in re.findall(rb"base64,([\w+/=]+)", file)
    ]
    assert embedded and not any(b"SECRETNAME" in content for content in written + embedded)


def test_photos_in_flight_are_bounded():
    begun = []
    with Workers(2).started(1000) as pool:
        for index, value in enumerate(pool.map(np.square, (begun.append(n) or n for n in range(1000)))):
            assert value == index**2 and len(begun) - index <= 16
