"""What is particular to the published data sets: their names, licences and odd tables."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from lesionkit.datasets.case import Case, Split
from lesionkit.datasets.sheets import decode, read_bytes
from lesionkit.datasets.table import Row, Table, read_table
from lesionkit.errors import InputError

# By how the publisher's files and folders begin.
_EDITIONS = {
    ("ISBI2016_",): ("ISIC 2016", "CC0"),
    ("ISIC-2017_",): ("ISIC 2017", "CC0"),
    ("ISIC2018_Task1",): ("ISIC 2018 task 1", "CC0"),
    ("ISIC2018_Task3", "HAM10000_"): ("ISIC 2018 task 3", "CC BY-NC 4.0"),
    ("ISIC_2019_",): ("ISIC 2019", "CC BY-NC 4.0"),
    ("ISIC_2020_",): ("ISIC 2020", "CC BY-NC 4.0"),
    ("MILK10k_",): ("MILK10k", "CC BY-NC 4.0"),
    ("PH2 Dataset images",): ("PH2", "research and education only"),
}
# PH2's regions of one colour or structure are neither photos nor lesion masks.
ANNOTATION = re.compile(r"IMD\d+_R\d+_\w+")

_PH2_DIAGNOSES = ("common nevus", "atypical nevus", "melanoma")
_PH2_COLOURS = ("white", "red", "light_brown", "dark_brown", "blue_gray", "black")


def identify(names: Iterable[str]) -> tuple[str, str] | None:
    """The name and licence of the published sets that these file and folder names belong to."""
    names = list(names)
    found = [about for starts, about in _EDITIONS.items() if any(name.startswith(starts) for name in names)]
    if not found:
        return None
    return " + ".join(name for name, _ in found), "; ".join(dict.fromkeys(licence for _, licence in found))


def as_published(case: Case, name: str | None) -> Case:
    """With what the publisher says of the whole set: its kind of photo, and MILK10k's split."""
    if case.kind is None and (name or re.fullmatch(r"PAT_\d+_\d+_\d+", case.image.stem)):
        case = replace(case, kind="dermoscopic" if name else "camera")
    if name == "MILK10k" and case.labelled and (number := re.fullmatch(r"IL_(\d+)", case.lesion_id or "")):
        splits: dict[int, Split] = {0: "test", 1: "validation"}
        case = replace(case, split=splits.get(int(number[1]) % 5, "train"))
    return case


def _relabelled(table: Table, cells: list[dict[str, str]]) -> Table:
    rows = [Row(row.place, row.image, columns) for row, columns in zip(table.rows, cells, strict=True)]
    return Table(table.path, tuple(cells[0]), rows)


def _isic_2016(path: Path) -> Table:
    """It has no header, and its "malignant" means melanoma."""
    table = read_table(path, header=("image", "melanoma"))
    words = {"benign": "benign", "0.0": "benign", "0": "benign", "malignant": "melanoma"}
    cells = [
        {"image": r.image, "melanoma": words.get(r.get("melanoma"), r.get("melanoma"))} for r in table.rows
    ]
    return _relabelled(table, cells)


def _ph2_workbook(path: Path) -> Table:
    """It has a column for each diagnosis and colour, marked with an X."""
    table = read_table(path)
    cells = [
        {
            "image": row.image,
            "diagnosis": next((name for name in _PH2_DIAGNOSES if row.get(name)), ""),
            "asymmetry": row.get("Asymmetry (0/1/2)"),
            "colors": ";".join(name for name in _PH2_COLOURS if row.get(name)),
        }
        for row in table.rows
    ]
    return _relabelled(table, cells)


def _ph2_text(path: Path) -> Table:
    """It draws its table with bars, and numbers the diagnoses and colours."""
    rows = []
    for number, line in enumerate(decode(read_bytes(path)).splitlines(), 1):
        if found := re.match(r"\|\| (IMD\d+) \|\|.*?\|\| +([012]) \|\| +([012]) \|.*\|\|([ 1-6]*)\|\|", line):
            image, diagnosis, asymmetry, colours = found.groups()
            columns = {
                "image": image,
                "diagnosis": _PH2_DIAGNOSES[int(diagnosis)],
                "asymmetry": asymmetry,
                "colors": ";".join(_PH2_COLOURS[int(code) - 1] for code in colours.split()),
            }
            rows.append(Row(f"{path.name}, row {number}", image, columns))
    if not rows:
        raise InputError(f"{path} is not PH2's table as published.")
    return Table(path, tuple(rows[0].columns), rows)


def published_tables(paths: list[Path]) -> list[Path]:
    """PH2 has its labels twice, so one copy is read."""
    for name in ("PH2_dataset.xlsx", "PH2_dataset.txt"):
        if chosen := [path for path in paths if path.name == name]:
            return chosen[:1] + [path for path in paths if not path.name.startswith("PH2_dataset")]
    return paths


def read_published_table(path: Path) -> Table:
    """Read any table of a data set, the irregular published ones included."""
    if re.fullmatch(r"ISBI2016_ISIC_Part3B?_\w+_GroundTruth\.csv", path.name):
        return _isic_2016(path)
    return {"PH2_dataset.xlsx": _ph2_workbook, "PH2_dataset.txt": _ph2_text}.get(path.name, read_table)(path)
