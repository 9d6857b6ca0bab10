"""The files of a results folder that follow from its store."""

import os
from collections.abc import Container
from pathlib import Path

from lesionkit.files.atomic import remove, sweep, write_atomically
from lesionkit.models.card import Card
from lesionkit.photo.masks import MASK_SUFFIX
from lesionkit.report.exports import write_exports
from lesionkit.report.table import write_table
from lesionkit.study import format_1
from lesionkit.study.folder import ResultsFolder
from lesionkit.study.mask_files import may_replace
from lesionkit.study.records import Stored, figure_path

_FIGURE_START = b'<svg xmlns="http://www.w3.org/2000/svg" width="900" height="300" '


def write_views(folder: ResultsFolder, card: Card | None) -> list[str]:
    """All that takes a pass over the photos. Returns what to tell the user. `card` is the classifier's."""
    from lesionkit.report.write import Entry, write_report

    write_table(folder)
    entries = (Entry(stored.image, stored.result, stored.figure, stored.review) for stored in folder)
    write_report(folder.path, entries, card, folder.record)
    lines = write_exports(folder, folder.exports, card)
    format_1.retire(folder.path)
    return lines


def put_figure(stored: Stored, svg: bytes | None) -> None:
    """Signed, as a mask is, with the result that it shows."""
    path = figure_path(stored.folder, stored.stem)
    if svg:
        write_atomically(path, svg + _signature(stored.basis))
    else:
        remove(path)


def figure_shows(path: Path, basis: str) -> bool:
    signature = _signature(basis)
    try:
        with path.open("rb") as file:
            file.seek(-len(signature), os.SEEK_END)
            return file.read() == signature
    except OSError:
        return False


def sweep_pictures(folder: Path, stems: Container[str]) -> None:
    """Remove the masks and figures of all other photos."""
    sweep(folder / "masks", MASK_SUFFIX, stems, lambda path: may_replace(folder, path))
    sweep(folder / "figures", ".svg", stems, lambda path: path.read_bytes().startswith(_FIGURE_START))


def _signature(basis: str) -> bytes:
    return f"<!--{basis}-->".encode()
