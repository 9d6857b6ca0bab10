"""The files of a results folder that follow from its store."""

from collections.abc import Container
from pathlib import Path

from lesionkit.files.atomic import remove, sweep, write_atomically
from lesionkit.files.outputs import listed_outputs
from lesionkit.models.card import Card
from lesionkit.photo.masks import MASK_SUFFIX
from lesionkit.report.exports import write_exports
from lesionkit.report.signed import signature
from lesionkit.report.table import write_table
from lesionkit.study import format_1
from lesionkit.study.folder import ResultsFolder
from lesionkit.study.mask_files import may_replace
from lesionkit.study.records import Stored, figure_path
from lesionkit.study.stale import LESIONS

_FIGURE_START = tuple(
    b'<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="300" ' % width for width in (900, 1200)
)


def write_views(folder: ResultsFolder, card: Card | None) -> list[str]:
    """All that takes a pass over the photos. Returns what to tell the user. `card` is the classifier's."""
    from lesionkit.report.write import Entry, write_report

    write_table(folder)
    entries = (Entry(each.image, each.result, each.figure, each.review, each.columns) for each in folder)
    lesions = []
    if LESIONS in listed_outputs(folder.path):
        from lesionkit.report.record import write_lesions

        with folder.store() as store:
            lesions = write_lesions(store)
    write_report(folder.path, entries, card, folder.record, lesions)
    lines = write_exports(folder, folder.exports, card)
    format_1.retire(folder.path)
    return lines


def put_figure(stored: Stored, svg: bytes | None) -> None:
    """Signed, as a mask is, with the result that it shows."""
    path = figure_path(stored.folder, stored.stem)
    if svg:
        write_atomically(path, svg + signature(stored.basis))
    else:
        remove(path)


def sweep_pictures(folder: Path, stems: Container[str]) -> None:
    """Remove the masks and figures of all other photos."""
    sweep(folder / "masks", MASK_SUFFIX, stems, lambda path: may_replace(folder, path))
    sweep(folder / "figures", ".svg", stems, lambda path: path.read_bytes().startswith(_FIGURE_START))
