"""A data set to one list of cases.

One reader serves every layout: it finds the photos, pairs the masks by id, and joins the tables.
"""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from lesionkit.datasets.case import Case, Split
from lesionkit.datasets.contents import Contents, masks_for, sort_files
from lesionkit.datasets.hints import LABEL_ROLES, NO_HINTS, Hints
from lesionkit.datasets.labels import label_of, label_problems
from lesionkit.datasets.match import Photos
from lesionkit.datasets.names import Problem, listed
from lesionkit.datasets.public import as_published, holds_truth, identify, read_published_table
from lesionkit.datasets.records import coco_sheet, folder_statements, photo_of_each, sidecar_sheet
from lesionkit.datasets.row import FACTS, Row, Statement, merge_rows
from lesionkit.datasets.sheets import NotATableError, Sheet, starts_like_table
from lesionkit.datasets.splits import split_named_in
from lesionkit.datasets.table import Table, table_of
from lesionkit.datasets.vocabulary import Label, spelling
from lesionkit.errors import InputError
from lesionkit.files.spreadsheet import plain
from lesionkit.study.folder import ResultsFolder, is_results_folder

# A name that begins with ~$ is Excel's lock on an open workbook.
_TABLE = re.compile(r"(?!~\$).*\.(csv|tsv|xls[xm]?|ods|numbers)|PH2_dataset\.txt", re.IGNORECASE)
_MAYBE_TABLE = ("", ".txt", ".tab", ".dat")
_MAYBE_DATA = re.compile(
    r"(?i)\.(jsonl?|parquet|xlsb|xml|zip|h(df)?5|np[yz]|mat|pkl|nii(\.gz)?|nrrd|jp2|jxl)$"
)
_MOST_TABLES = 20  # that are described one by one


@dataclass(frozen=True)
class Dataset:
    """`understood` says what was taken for what, and `problems` what was not. `licence` is None if unknown.

    Both are about the whole folder, whichever split was asked for.
    """

    name: str
    licence: str | None
    cases: list[Case]
    problems: list[Problem]
    understood: list[str] = field(default_factory=list)

    @property
    def splits(self) -> Counter[Split | None]:
        return Counter(case.split for case in self.cases)

    @property
    def notes(self) -> list[str]:
        """What every command that reads it tells the user."""
        return [*self.understood, *self.problems]

    def only(self, split: str) -> Dataset:
        if not (cases := [case for case in self.cases if case.split == split]):
            has = ", ".join(filter(None, self.splits))
            raise InputError(
                f"{self.name} has no {split} split. " + (f"It has: {has}." if has else "It has no splits.")
            )
        return replace(self, cases=cases)


def read_dataset(
    path: str | Path, split: str | None = None, *, not_truth: Sequence[Path] = (), hints: Hints = NO_HINTS
) -> Dataset:
    """Read a folder, a table with its photos beside or below it, or the reviewed part of a results folder.

    `not_truth` are tables of predictions, which may lie in the folder and have the truth's columns.
    """
    path = Path(path)
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if path.is_dir():
        dataset = _read_reviewed(path, hints) or _read_folder(path, hints, not_truth=not_truth)
    else:
        dataset = _read_folder(path.parent, hints, read_published_table(path, hints))
    if not dataset.cases and is_results_folder(path):
        raise InputError(
            f"No outline in {path} has been accepted or corrected. `lesionkit serve {path}` does that."
        )
    if not dataset.cases:
        raise InputError(" ".join([f"No photos were found for {path}.", *dataset.problems]))
    return dataset.only(split) if split else dataset


@dataclass
class _Reading:
    """What has been gathered of a data set so far."""

    hints: Hints
    photos: dict[str, Path]
    masks: dict[str, Path] = field(default_factory=dict)
    tables: list[Table] = field(default_factory=list)
    rows: defaultdict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))
    problems: list[Problem] = field(default_factory=list)
    understood: list[str] = field(default_factory=list)

    def add_own(self, path: Path, sheet: Sheet) -> None:
        """Rows that are known to be of the photos that they name."""
        if sheet.records:
            hints = replace(self.hints, columns={**self.hints.columns, "image": sheet.headers[0]})
            self.tables.append(table := table_of(path, [sheet], hints=hints))
            self.problems += table.problems
            for row in table.rows:
                self.rows[row.image].append(row)


def _read_reviewed(root: Path, hints: Hints) -> Dataset | None:
    reading, records = _Reading(hints, {}), []
    for name, photo, mask, columns in ResultsFolder(root).reviewed() if is_results_folder(root) else ():
        reading.photos[name], reading.masks[name] = photo, mask
        records.append({"reviewed photo": name} | columns)
    reading.add_own(root, Sheet.of("the table of the run", records))
    return _dataset(root.resolve().name, reading) if records else None


