"""A data set to one list of cases.

One reader serves every layout: it finds the photos, pairs the masks by id, and joins the tables.
"""

import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from lesionkit.datasets.case import Case, Split
from lesionkit.datasets.names import Problem, listed
from lesionkit.datasets.public import (
    ANNOTATION,
    as_published,
    identify,
    published_tables,
    read_published_table,
)
from lesionkit.datasets.splits import SPLIT_WORDS, split_named_in
from lesionkit.datasets.table import NotATableError, Row, Table, read_table
from lesionkit.datasets.traits import kind_of, skin_tone_of
from lesionkit.datasets.vocabulary import Label, agreed_label, statements
from lesionkit.errors import InputError
from lesionkit.files.spreadsheet import plain
from lesionkit.photo.find import walk
from lesionkit.photo.pairing import pair_masks
from lesionkit.study.folder import ResultsFolder, is_results_folder

# A name that begins with ~$ is Excel's lock on an open workbook.
_TABLE = re.compile(r"(?!~\$).*\.(csv|tsv|xlsx?|ods)|PH2_dataset\.txt", re.IGNORECASE)


@dataclass(frozen=True)
class Dataset:
    """`problems` are about the whole folder, whichever split was asked for. `licence` is None if unknown."""

    name: str
    licence: str | None
    cases: list[Case]
    problems: list[Problem]

    @property
    def splits(self) -> Counter[Split | None]:
        return Counter(case.split for case in self.cases)

    def only(self, split: str) -> Dataset:
        if not (cases := [case for case in self.cases if case.split == split]):
            has = ", ".join(filter(None, self.splits))
            raise InputError(
                f"{self.name} has no {split} split. " + (f"It has: {has}." if has else "It has no splits.")
            )
        return Dataset(self.name, self.licence, cases, self.problems)


def read_dataset(path: str | Path, split: str | None = None, *, not_truth: Path | None = None) -> Dataset:
    """Read a folder, a table with its photos beside or below it, or the reviewed part of a results folder.

    `not_truth` is a table of predictions, which may lie in the folder and has the same columns as the truth.
    """
    path = Path(path)
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if path.is_dir():
        dataset = _read_reviewed(path) or _read_folder(path, not_truth=not_truth)
    else:
        dataset = _read_folder(path.parent, read_table(path))
    if not dataset.cases and is_results_folder(path):
        raise InputError(
            f"No outline in {path} has been accepted or corrected. `lesionkit serve {path}` does that."
        )
    if not dataset.cases:
        raise InputError(" ".join([f"No photos were found for {path}.", *dataset.problems]))
    return dataset.only(split) if split else dataset


def _read_reviewed(root: Path) -> Dataset | None:
    photos, masks, rows = {}, {}, {}
    for name, photo, mask, columns in ResultsFolder(root).reviewed() if is_results_folder(root) else ():
        photos[name], masks[name], rows[name] = photo, mask, [Row(name, name, columns)]
    problems: list[Problem] = []
    return (
        Dataset(root.resolve().name, None, _cases(photos, masks, rows, problems), problems)
        if photos
        else None
    )


def _read_folder(root: Path, only_table: Table | None = None, not_truth: Path | None = None) -> Dataset:
    photos, table_paths = _sort_files(root)
    # Scoring the truth against itself is a fair sanity check, so the truth's own table stays.
    if not_truth and len(table_paths) > 1 and "groundtruth" not in plain(not_truth.name):
        table_paths = [path for path in table_paths if path.resolve() != not_truth.resolve()]
    masks, problems = masks_for(photos, root)
    tables = [only_table] if only_table else _read_tables(table_paths, problems)
    rows = _join(root, tables, list(photos), problems)
    for name, path in photos.items():
        if (beside := path.with_suffix(".json")).is_file():
            try:
                rows[name].append(Row(beside.name, name, _leaves(json.loads(beside.read_bytes()))))
            except ValueError:
                problems += listed([beside.name], "Unreadable JSON files")
    unlisted = [name for name in photos if name not in rows]
    problems += listed(unlisted if tables else [], "Photos without a row in a table")
    if only_table:
        photos = {name: path for name, path in photos.items() if name in rows}
    cases = _cases(photos, masks, rows, problems)
    folder = root.resolve().name
    names = {folder, *(part for name in photos for part in name.split("/")[:-1])}
    names |= {table.path.name for table in tables}
    # The ISIC Archive's downloads state a licence for each image.
    licences = "; ".join(sorted({case.columns.get("copyright_license", "") for case in cases} - {""}))
    published = identify(names)
    cases = [as_published(case, published and published[0]) for case in cases]
    return Dataset(*(published or (folder, licences or None)), cases, problems)


def _leaves(value: object, name: str = "") -> dict[str, str]:
    if isinstance(value, dict):
        return {key: cell for inner, item in value.items() for key, cell in _leaves(item, inner).items()}
    return {name: "" if value is None else str(value)}


