"""What is particular to the published data sets: their names, licences and odd tables."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from lesionkit.datasets.case import Case, Kind, Split
from lesionkit.datasets.grids import decode, read_bytes
from lesionkit.datasets.hints import Hints
from lesionkit.datasets.row import Row
from lesionkit.datasets.sheets import Sheet, read_sheets
from lesionkit.datasets.table import Table, table_of
from lesionkit.errors import InputError


class Published(NamedTuple):
    name: str
    licence: str
    kind: Kind | None


_BY_NC, _OWN_TERMS = "CC BY-NC 4.0", "its publisher's terms"
# By how the publisher's files, folders and headers begin.
_SETS = {
    ("ISBI2016_",): Published("ISIC 2016", "CC0", "dermoscopic"),
    ("ISIC-2017_",): Published("ISIC 2017", "CC0", "dermoscopic"),
    ("ISIC2018_Task1",): Published("ISIC 2018 task 1", "CC0", "dermoscopic"),
    ("ISIC2018_Task3", "HAM10000_"): Published("ISIC 2018 task 3", _BY_NC, "dermoscopic"),
    ("ISIC_2019_",): Published("ISIC 2019", _BY_NC, "dermoscopic"),
    ("ISIC_2020_",): Published("ISIC 2020", _BY_NC, "dermoscopic"),
    ("ISIC_2024_", "tbp_tile_type"): Published("ISIC 2024", _BY_NC, "camera"),
    ("MILK10k_",): Published("MILK10k", _BY_NC, None),
    ("PH2 Dataset images",): Published("PH2", "research and education only", "dermoscopic"),
    ("fitspatrick",): Published("PAD-UFES-20", "CC BY 4.0", "camera"),
    ("seven_point_score",): Published("Derm7pt", _OWN_TERMS, None),
    ("DDI_file",): Published("DDI", _OWN_TERMS, "camera"),
    ("three_partition_label",): Published("Fitzpatrick17k", "CC BY-NC-SA 3.0", "camera"),
}
# PH2's regions of one colour or structure are neither photos nor lesion masks.
ANNOTATION = re.compile(r"IMD\d+_R\d+_\w+")

_PH2_DIAGNOSES = ("common nevus", "atypical nevus", "melanoma")
_PH2_COLOURS = ("white", "red", "light_brown", "dark_brown", "blue_gray", "black")
_DERM7PT_SPLITS = {
    "train_indexes.csv": "train",
    "valid_indexes.csv": "validation",
    "test_indexes.csv": "test",
}
_MILK10K_SPLITS: dict[int, Split] = {0: "test", 1: "validation"}


def identify(names: Iterable[str]) -> Published | None:
    """The published sets that these names of files, folders and columns belong to, as one."""
    names = set(names)
    found = [about for starts, about in _SETS.items() if any(name.startswith(starts) for name in names)]
    if not found:
        return None
    titles, licences, kinds = (dict.fromkeys(values) for values in zip(*found, strict=True))
    return Published(" + ".join(titles), "; ".join(licences), found[0].kind if len(kinds) == 1 else None)


def as_published(case: Case, about: Published) -> Case:
    """With the set's kind of photo. MILK10k's test labels are secret, so its split is by lesion number."""
    split, number = case.split, re.fullmatch(r"IL_(\d+)", case.lesion_id or "")
    if about.name == "MILK10k" and number and case.labelled and "split" not in case.columns:
        split = _MILK10K_SPLITS.get(int(number[1]) % 5, "train")
    return replace(case, kind=case.kind or about.kind, split=split)


def holds_truth(path: Path) -> bool:
    """PH2 has its labels twice, Derm7pt's indexes go with its table, and a sample submission is made up."""
    if path.stem == "PH2_dataset":
        copies = (path.with_suffix(suffix) for suffix in (".xlsx", ".txt", path.suffix))
        return path == next(filter(Path.exists, copies), path)
    return path.name not in _DERM7PT_SPLITS and not path.name.startswith("sample_submission")


def read_published_table(path: Path, hints: Hints) -> Table:
    """Read any table of a data set, the irregular published ones included."""
    if path.name == "PH2_dataset.txt":
        return table_of(path, [_ph2_text(path)], hints=hints)
    # ISIC 2016's has no header, and its "malignant" means melanoma.
    is_2016 = re.fullmatch(r"ISBI2016_ISIC_Part3B?_\w+_GroundTruth\.csv", path.name)
    sheets, left = read_sheets(path, hints, ("image", "diagnosis") if is_2016 else ())
    if is_2016:
        hints = replace(hints, words={"0": "benign", "1": "mel", "malignant": "mel"})
    elif path.name == "PH2_dataset.xlsx":
        sheets = [_ph2_workbook(sheets[0])]
    elif {"case_num", "derm", "seven_point_score"} <= set(sheets[0].headers):
        sheets = [_derm7pt(path, sheets[0])]
        hints = replace(hints, words={"miscellaneous": "not melanoma", **hints.words})
    return table_of(path, sheets, left, hints=hints)


def _ph2_workbook(sheet: Sheet) -> Sheet:
    """It has a column for each diagnosis and colour, marked with an X."""
    records = (
        {
            "image": row.get("Image Name"),
            "diagnosis": next((name for name in _PH2_DIAGNOSES if row.get(name)), ""),
            "asymmetry": row.get("Asymmetry (0/1/2)"),
            "colors": ";".join(name for name in _PH2_COLOURS if row.get(name)),
        }
        for row in (Row("", "", cells) for _, cells in sheet.records)
    )
    return Sheet.of(sheet.source, records)


def _ph2_text(path: Path) -> Sheet:
    """It draws its table with bars, and numbers the diagnoses and colours."""
    line = r"(?m)^\|\| (IMD\d+) \|\|.*?\|\| +([012]) \|\| +([012]) \|.*\|\|([ 1-6]*)\|\|"
    records = [
        {
            "image": image,
            "diagnosis": _PH2_DIAGNOSES[int(diagnosis)],
            "asymmetry": asymmetry,
            "colors": ";".join(_PH2_COLOURS[int(code) - 1] for code in colours.replace(" ", "")),
        }
        for image, diagnosis, asymmetry, colours in re.findall(line, decode(read_bytes(path)))
    ]
    if not records:
        raise InputError(f"{path} is not PH2's table as published.")
    return Sheet.of(path.name, records)


def _derm7pt(path: Path, sheet: Sheet) -> Sheet:
    """A row is a lesion. Three files beside the table list each split's rows, counted from 0."""
    splits = {
        int(index): split
        for name, split in _DERM7PT_SPLITS.items()
        if (file := path.with_name(name)).exists()
        for index in re.findall(r"\d{1,9}", decode(read_bytes(file)))
    }
    records = (
        {"lesion_id": cells["case_num"], "split": splits.get(index, "")} | cells
        for index, (_, cells) in enumerate(sheet.records)
    )
    return Sheet.of(sheet.source, records)