def read_analysed(folder: ResultsFolder, hints: Hints = NO_HINTS) -> Dataset:
    """The photos of a results folder that nobody has excluded, with what the run's table says of them."""
    reading, records = _Reading(hints, {}), []
    for stored in folder.annotated():
        reading.photos[stored.image] = stored.source
        records.append({"analysed photo": stored.image} | stored.columns)
    reading.add_own(folder.path, Sheet.of("the table of the run", records))
    return _dataset(folder.path.resolve().name, reading)


def _read_folder(
    root: Path, hints: Hints, only: Table | None = None, not_truth: Sequence[Path] = ()
) -> Dataset:
    files = sort_files(root)
    reading = _Reading(hints, files.photos)
    reading.masks, reading.problems = masks_for(files.photos, root, files.masks, own=False)
    reading.problems += listed(files.unreadable, "Folders that could not be searched")
    if only:
        _join(root, [only], reading)
    else:
        named_after = photo_of_each(
            [n for n in files.others if posixpath.splitext(n)[1] in ("", ".json")], files.photos
        )
        sidecars = {photo: files.others.pop(name) for photo, name in named_after.items()}
        reading.add_own(root, sidecar_sheet(sidecars, reading.problems))
        _join(root, _read_tables(files, reading, not_truth), reading)
        unread = [name for name in files.others if _MAYBE_DATA.search(name)]
        reading.problems += listed(unread, "Files that may hold photos or truth, in a form that is not read")
        reading.understood += listed(sorted(files.others.keys() - unread), "Other files, passed over")
    unlisted = [name for name in files.photos if name not in reading.rows]
    reading.problems += listed(unlisted if reading.tables else [], "Photos without a row in a table")
    if only:
        reading.photos = {name: path for name, path in files.photos.items() if name in reading.rows}
    return _dataset(root.resolve().name, reading)


def _read_tables(files: Contents, reading: _Reading, not_truth: Sequence[Path]) -> list[Table]:
    """The longest first: its lesion and patient ids are the ones that reach across the splits."""
    hints = replace(reading.hints, shared=True)
    paths = {
        name: path
        for name, path in files.others.items()
        if holds_truth(path)
        and (
            _TABLE.fullmatch(path.name)
            or (path.suffix.lower() in _MAYBE_TABLE and starts_like_table(path, hints))
        )
    }
    # Scoring the truth against itself is a fair sanity check, so the truth's own table stays.
    predictions = {path.resolve() for path in not_truth if "groundtruth" not in plain(path.name)}
    paths = {name: path for name, path in paths.items() if path.resolve() not in predictions} or paths
    tables, passed = [], list[str]()
    for name, path in paths.items():
        del files.others[name]
        try:
            tables.append(read_published_table(path, hints))
        except NotATableError as error:
            # Roboflow lists its masks' classes in such a file.
            (reading.understood if path.name == "_classes.csv" else passed).append(str(error))
    reading.problems += listed(passed, "Tables passed over")
    outlines = [name for name, path in files.others.items() if path.name == "data.yaml"]
    for name, path in list(files.others.items()):
        if path.suffix == ".json" and (sheet := coco_sheet(path)) and sheet.records:
            tables.append(table_of(files.others.pop(name), [sheet], hints=hints))
            outlines.append(name)
    reading.problems += listed(outlines, "COCO or YOLO files, whose outlines are not read; export PNG masks")
    return sorted(tables, key=lambda table: -len(table.rows))


def _join(root: Path, tables: Sequence[Table], reading: _Reading) -> None:
    # train/labels.csv and test/labels.csv may both speak of a "1.jpg", each of its own.
    folders = [table.path.parent.relative_to(root).as_posix() for table in tables]
    under: dict[str, list[str]] = {folder: [] for folder in folders}
    for name in reading.photos:
        folder = name
        while folder := folder.rpartition("/")[0]:
            under.get(folder, []).append(name)
    photos = cache(lambda folder: Photos(under[folder] if folder else reading.photos, reading.photos))
    for table, folder in sorted(
        zip(tables, folders, strict=True), key=lambda pair: "image" not in pair[0].roles
    ):
        reading.tables.append(table)
        if "image" in table.roles or not _join_by_lesion(table, reading):
            match = photos(folder if under[folder] else "").match(table.path, table.rows, table.problems)
            reading.problems += match.row_problems
            for name, row in match.rows.items():
                reading.rows[name].append(row)


