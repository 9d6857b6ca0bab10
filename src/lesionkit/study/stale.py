"""The plain marks on the views of a results folder that have fallen behind its store."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from lesionkit.files.atomic import remove, write_atomically
from lesionkit.files.outputs import listed_outputs

MARK = "OUT-OF-DATE.txt"
TABLE, PICTURES = "results.csv", "masks/ and figures/"
REPORT, SHEETS = "report.html", "report"
OVERVIEWS = (REPORT, "exports/")
"""The views that a decision leaves behind, because writing them takes a pass over all photos."""
LESIONS, RECORDS = "lesions.csv", "patients"
STUDY = f"{LESIONS} and {RECORDS}/"
VIEWS = (TABLE, PICTURES, STUDY, *OVERVIEWS)

_ADVICE = 'Run `lesionkit analyze` again, or press "Update the report" in `lesionkit serve`.'
_BANNER = (
    "<style>body{padding-top:3em}</style>"
    '<p id="out-of-date" role="alert" style="position:fixed;inset:0 0 auto;z-index:9;margin:0;padding:.6em;'
    'background:#a3231b;color:#fff;font-weight:bold;text-align:center;print-color-adjust:exact">'
    f"Out of date: this page lacks the latest decisions. {_ADVICE.replace('`', '')}</p>\n"
).encode()


def stale_views(folder: Path) -> list[str]:
    try:
        lines = (folder / MARK).read_text("utf-8", "replace").splitlines()
    except OSError:
        return []
    return [view for view in VIEWS if view in lines]


def mark_stale(folder: Path, views: Collection[str]) -> None:
    """These views are stale, and no others."""
    views = [view for view in views if view != STUDY or LESIONS in listed_outputs(folder)]
    listed = "".join(f"{view}\n" for view in VIEWS if view in views)
    text = f"These lack the latest results or decisions:\n\n{listed}\n{_ADVICE}\n"
    exports = folder / "exports"
    for path, wanted in ((exports / MARK, "exports/" in views and exports.is_dir()), (folder / MARK, views)):
        if wanted:
            write_atomically(path, text)
        else:
            remove(path)
    # The report is marked last, so that its banner stands for those of all its sheets.
    if REPORT in views and not _has_banner(folder / REPORT):
        for page in (*(folder / SHEETS).glob("[0-9]*.html"), folder / REPORT):
            _add_banner(page)


def _has_banner(page: Path) -> bool:
    with suppress(OSError), page.open("rb") as file:
        file.seek(-len(_BANNER), os.SEEK_END)
        return file.read() == _BANNER
    return False


def _add_banner(page: Path) -> None:
    """A page travels without its folder, so it says so itself. Appending costs the same at any size."""
    if page.is_file() and not _has_banner(page):
        with suppress(OSError), page.open("ab") as file:
            file.write(_BANNER)
