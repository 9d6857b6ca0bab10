"""Anyone's predictions: a folder of masks, a table of probabilities, or a results folder with both."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.datasets.case import Case
from lesionkit.datasets.contents import masks_for
from lesionkit.datasets.labels import yes_no
from lesionkit.datasets.names import listed
from lesionkit.datasets.row import Row
from lesionkit.datasets.table import Table, read_table
from lesionkit.diagnose.diagnosis import Diagnosis
from lesionkit.diagnose.isic import SEVEN
from lesionkit.errors import InputError
from lesionkit.evaluate.outcome import Outcome
from lesionkit.evaluate.reviewed import before_review
from lesionkit.models.card import Card
from lesionkit.photo.masks import read_mask
from lesionkit.photo.outline import Outline
from lesionkit.photo.read import PhotoError
from lesionkit.study.folder import ResultsFolder
from lesionkit.study.stale import TABLE

_MELANOMA_COLUMNS = (
    "melanoma_probability",
    "p_mel",
    "MEL",
    "melanoma",
    "probability",
    "prediction",
    "target",
)
# ISIC 2019 spells one class differently, and has two more.
_CLASS_COLUMNS = {name: (f"p_{name}", name) for name in SEVEN} | {
    "akiec": ("p_akiec", "AKIEC", "AK"),
    "scc": ("p_scc", "SCC"),
    "unk": ("UNK",),
}


@dataclass(frozen=True)
class Predictions:
    """Masks and rows by case id. Either is None if there are none. `card` has the priors, where known."""

    masks: dict[str, Path | Outline | None] | None
    rows: dict[str, Row] | None
    melanoma_column: str
    class_columns: dict[str, str]
    card: Card | None
    problems: list[str]

    def covers(self, case: Case) -> bool:
        return case.id in (self.masks or ()) or case.id in (self.rows or ())

    def _diagnosis(self, row: Row) -> Diagnosis | None:
        if (melanoma := _probability(row, self.melanoma_column)) is None:
            return None
        columns = self.class_columns
        classes = {name: p for name in columns if (p := _probability(row, columns[name])) is not None}
        if classes and not classes.keys() >= set(SEVEN):
            raise InputError(f"{row.place} has probabilities for only some of the diagnoses.")
        return Diagnosis(melanoma, classes, suspicious=yes_no(row.get("suspicious")))

    def outcome(self, outlines: bool, diagnoses: bool, scc: bool, case: Case) -> Outcome:
        outcome = Outcome(case) if self.covers(case) else Outcome(case, "missing", "There is no prediction.")
        if row := (self.rows or {}).get(case.id):
            confidence, kind = _probability(row, "outline_confidence"), row.get("photo_kind") or None
            outcome = replace(outcome, outline_confidence=confidence, photo_kind=kind)
            if diagnoses and (diagnosis := self._diagnosis(row)):
                card = self.card and self.card.for_kind("camera" if kind == "camera" else None)
                outcome = outcome.with_diagnosis(diagnosis, card, scc)
        if not (outlines and case.mask):
            return outcome
        path = (self.masks or {}).get(case.id)
        try:
            mask = read_mask(path, as_is=True) if isinstance(path, Path) else path.mask() if path else None
            return outcome.with_outline(mask, None)
        except PhotoError as error:
            raise InputError(f"{path} cannot be scored. {error}") from error


def _probability(row: Row, column: str) -> float | None:
    value = row.number(column)
    if value is not None and not 0 <= value <= 1:
        raise InputError(f"{row.place}: {column} is {row.get(column)}, but must be from 0 to 1.")
    return value


def _columns(table: Table) -> tuple[str, dict[str, str]]:
    melanoma = next(filter(table.has, _MELANOMA_COLUMNS), None)
    if melanoma is None:
        raise InputError(
            f'{table.path} has no column of probabilities. Name it "melanoma_probability" or "MEL".'
        )
    classes = {
        name: column
        for name, columns in _CLASS_COLUMNS.items()
        if (column := next(filter(table.has, columns), None))
    }
    return melanoma, classes if set(SEVEN) <= set(classes) else {}


def _card_of_run(folder: Path) -> Card | None:
    """The classifier's card, if the folder holds results of models that are still here."""
    with suppress(InputError, OSError):
        record = ResultsFolder(folder).record
        analyzer = Analyzer.from_record(record)
        if analyzer.record()["models"] == record["models"]:
            return analyzer.diagnosis_card
    return None


def read_predictions(path: Path, cases: Sequence[Case], corrections: bool = False) -> Predictions:
    """Pair the predictions with the cases by name. `corrections` is as for `before_review`."""
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    table_path = path / TABLE if path.is_dir() else path
    by_name = {case.name: case for case in cases}
    if len(by_name) < len(cases):
        raise InputError("These data sets share names of photos. Score predictions on one at a time.")
    masks: dict[str, Path | Outline | None] | None = None
    rows, card, problems = None, None, list[str]()
    melanoma, classes = "", dict[str, str]()
    if path.is_dir():
        folder = path / "masks" if table_path.exists() else path
        paired, unpaired = masks_for({name: case.image for name, case in by_name.items()}, folder)
        masks = {by_name[name].id: mask for name, mask in paired.items()}
        problems += unpaired
    if table_path.exists():
        table = read_table(table_path)
        melanoma, classes = _columns(table)
        match = table.match(by_name)
        if faults := listed(
            match.conflicts + match.ambiguous, f"{table_path} has rows that clash or fit several photos"
        ):
            raise InputError(faults[0])
        rows = {by_name[name].id: row for name, row in match.rows.items()}
        problems += match.row_problems
        own = before_review(table_path.parent, corrections, problems) if table_path.name == TABLE else {}
        for case_id, row in rows.items():
            if result := own.get(row.image) or own.get(row.image.removeprefix("'")):
                cells = {name: "" if cell is None else str(cell) for name, cell in result.to_row().items()}
                rows[case_id] = replace(row, columns=cells)
                if masks is not None:
                    masks[case_id] = result.outline
        if melanoma != _MELANOMA_COLUMNS[0]:
            problems.append(f'{table_path.name}: "{melanoma}" is taken for the probability of melanoma.')
        if table.has("p_mel") and (card := _card_of_run(table_path.parent)) is None:
            problems.append(
                "The model's priors are not known, so balanced accuracy is not corrected for them."
            )
    if not masks and not rows:
        raise InputError(
            f"No mask or row in {path} is named after a photo of the data set, such as {cases[0].id}."
        )
    return Predictions(masks, rows, melanoma, classes, card, problems)