def _join_by_lesion(table: Table, reading: _Reading) -> bool:
    """Give each photo the row of its lesion, and say whether any has one."""
    by_lesion, used = defaultdict(list), set()
    for row in table.rows:
        by_lesion[row.patient_id, row.lesion_id].append(row)
    ids = [(rows, _first(rows, "patient_id"), _first(rows, "lesion_id")) for rows in reading.rows.values()]
    # Many clinics number the lesions anew for each patient, and then a lesion's id alone names none.
    patients = Counter(lesion for _, lesion in {own[1:] for own in ids})
    for rows, patient, lesion in ids:
        key = (patient if "patient_id" in table.roles or patients[lesion] > 1 else None, lesion)
        if lesion and key in by_lesion:
            rows.append(merge_rows(by_lesion[key])[0])
            used.add(key)
    if used:
        unused = [rows[0].image for key, rows in by_lesion.items() if key not in used]
        reading.problems += table.problems + listed(unused, f"Rows of {table.path.name} without a photo")
    return bool(used)


def _first(rows: Sequence[Row], fact: str) -> Any:
    return next(filter(None, (getattr(row, fact) for row in rows)), None)


def _disputes(reading: _Reading) -> list[str]:
    """Ids are left out, as two tables may well number the same lesions differently."""
    return [
        f"{name} ({fact})"
        for name, rows in reading.rows.items()
        for fact in (("date", "kind", "split", "mm_per_pixel") if len(rows) > 1 else ())
        if len({getattr(row, fact) for row in rows} - {None}) > 1
    ]


def _statements(reading: _Reading) -> dict[str, tuple[Statement, ...]]:
    """By photo. Folders' names count only where no table gives a diagnosis, for they are often wrong."""
    told = {plain(header) for role, header in reading.hints.columns.items() if role in LABEL_ROLES}
    told &= {plain(header) for table in reading.tables for header in table.columns}
    said = {
        name: tuple(one for row in rows for one in row.said if not told or plain(one.header) in told)
        for name, rows in reading.rows.items()
    }
    if reading.hints.columns.get("diagnosis") == "":
        return said
    by_folder = folder_statements(reading.photos, reading.hints)
    if any(said.values()):
        reading.understood += ["The folders' names are not used, as tables give diagnoses."] * bool(by_folder)
        return said
    names = dict.fromkeys(one.cell for own in by_folder.values() for one in own if one.label)
    reading.understood += listed(names, "Folders whose names are taken for diagnoses", shown=12)
    return by_folder


def _case(case_id: str, name: str, reading: _Reading, said: tuple[Statement, ...]) -> Case:
    rows, folder = reading.rows.get(name, []), posixpath.dirname(name)
    facts = {fact: _first(rows, fact) for fact in FACTS} | vars(label_of(said) or Label())
    facts["split"] = facts["split"] or split_named_in(folder)
    columns = rows[0].columns if rows else {}
    for row in rows[1:]:
        columns = columns | {header: cell for header, cell in row.columns.items() if not columns.get(header)}
    return Case(
        case_id, reading.photos[name], reading.masks.get(name), columns=columns, folder=folder, **facts
    )


def _understood(reading: _Reading, cases: Sequence[Case]) -> list[str]:
    lines = [line for table in reading.tables[:_MOST_TABLES] for line in table.understood]
    lines += listed(
        [table.path.name for table in reading.tables[_MOST_TABLES:]], "More tables that were read"
    )
    masks, diagnoses = sum(bool(case.mask) for case in cases), sum(case.labelled for case in cases)
    lines.append(f"Photos: {len(cases):,}; with a mask: {masks:,}; with a diagnosis: {diagnoses:,}.")
    return lines + reading.understood


def _dataset(folder: str, reading: _Reading) -> Dataset:
    headers = list(dict.fromkeys(header for table in reading.tables for header in table.columns))
    reading.problems += listed(reading.hints.unmet(headers), "Columns of --column that this data set lacks")
    reading.problems += listed(_disputes(reading), "Photos whose tables disagree; the longest table stands")
    stems = Counter(path.stem for path in reading.photos.values())
    ids = {name: path.stem if stems[path.stem] == 1 else name for name, path in reading.photos.items()}
    said = _statements(reading)
    cases = [_case(case_id, name, reading, said.get(name, ())) for name, case_id in ids.items()]
    wrong, needless = label_problems({ids[name]: own for name, own in said.items()})
    used = set(map(spelling, {one.cell for own in said.values() for one in own}))
    idle = [word for word in reading.hints.words if spelling(word) not in used]
    understood = _understood(reading, cases) + needless + listed(idle, "Words of --word that no cell has")
    folders = {part for place in {case.folder for case in cases} for part in place.split("/")}
    if about := identify({folder, *folders, *headers, *(table.path.name for table in reading.tables)}):
        cases = [as_published(case, about) for case in cases]
    # The ISIC Archive's downloads state a licence for each image.
    licences = "; ".join(sorted({case.columns.get("copyright_license", "") for case in cases} - {""}))
    name, licence = about[:2] if about else (folder, licences)
    return Dataset(name, licence or None, cases, reading.problems + wrong, understood)
