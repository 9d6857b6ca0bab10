"""Outlines and probabilities in other tools' formats. Excluded photos are left out."""

import json
from collections.abc import Callable, Iterable, Iterator
from posixpath import basename

import numpy as np

from lesionkit import __version__
from lesionkit.diagnose.diagnosis import DIAGNOSES
from lesionkit.errors import InputError, needs_extra
from lesionkit.models.card import Card
from lesionkit.results.atomic import atomic_file, write_atomically
from lesionkit.results.folder import ResultsFolder
from lesionkit.results.mask_files import remove
from lesionkit.results.spreadsheet import write_csv
from lesionkit.results.store import Stored


def check_formats(formats: Iterable[str]) -> list[str]:
    """Refuse now what would fail at the end of a long run."""
    given = [formats] if isinstance(formats, str) else formats
    names = [name.strip().lower() for text in given for name in text.split(",")]
    for name in names:
        if name not in FORMATS:
            raise InputError(f"There is no export named {name!r}. Choose from {', '.join(FORMATS)}.")
    if "dicom-seg" in names:
        with needs_extra("dicom"):
            import highdicom  # noqa: F401
    return names


def write_exports(folder: ResultsFolder, formats: Iterable[str], card: Card | None) -> list[str]:
    """Returns what to tell the user about each. `card` is that of the classifier."""
    return [FORMATS[name](folder, card) for name in formats]


def _annotated(stored: Stored) -> bool:
    """A photo of skin with no lesion is an annotation too: an empty one."""
    return stored.review != "excluded" and stored.result.status in ("ok", "no_lesion")


def _coco(folder: ResultsFolder, card: Card | None) -> str:
    def images() -> Iterator[dict]:
        for number, stored in enumerate(filter(_annotated, folder), 1):
            width, height = stored.result.size or (0, 0)
            yield {"id": number, "file_name": stored.image, "width": width, "height": height}

    def annotations() -> Iterator[dict]:
        for number, stored in enumerate(filter(_annotated, folder), 1):
            if outline := stored.result.outline:
                box, confidence = outline.box, stored.result.outline_confidence
                yield {
                    **{"id": number, "image_id": number, "category_id": 1, "iscrowd": 0},
                    "segmentation": [outline.points.round(2).ravel().tolist()],
                    "bbox": [round(value, 2) for value in (box.x0, box.y0, box.width, box.height)],
                    "area": round(outline.area_px, 1),
                    **({} if confidence is None else {"score": confidence}),
                }

    path = folder.path / "exports" / "coco.json"
    head = {"info": {"version": f"lesionkit {__version__}"}, "categories": [{"id": 1, "name": "lesion"}]}
    with atomic_file(path) as file:
        file.write(json.dumps(head).removesuffix("}"))
        for name, items in (("images", images()), ("annotations", annotations())):
            file.write(f',\n"{name}": [')
            file.writelines(f"{',' * (index > 0)}\n{json.dumps(item)}" for index, item in enumerate(items))
            file.write("]")
        file.write("}\n")
    return f"Wrote {path}."


def _yolo(folder: ResultsFolder, card: Card | None) -> str:
    root = folder.path / "exports" / "yolo"
    for stored in folder:
        path, outline = root / "labels" / f"{stored.stem}.txt", stored.result.outline
        if not _annotated(stored):
            remove(path)
        elif outline:
            shares = (outline.points / outline.size).clip(0, 1).ravel().tolist()
            write_atomically(path, f"0 {' '.join(f'{share:.6f}' for share in shares)}\n")
        else:
            write_atomically(path, "")
    write_atomically(root / "classes.txt", "lesion\n")
    return f"Wrote {root}."


def _isic(folder: ResultsFolder, card: Card | None) -> str:
    headers = [name.upper() for name in DIAGNOSES]
    priors = card.priors if card and card.priors else 1.0
    withheld = 0

    def rows() -> Iterator[dict]:
        nonlocal withheld
        for stored in folder:
            diagnosis = stored.result.diagnosis
            if diagnosis and diagnosis.probabilities and stored.review != "excluded":
                scores = np.divide([diagnosis.probabilities[name] for name in DIAGNOSES], priors)
            else:  # the scorer rejects a blank or missing row
                scores = np.ones(len(DIAGNOSES))
                withheld += 1
            cells = [f"{score:.6g}" for score in scores / scores.sum()]
            yield {"image": basename(stored.stem), **dict(zip(headers, cells, strict=True))}

    path = folder.path / "exports" / "isic.csv"
    with atomic_file(path) as file:
        write_csv(file, ["image", *headers], rows())
    gaps = f" Rows with equal scores, since their probabilities are withheld: {withheld:,}."
    return f"Wrote {path}." + gaps * bool(withheld)


def _dicom_seg(folder: ResultsFolder, card: Card | None) -> str:
    with needs_extra("dicom"):
        from lesionkit.results.dicom_seg import segmentation_of

    root = folder.path / "exports" / "dicom-seg"
    written, failures = 0, []
    for stored in folder:
        path = root / f"{stored.stem}_segmentation.dcm"
        try:
            content = segmentation_of(stored) if _annotated(stored) else None
        except InputError as error:
            content = None
            failures.append(f"{stored.image}: {error}")
        if content:
            write_atomically(path, content)
            written += 1
        else:
            remove(path)
    failed = f" It failed for {len(failures):,}, first {failures[0]}" if failures else ""
    return f"DICOM SEG files in {root}, one for each DICOM photo with an outline: {written:,}.{failed}"


FORMATS: dict[str, Callable[[ResultsFolder, Card | None], str]] = {
    "coco": _coco,
    "yolo": _yolo,
    "isic": _isic,
    "dicom-seg": _dicom_seg,
}