def _sort_files(root: Path) -> tuple[dict[str, Path], list[Path]]:
    """The photos by their relative paths, and the tables."""
    photos, tables = {}, []
    for path, kind in sorted(walk(root), key=lambda found: found[0].parts):
        if kind == "photo" and not ANNOTATION.fullmatch(path.stem):
            photos["/".join(path.parts[len(root.parts) :])] = path
        elif kind == "other file" and _TABLE.fullmatch(path.name):
            tables.append(path)
    return photos, tables


def masks_for(photos: dict[str, Path], folder: Path) -> tuple[dict[str, Path], list[Problem]]:
    """Each photo's mask under `folder`, and what could not be paired."""
    pairing = pair_masks(photos, folder)
    masks, ambiguous = dict(pairing.masks), []
    for name, fitting in pairing.ambiguous.items():
        exact = [mask for mask in fitting if mask.suffix.lower() not in (".jpg", ".jpeg")]
        if len(exact) == 1:  # The others are its lossy copies.
            masks[name] = exact[0]
        else:
            ambiguous.append(name)
    orphans = [m.relative_to(folder).as_posix() for m in pairing.orphans if not ANNOTATION.fullmatch(m.stem)]
    return masks, [
        *listed(orphans, "Masks without a photo of their own"),
        *listed(ambiguous, "Photos with several masks, of which none is used"),
    ]


def _read_tables(paths: list[Path], problems: list[Problem]) -> list[Table]:
    """The longest first: its lesion and patient ids are the ones that reach across the splits."""
    tables = []
    for path in published_tables(paths):
        try:
            tables.append(read_published_table(path))
        except NotATableError as error:
            problems += listed([str(error)], "Tables passed over")
    return sorted(tables, key=lambda table: -len(table.rows))


def _join(
    root: Path, tables: list[Table], photos: list[str], problems: list[Problem]
) -> dict[str, list[Row]]:
    rows = defaultdict(list)
    for table in sorted(tables, key=lambda table: table.of_lesions):
        if table.of_lesions:
            by_lesion = {row.image: row for row in table.rows}
            for own in rows.values():
                own += [by_lesion[id] for id in {row.get("lesion_id") for row in own} if id in by_lesion]
            continue
        # train/labels.csv and test/labels.csv may both speak of a "1.jpg", each of its own.
        folder = table.path.parent.relative_to(root)
        beside = (
            [name for name in photos if PurePosixPath(name).is_relative_to(folder)] if folder.parts else []
        )
        match = table.match(beside or photos)
        problems += match.row_problems
        for name, row in match.rows.items():
            rows[name].append(row)
    return rows


def _cases(
    photos: dict[str, Path], masks: dict[str, Path], rows: dict[str, list[Row]], problems: list[Problem]
) -> list[Case]:
    stems = Counter(path.stem for path in photos.values())
    notes: dict[str, list[str]] = defaultdict(list)
    cases = []
    for name, path in photos.items():
        folder = name.rpartition("/")[0]
        case_id = path.stem if stems[path.stem] == 1 else name
        case = Case(case_id, path, masks.get(name), split=split_named_in(folder), folder=folder)
        cases.append(_with_rows(case, rows[name], notes) if name in rows else case)
    problems += [problem for what, names in notes.items() for problem in listed(names, what)]
    return cases


def _with_rows(case: Case, rows: list[Row], notes: dict[str, list[str]]) -> Case:
    said = {cell: label for row in rows for cell, label in statements(row).items()}
    for cell in (cell for cell, label in said.items() if label is None):
        notes[f'Photos with the unknown diagnosis "{cell}", which is ignored'].append(case.id)
    label = agreed_label([label for label in said.values() if label])
    if label is None:
        notes["Photos with conflicting diagnoses, which are ignored"].append(f"{case.id} ({'; '.join(said)})")
        label = Label()
    if "BEN_OTH=1" in said:
        label = replace(label, diagnosis=None)

    def first(column: str) -> str | None:
        return next(filter(None, (row.get(column) for row in rows)), None)

    split = case.split
    if word := first("split"):
        split = SPLIT_WORDS.get(plain(word))
        if split is None:
            notes[f'Photos with the unknown split "{word}"'].append(case.id)
    columns: dict[str, str] = {}
    for row in rows:
        columns |= {name: cell for name, cell in row.columns.items() if not columns.get(name)}
    return replace(
        case,
        diagnosis=label.diagnosis,
        melanoma=label.melanoma,
        malignant=label.malignant,
        split=split,
        patient_id=first("patient_id"),
        lesion_id=first("lesion_id"),
        mm_per_pixel=next(filter(None, (row.mm_per_pixel for row in rows)), None),
        columns=columns,
        kind=next(filter(None, map(kind_of, rows)), None),
        skin_tone=next(filter(None, map(skin_tone_of, rows)), None),
    )
