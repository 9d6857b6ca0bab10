"""A data set's folder to one list of cases."""

import csv
from dataclasses import dataclass
from pathlib import Path

from lesionkit.datasets.case import Case
from lesionkit.datasets.splits import SPLIT_WORDS, split_named_in

_WORDS = {
    "nev": "nv", "nevus": "nv", "ack": "akiec", "sek": "bkl", "seborrheic keratosis": "bkl",
    "solar lentigo": "bkl", "melanoma, nos": "mel", "melanoma in situ": "mel", "melanoma invasive": "mel",
}  # fmt: skip


@dataclass(frozen=True)
class Dataset:
    name: str
    licence: str | None
    cases: list[Case]
    problems: list[str]


def read_dataset(path: str | Path, split: str | None = None) -> Dataset:
    root = Path(path)
    rows: dict[str, dict[str, str]] = {}
    for table in sorted(root.glob("*.csv")):
        with table.open(encoding="utf-8-sig") as file:
            for row in csv.DictReader(file):
                name = next(row[c] for c in ("image", "image_id", "isic_id", "img_id") if c in row)
                rows.setdefault(Path(name).stem, {}).update(row)
    masks = {p.stem.removesuffix("_segmentation"): p for p in root.rglob("*_segmentation.png")}
    cases = []
    for image in sorted(root.rglob("*.jpg")):
        row = rows.get(image.stem, {})
        word = (row.get("diagnostic") or row.get("diagnosis_3") or "").lower()
        if "MEL" in row:
            word = next(
                c for c in ("MEL", "NV", "BCC", "AKIEC", "BKL", "DF", "VASC") if row[c] == "1.0"
            ).lower()
        elif "seborrheic_keratosis" in row:
            word = (
                "mel" if row["melanoma"] == "1.0" else "bkl" if row["seborrheic_keratosis"] == "1.0" else "nv"
            )
        word = _WORDS.get(word, word)
        case = Case(
            image.stem,
            image,
            masks.get(image.stem),
            word if word and word != "scc" else None,
            word == "mel" if word else None,
            word in ("mel", "bcc", "akiec", "scc") if word else None,
            SPLIT_WORDS.get(row.get("split", "")) or split_named_in(image.relative_to(root).parts[:-1]),
            row.get("patient_id") or None,
            row.get("lesion_id") or None,
            None,
            row,
        )
        if split in (None, case.split):
            cases.append(case)
    if any(root.glob("ISIC-2017_*")):
        return Dataset("ISIC 2017", "CC0", cases, [])
    if any(root.glob("ISIC2018_Task3_*")):
        return Dataset("ISIC 2018 task 3", "CC BY-NC 4.0", cases, [])
    return Dataset(root.name, None, cases, [])
