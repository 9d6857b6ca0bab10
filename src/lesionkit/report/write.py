"""report.html. A small run is one self-contained file; a large one is a gallery over sheets of photos."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import batched, chain, count, islice
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote

from lesionkit.analysis.result import Result
from lesionkit.diagnose.diagnosis import NAMES, Diagnosis
from lesionkit.files.atomic import atomic_file
from lesionkit.models.card import Card
from lesionkit.photo.photo import Photo
from lesionkit.report.figure import figure_svg
from lesionkit.report.render import STATUSES, percent, templates
from lesionkit.study.stale import REPORT, SHEETS

if TYPE_CHECKING:
    from lesionkit.study.worklist import Listed

PHOTOS_A_SHEET = 50
_GROUPS = {
    "suspicious": "Suspicious",
    "ok": STATUSES["ok"],
    "withheld": "No probability",
    **STATUSES,
    "accepted": "Accepted",
    "corrected": "Corrected",
    "excluded": "Excluded",
}


@dataclass(frozen=True)
class Entry:
    """`figure` holds the photo's `figure_svg`, under the report's folder; `review` is a person's decision.

    `columns` are its row of the user's table.
    """

    name: str
    result: Result
    figure: Path | None
    review: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)


class _Shown(NamedTuple):
    """A photo in a document, with its figure either inline or as a link from the report's folder."""

    number: int
    name: str
    result: Result
    review: str = ""
    columns: Mapping[str, str] = {}
    svg: str = ""
    link: str = ""


class _Row(NamedTuple):
    """What the gallery knows of a photo: little, because every photo's row is in report.html."""

    number: int
    name: str
    page: str
    figure: str
    groups: list[str]
    confidence: float | None
    probability: float | None
    percent: str | None
    malignant: float | None
    malignant_percent: str | None
    other_cancer: str | None
    diameter_mm: float | None
    cut_off: bool
    warnings: int
    cells: list[str]


def write_report(
    folder: Path,
    entries: Iterable[Entry],
    card: Card | None,
    record: Mapping[str, Any],
    worklist: Sequence[Listed] = (),
) -> Path:
    """Reads `entries` once, and holds no more than a sheet of them."""
    context = {"card": card, "record": record}
    entries = iter(entries)
    first = list(islice(entries, PHOTOS_A_SHEET + 1))
    counts: Counter[str] = Counter()
    if len(first) > PHOTOS_A_SHEET:
        inline = []
        rows = _counted(_write_sheets(folder, chain(first, entries), context), counts)
    else:
        first.sort(
            key=lambda entry: (entry.result.outline_confidence is None, entry.result.outline_confidence)
        )
        inline = [
            _Shown(number, entry.name, entry.result, entry.review, entry.columns, svg=_figure_text(entry))
            for number, entry in enumerate(first)
        ]
        rows = _counted((_row(photo, "") for photo in inline), counts)
    path = folder / REPORT
    gallery = {"rows": None if len(inline) == 1 else rows, "ROW_FIELDS": _Row._fields, "GROUPS": _GROUPS}
    with atomic_file(path) as file:
        template = templates().get_template("report.html")
        file.writelines(
            template.generate(context, photos=inline, counts=counts, worklist=worklist, **gallery)
        )
    _remove_sheets(folder, start=0 if inline else -(-counts["photos"] // PHOTOS_A_SHEET))
    return path


def photo_report(
    name: str, photo: Photo, result: Result, card: Card | None, record: Mapping[str, Any]
) -> str:
    """The report of one photo, as one HTML text that needs no other file."""
    shown = _Shown(0, name, result, svg=figure_svg(photo, result, sharp=True).decode())
    return (
        templates()
        .get_template("report.html")
        .render(photos=[shown], rows=None, worklist=(), card=card, record=record)
    )


def _write_sheets(folder: Path, entries: Iterator[Entry], context: Mapping[str, Any]) -> Iterator[_Row]:
    photos = (
        _Shown(
            number, entry.name, entry.result, entry.review, entry.columns, link=_figure_link(folder, entry)
        )
        for number, entry in enumerate(entries)
    )
    for index, sheet in enumerate(batched(photos, PHOTOS_A_SHEET, strict=False)):
        with atomic_file(folder / _sheet_name(index)) as file:
            file.write(templates().get_template("sheet.html").render(context, photos=sheet))
        yield from (_row(photo, _sheet_name(index)) for photo in sheet)


def _remove_sheets(folder: Path, start: int) -> None:
    """Those that an earlier, larger run left."""
    for path in (folder / _sheet_name(index) for index in count(start)):
        if not path.exists():
            return
        path.unlink()


def _sheet_name(index: int) -> str:
    return f"{SHEETS}/{index + 1}.html"


def _figure_text(entry: Entry) -> str:
    return entry.figure.read_text("utf-8") if entry.figure and entry.figure.is_file() else ""


def _figure_link(folder: Path, entry: Entry) -> str:
    return quote(os.fsencode(entry.figure.relative_to(folder).as_posix())) if entry.figure else ""


def _other_cancer(diagnosis: Diagnosis | None) -> str | None:
    if not (diagnosis and diagnosis.probabilities and (code := diagnosis.other_cancer)):
        return None
    return f"{NAMES[code].capitalize()} {percent(diagnosis.probabilities[code])}"


def _row(photo: _Shown, page: str) -> _Row:
    result = photo.result
    excluded = photo.review == "excluded"
    diagnosis, measurements = (None, None) if excluded else (result.diagnosis, result.measurements)
    groups = {
        result.status: not excluded,
        "suspicious": diagnosis and diagnosis.suspicious,
        "withheld": result.status == "ok" and not result.diagnosis and not excluded,
        photo.review: photo.review,
    }
    malignant = diagnosis.malignant_probability if diagnosis else None
    names = photo.name, PurePosixPath(photo.name).name, PurePosixPath(photo.name).stem
    return _Row(
        number=photo.number,
        name=photo.name,
        page=page,
        figure=photo.link,
        groups=[name for name, applies in groups.items() if applies],
        confidence=None if result.outline_confidence is None else round(result.outline_confidence, 4),
        probability=round(diagnosis.melanoma_probability, 4) if diagnosis else None,
        percent=percent(diagnosis.melanoma_probability) if diagnosis else None,
        malignant=malignant and round(malignant, 4),
        malignant_percent=None if malignant is None else percent(malignant),
        other_cancer=_other_cancer(diagnosis),
        diameter_mm=measurements.diameter_mm if measurements else None,
        cut_off=bool(measurements and measurements.cut_off),
        warnings=len(result.warnings),
        cells=[f"{header}: {cell}" for header, cell in photo.columns.items() if cell and cell not in names],
    )


def _counted(rows: Iterable[_Row], counts: Counter[str]) -> Iterator[_Row]:
    for row in rows:
        counts.update(["photos", *row.groups])
        yield row
