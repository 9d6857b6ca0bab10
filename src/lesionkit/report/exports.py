"""Outlines and probabilities in other tools' formats. Excluded photos are left out."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from posixpath import basename

import numpy as np

from lesionkit.diagnose.diagnosis import DIAGNOSES
from lesionkit.diagnose.isic import scc_as_akiec
from lesionkit.errors import InputError
from lesionkit.files.atomic import atomic_file, sweep, write_atomically
from lesionkit.files.spreadsheet import write_csv
from lesionkit.models.card import Card
from lesionkit.report import arrays
from lesionkit.report.coco import write_coco
from lesionkit.study.folder import ResultsFolder


def check_formats(formats: Iterable[str]) -> list[str]:
    """Refuse now what would fail at the end of a long run."""
    given = [formats] if isinstance(formats, str) else formats
    names = [name.strip().lower() for text in given for name in text.split(",")]
    for name in names:
        if name not in FORMATS:
            raise InputError(f"There is no export named {name!r}. Choose from {', '.join(FORMATS)}.")
    return names


def write_exports(folder: ResultsFolder, formats: Iterable[str], card: Card | None) -> list[str]:
    """Returns what to tell the user about each. `card` is that of the classifier."""
    return [FORMATS[name](folder, card) for name in formats]


def _yolo(folder: ResultsFolder, card: Card | None) -> str:
    root, stems = folder.path / "exports" / "yolo", set()
    for stored in folder.annotated():
        label = ""
        if outline := stored.result.outline:
            shares = (outline.points / outline.size).clip(0, 1).ravel().tolist()
            label = f"0 {' '.join(f'{share:.6f}' for share in shares)}\n"
        write_atomically(root / "labels" / f"{stored.stem}.txt", label)
        stems.add(stored.stem)
    sweep(root / "labels", ".txt", stems, lambda path: path.read_bytes()[:2] in (b"", b"0 "))
    write_atomically(root / "classes.txt", "lesion\n")
    return f"Wrote {root}."


def _isic(folder: ResultsFolder, card: Card | None) -> str:
    classes = [name for name in DIAGNOSES if name != "scc"]
    headers = [name.upper() for name in classes]
    withheld = 0
    with folder.store() as store:
        names = Counter(basename(known.stem) for known in store.with_files())

    def rows() -> Iterator[dict]:
        nonlocal withheld
        for stored in folder:
            diagnosis = stored.result.diagnosis
            if diagnosis and diagnosis.probabilities and stored.review != "excluded":
                own = card and card.for_kind(stored.result.photo_kind)
                priors = scc_as_akiec(dict(zip(own.classes, own.priors, strict=False)) if own else {})
                shares = scc_as_akiec(diagnosis.probabilities)
                scores = np.array([shares.get(name, 0.0) / priors.get(name, 1.0) for name in classes])
            else:  # the scorer rejects a blank or missing row
                scores = np.ones(len(classes))
                withheld += 1
            cells = [f"{score:.6g}" for score in scores / scores.sum()]
            name = basename(stored.stem)
            yield {
                "image": name if names[name] == 1 else stored.stem,
                **dict(zip(headers, cells, strict=True)),
            }

    path = folder.path / "exports" / "isic.csv"
    with atomic_file(path) as file:
        write_csv(file, ["image", *headers], rows())
    gaps = f" Rows with equal scores, since their probabilities are withheld: {withheld:,}."
    return f"Wrote {path}." + gaps * bool(withheld)


def _dicom_seg(folder: ResultsFolder, card: Card | None) -> str:
    from lesionkit.report.dicom_seg import segmentation_of

    root = folder.path / "exports" / "dicom-seg"
    stems, failures = set(), []
    for stored in folder:
        path = root / f"{stored.stem}_segmentation.dcm"
        try:
            content = segmentation_of(stored) if stored.annotated else None
        except InputError as error:
            content = None
            failures.append(f"{stored.image}: {error}")
        if content:
            write_atomically(path, content)
            stems.add(stored.stem)
    sweep(root, "_segmentation.dcm", stems, lambda _: True)
    failed = f" It failed for {len(failures):,}, first {failures[0]}" if failures else ""
    return f"DICOM SEG files in {root}, one for each DICOM photo with an outline: {len(stems):,}.{failed}"


FORMATS: dict[str, Callable[[ResultsFolder, Card | None], str]] = {
    "coco": write_coco,
    "yolo": _yolo,
    "isic": _isic,
    "dicom-seg": _dicom_seg,
    "probability-maps": arrays.write_probability_maps,
    "crops": arrays.write_crops,
    "embeddings": arrays.write_embeddings,
    "steps": arrays.write_steps,
}
