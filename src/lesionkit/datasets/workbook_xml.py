"""What a workbook's values alone do not tell, read from its XML in little memory."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from lesionkit.datasets.grids import UNCOMPUTED

type Place = tuple[int, int]  # row and column, from 0


@dataclass
class Survey:
    """How far a sheet's values reach, the cells that show something else than their value, and merged ones.

    A spreadsheet keeps an id such as 007 as the number 7 with the format 000.
    """

    rows: int = 0
    columns: int = 0
    shown: dict[Place, str] = field(default_factory=dict)
    merged: list[tuple[Place, Place]] = field(default_factory=list)

    def reach(self, rows: int, columns: int) -> None:
        self.rows, self.columns = max(self.rows, rows), max(self.columns, columns)


def survey(archive: ZipFile) -> dict[str, Survey]:
    """For each sheet of an XLSX, in either of its forms, or of an ODS."""
    if "content.xml" in archive.namelist():
        return dict(_ods_sheets(archive.open("content.xml")))
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    files = {link.get("Id"): posixpath.join("/xl", link.get("Target", ""))[1:] for link in links}
    digits = _padded_styles(archive)
    sheets = map(_attributes, fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet"))
    return {sheet["name"]: _xlsx_sheet(archive.open(files[sheet["id"]]), digits) for sheet in sheets}


def _name(qualified: str) -> str:
    return qualified.rpartition("}")[2]


def _attributes(element: Element) -> dict[str, str]:
    return {_name(name): value for name, value in element.items()}


def _padded_styles(archive: ZipFile) -> dict[str, int]:
    """The least number of digits that each style shows, by its number."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = fromstring(archive.read("xl/styles.xml"))
    codes = {one.get("numFmtId"): one.get("formatCode", "") for one in styles.iterfind("{*}numFmts/*")}
    used = (codes.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/*"))
    return {str(number): len(code) for number, code in enumerate(used) if re.fullmatch("0{2,30}", code)}


def _xlsx_sheet(file: IO[bytes], digits: dict[str, int]) -> Survey:
    found, row = Survey(), 0
    for _, element in iterparse(file):
        if not element.tag.endswith("}row"):
            continue
        row, column = int(element.get("r") or row + 1), 0
        for cell in element:
            column += 1
            if place := re.fullmatch(r"([A-Z]{1,3})(\d+)", cell.get("r", "").upper()):
                row, column = int(place[2]), 0
                for letter in place[1]:
                    column = 26 * column + ord(letter) - ord("@")
            if parts := {_name(part.tag): part.text or "" for part in cell}:
                found.reach(row, column)
                value, kind = parts.get("v", ""), cell.get("t", "n")
                if "f" in parts and not value and not (kind == "str" and "v" in parts):
                    found.shown[row - 1, column - 1] = UNCOMPUTED
                elif kind == "n" and value.isdecimal() and (style := cell.get("s")) in digits:
                    found.shown[row - 1, column - 1] = value.zfill(digits[style])
        element.clear()
    return found


def _ods_sheets(file: IO[bytes]) -> Iterator[tuple[str, Survey]]:
    found, row = Survey(), 0
    for _, element in iterparse(file):
        if _name(element.tag) == "table":
            yield _attributes(element)["name"], found
            found, row = Survey(), 0
        elif _name(element.tag) == "table-row":
            height, column = int(_attributes(element).get("number-rows-repeated", 1)), 0
            for cell in element:
                about, text = _attributes(cell), "".join(cell.itertext())
                width = int(about.get("number-columns-repeated", 1))
                if text or about.keys() & {"value-type", "formula"}:
                    found.reach(row + height, column + width)
                if "formula" in about and "value-type" not in about and not len(cell):
                    found.shown[row, column] = UNCOMPUTED
                elif about.get("value-type") == "float" and re.fullmatch(r"0\d+", text):
                    found.shown[row, column] = text
                if (span := int(about.get("number-rows-spanned", 1))) > 1:
                    found.merged.append(((row, column), (row + span - 1, column)))
                column += width
            row += height
            element.clear()
