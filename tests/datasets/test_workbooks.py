import datetime
import io
import os
import re
import zipfile

import openpyxl
import pytest
import xlwt
from openpyxl.styles import PatternFill

from lesionkit.datasets.table import read_table
from lesionkit.errors import InputError

DAY = datetime.date(2026, 5, 13)
ROWS = [
    ["image", "patient_id", "date", "mm_per_pixel"],
    ["a.jpg", 12, DAY, 0.025],
    ["b.jpg", None, DAY, None],
]


def xlsx(rows=ROWS, change=lambda sheet: sheet.merge_cells("B2:B3")):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(file := io.BytesIO())
    return file.getvalue()


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def rewritten(*changes):
    with zipfile.ZipFile(io.BytesIO(xlsx())) as archive:
        files = {name: archive.read(name).decode() for name in archive.namelist()}
    for pattern, new in changes:
        assert any(re.search(pattern, text) for text in files.values())
        files = {name: re.sub(pattern, new, text) for name, text in files.items()}
    return zipped(files)


def xls():
    sheet = (book := xlwt.Workbook()).add_sheet("visits")
    for row, cells in enumerate(ROWS):
        for column, cell in enumerate(cells):
            if cell not in (None, 12):
                sheet.write(
                    row, column, cell, xlwt.easyxf(num_format_str="D-MMM-YY" if cell == DAY else "General")
                )
    sheet.write_merge(1, 2, 1, 1, 12)
    book.save(file := io.BytesIO())
    return file.getvalue()


def ods(more='<table:table-row table:number-rows-repeated="1048570"><table:table-cell/></table:table-row>'):
    def cell(kind, value, extra=""):
        stored = {"float": f'office:value="{value}"', "date": f'office:date-value="{value}"'}.get(kind, "")
        start = f'<table:table-cell office:value-type="{kind}" {stored} {extra}>'
        return f"{start}<text:p>{value}</text:p></table:table-cell>"

    rows = [
        [cell("string", header) for header in ROWS[0]],
        [
            cell("string", "a.jpg"),
            cell("float", 12, 'table:number-rows-spanned="2"'),
            cell("date", DAY),
            cell("float", 0.025),
        ],
        [cell("string", "b.jpg"), "<table:covered-table-cell/>", cell("date", DAY)],
    ]
    body = "".join(f"<table:table-row>{''.join(cells)}</table:table-row>" for cells in rows) + more
    spaces = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text")
    )
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="visits">{body}'
        "</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def coloured_last_row(sheet):
    sheet.merge_cells("B2:B3")
    sheet.cell(1_048_576, 26).fill = PatternFill("solid", fgColor="FFFF00")


FORMS = {
    "plain.xlsx": xlsx,
    "strict.xlsx": lambda: rewritten(
        (
            "http://schemas.openxmlformats.org/spreadsheetml/2006/main",
            "http://purl.oclc.org/ooxml/spreadsheetml/main",
        ),
        (
            "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
            "http://purl.oclc.org/ooxml/officeDocument/relationships",
        ),
        ('t="n"><v>46155</v>', 't="d"><v>2026-05-13</v>'),
    ),
    "empty fill.xlsx": lambda: rewritten((r"<fill><patternFill ?/></fill>", "<fill/>")),
    "last row.xlsx": lambda: xlsx(change=coloured_last_row),
    "no extension": xlsx,
    "old.xls": xls,
    "text.xls": lambda: (
        b"image\tpatient_id\tdate\tmm_per_pixel\na.jpg\t12\t46155\t0,025\nb.jpg\t12\t46155\t\n"
    ),
    "open.ods": ods,
}


def table_of(tmp_path, content, name="t.xlsx"):
    (tmp_path / name).write_bytes(content)
    return read_table(tmp_path / name)


@pytest.mark.parametrize("name", FORMS)
def test_every_workbook_is_the_same_table(tmp_path, name):
    rows = table_of(tmp_path, FORMS[name](), name).rows
    assert [(row.image, row.patient_id, row.date, row.mm_per_pixel) for row in rows] == [
        ("a.jpg", "12", DAY, 0.025),
        ("b.jpg", "12", DAY, None),
    ]


def test_a_formula_without_a_result_is_named(tmp_path):
    with pytest.raises(InputError, match='row 2: "mm_per_pixel" is a formula'):
        table_of(tmp_path, xlsx([["image", "mm_per_pixel"], ["a", "=1/20"]]))
    table = table_of(tmp_path, xlsx([["image", "age"], ["a", "=2026-1950"]]))
    assert (table.rows[0].get("age"), table.problems[0].names) == ("", ("age",))


def test_a_hidden_sheet_is_named(tmp_path):
    def hide(sheet):
        sheet.parent.copy_worksheet(sheet).sheet_state = "hidden"

    table = table_of(tmp_path, xlsx(change=hide))
    assert len(table.rows) == 2 and "Sheet Copy" in table.understood[-1]


FILLED = '<table:table-cell office:value-type="float" office:value="1" table:number-columns-repeated="90"/>'


@pytest.mark.parametrize(
    ("name", "content", "limit"),
    [
        ("t.xlsx", lambda: xlsx(change=lambda sheet: sheet.cell(1_048_576, 90, "x")), "row 1,048,576"),
        (
            "t.ods",
            lambda: ods(f'<table:table-row table:number-rows-repeated="999999">{FILLED}</table:table-row>'),
            "10,000,000 cells",
        ),
        ("t.csv", lambda: b"image\n" + b"a\n" * 2_000_001, "2,000,000 lines"),
        ("t.csv", lambda: b"image,x" + b"," * 3000 + b"\na\n", "2,000 columns"),
    ],
)
def test_a_small_file_of_a_vast_table_is_refused(tmp_path, name, content, limit):
    with pytest.raises(InputError, match=limit):
        table_of(tmp_path, content(), name)


def test_a_large_file_is_refused_unread(tmp_path):
    (path := tmp_path / "t.csv").touch()
    os.truncate(path, 300_000_001)
    with pytest.raises(InputError, match="300 MB"):
        read_table(path)
