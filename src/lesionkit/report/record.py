"""lesions.csv, and each patient's record: one file that needs no other and holds no other patient's data."""

import ntpath
import re
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from lesionkit.files.atomic import atomic_file, sweep, write_atomically
from lesionkit.files.fields import columns_of, to_row
from lesionkit.files.outputs import listed_outputs
from lesionkit.files.spreadsheet import write_csv
from lesionkit.report.render import templates
from lesionkit.report.signed import signature
from lesionkit.report.visits import lesion_pictures
from lesionkit.study.followed import Followed, Patient
from lesionkit.study.names import output_stems
from lesionkit.study.stale import LESIONS, RECORDS
from lesionkit.study.store import StudyStore
from lesionkit.study.worklist import Listed, worklist

_OURS = b'<meta name="generator" content="lesionkit '


def record_paths(names: Sequence[str]) -> list[str]:
    """Within the results folder. Any id makes a plain file name, and no two make the same."""
    files = []
    for name in names:
        safe = re.sub(r"[^\w-]+", "_", name)
        marked = safe != name or ntpath.isreserved(name)
        files.append(f"{safe}{f'-{zlib.crc32(name.encode(errors="replace")):08x}' * marked}.html")
    return [f"{RECORDS}/{stem}.html" for stem in output_stems(files)]


def write_record(
    path: Path, patient: Patient, lesions: list[Followed], rows: list[Listed], basis: str
) -> None:
    html = templates().get_template("record.html").render(record_context(patient, lesions, rows))
    write_atomically(path, html + signature(basis).decode())


def record_context(patient: Patient, lesions: list[Followed], rows: list[Listed]) -> dict[str, object]:
    """What the macros of timeline.html show, with the most urgent lesion first."""
    ranked = sorted(zip(rows, lesions, strict=True), key=lambda each: each[0].urgency)
    return {"patient": patient, "lesions": [(row, lesion_pictures(lesion)) for row, lesion in ranked]}


def write_lesions(store: StudyStore) -> list[Listed]:
    """Returns the worklist. A folder that is no longer a study has none."""
    if rows := worklist(store):
        with atomic_file(store.folder / LESIONS) as file:
            write_csv(file, columns_of(Listed), map(to_row, rows))
    return rows


def sweep_records(folder: Path, records: Iterable[str]) -> None:
    """Remove those of all other patients."""
    if RECORDS in listed_outputs(folder):
        sweep(
            folder / RECORDS,
            ".html",
            {Path(path).stem for path in records},
            lambda path: _OURS in path.read_bytes(),
        )
