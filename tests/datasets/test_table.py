import csv
import datetime
import unicodedata

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lesionkit.datasets.table import read_table
from lesionkit.errors import InputError

CLEAN = "image,Patient ID,mm_per_pixel,site\n007,Müller,0.025,épaule\nb 2.jpg,012,,back\n"
GERMAN = CLEAN.replace(",", ";").replace("0.025", "0,025")


def table_of(tmp_path, content, name="table.csv"):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path)


def assert_is_the_clean_table(table):
    assert table.columns == ("image", "Patient ID", "mm_per_pixel", "site")
    assert [(r.image, r.get("patient_id"), r.mm_per_pixel, r.columns["site"]) for r in table.rows] == [
        ("007", "Müller", 0.025, "épaule"),
        ("b 2.jpg", "012", None, "back"),
    ]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("0.025", '"0,025"'),
        CLEAN.replace(",,", ",N/A,"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        GERMAN.replace("\n", "\r\n").encode("cp1252"),
        "sep=;\n" + GERMAN,
        "Photo\nName;Dr Roy, skin clinic\n;;;\n" + GERMAN.replace("\nb", "\n\n;;;\nb"),
        CLEAN.replace("\nb", "\nimage,Patient ID,mm_per_pixel,site\nb"),
    ],
)
def test_a_csv_reads_the_same_however_it_was_saved(tmp_path, content):
    assert_is_the_clean_table(table_of(tmp_path, content))


def test_a_row_of_data_is_not_taken_for_the_header(tmp_path):
    table = table_of(tmp_path, ",name,kind\n0,a.jpg,photo\n1,b.jpg,photo\n")
    assert (table.columns, len(table.rows)) == (("column 1", "name", "kind"), 2)


def test_a_workbook_reads_as_it_looks(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read the next sheet"])
    book.create_sheet("Patients").append(["name", "age"])
    book["Patients"].append(["Müller", 50])
    sheet = book.create_sheet("Photos")
    sheet.append([None, "Clinic photos"])
    sheet.merge_cells("B1:E1")
    sheet.append([None, "image", "Patient ID", "mm_per_pixel", "site"])
    sheet.append([None, 7, "Müller", 0.025, "épaule"])
    sheet["B3"].number_format = "000"
    sheet.append([])
    sheet.append([None, "b 2.jpg", "012", None, "back "])
    book.save(tmp_path / "table.xlsx")
    assert_is_the_clean_table(read_table(tmp_path / "table.xlsx"))


def test_merged_cells_dates_and_a_sheet_a_year(tmp_path):
    book = openpyxl.Workbook()
    for row in (["image", "patient_id", "seen"], ["a", 12, datetime.datetime(2024, 2, 1)], ["b", None, True]):
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    later = book.create_sheet("2025")
    later.append(["Image", "patient_id"])
    later.append(["c", 13])
    book.save(tmp_path / "table.xlsx")
    rows = read_table(tmp_path / "table.xlsx").rows
    assert [(r.image, r.get("patient_id"), r.get("seen")) for r in rows] == [
        ("a", "12", "2024-02-01"),
        ("b", "12", "true"),
        ("c", "13", ""),
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", "", "no column that names the photos"),
        ("t.csv", "lesion,dx\na,nv\n", 'header "image"'),
        ("t.csv", "image,dx\n", "no rows"),
        ("t.csv", "image,mm_per_pixel\na,0,02\n", "row 2 has more cells"),
        ("t.csv", "image,mm_per_pixel\na,1\nb,20 µm\n", 'row 3: mm_per_pixel is "20 µm"'),
        ("t.csv", "image,mm_per_pixel\na,-1\n", "row 2: .* above zero"),
        ("t.csv", "image,dx,DX\na,nv,mel\n", 'two columns named "dx"'),
        ("t.csv", 'image,note\na,"open\nb,shut\n', "line 2: a quotation mark"),
        ("t.xlsx", "image\na\n", "not an XLSX"),
        ("t.xls", "", "Save it as XLSX"),
    ],
)
def test_a_bad_table_names_its_fault(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        table_of(tmp_path, content, name)


@pytest.mark.parametrize(
    ("written", "photo"),
    [
        ("IMG_1", "a/IMG_1.jpg"),
        ("img_1.JPG", "a/IMG_1.jpg"),
        ("IMG_1.heic", "IMG_1.jpg"),
        ("C:\\Photos\\a\\IMG_1.jpg", "a/IMG_1.jpg"),
        ("./a/IMG_1", "a/IMG_1.jpg"),
        ("visit 1.2", "visit 1.2.png"),
        ("'=1+1.jpg", "=1+1.jpg"),
        ("a\N{NO-BREAK SPACE}1", "a 1.jpg"),
        ("é", unicodedata.normalize("NFD", "é.jpg")),
        ("ISIC_0000017", "ISIC_0000017_downsampled.jpg"),
    ],
)
def test_a_row_finds_its_photo(tmp_path, written, photo):
    match = table_of(tmp_path, f"image\n{written}\n").match([photo])
    assert (list(match.rows), match.problems) == ([photo], [])


def test_photos_of_one_name_get_their_own_rows_or_none(tmp_path):
    table = table_of(tmp_path, "image,n\n1,0\nb/1,1\nx.png,2\nx.jpg,3\nc/2.jpg,4\n7,5\ny.png,6\ny.jpg,7\n")
    match = table.match(["a/1.jpg", "b/1.jpg", "x.jpg", "x.png", "a/2.jpg", "007.jpg", "y.jpg"])
    assert {name: row.get("n") for name, row in match.rows.items()} == {
        "b/1.jpg": "1",
        "x.png": "2",
        "x.jpg": "3",
        "y.jpg": "7",
    }
    assert match.ambiguous == ["1"]
    assert match.unmatched_rows == ["c/2.jpg", "7", "y.png"]
    assert match.unmatched_photos == ["a/1.jpg", "a/2.jpg", "007.jpg"]


def test_rows_that_disagree_keep_only_what_they_share(tmp_path):
    match = table_of(tmp_path, "image,dx,age\na.jpg,nv,50\na,mel,50\n").match(["a.jpg"])
    assert (match.rows["a.jpg"].get("dx"), match.rows["a.jpg"].get("age")) == ("", "50")
    assert match.conflicts == ["a.jpg (dx)"]


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    notes=st.lists(
        st.text('ab ,;"\n|éüßñø€', min_size=1).map(lambda text: f"n{text}."), min_size=1, max_size=4
    ),
    delimiter=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_whatever_the_csv_module_writes_comes_back(tmp_path_factory, notes, delimiter, encoding):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([("image", "note"), *enumerate(notes)])
    assert [row.columns["note"] for row in read_table(path).rows] == notes
