"""The photos of a batch, each with its row of the user's table and its mask."""

import datetime
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from lesionkit.batch.inputs import Inputs, list_photos
from lesionkit.batch.options import Options
from lesionkit.batch.summary import Summary
from lesionkit.batch.work import Job
from lesionkit.datasets.hints import NO_HINTS
from lesionkit.datasets.names import listed
from lesionkit.errors import InputError
from lesionkit.photo.decode import PhotoError, file_bytes
from lesionkit.photo.pairing import pair_masks
from lesionkit.photo.scale import Scale
from lesionkit.photo.taken import taken_on
from lesionkit.study.records import Missing, Visit

if TYPE_CHECKING:
    from lesionkit.datasets.row import Row


class Plan:
    """Making one checks the whole call, so that a wrong one is refused before anything is written."""

    def __init__(self, inputs: Inputs, options: Options) -> None:
        listing = list_photos(inputs, [Path(options.masks)] if options.masks else [])
        self.paths, self.options = listing.paths, options
        self.summary = Summary.of(listing)
        options.check(self.paths.values())
        self._headers: tuple[str, ...] = ()
        self._rows: dict[str, tuple[Row, tuple[str, ...]]] = {}
        self._masks: dict[str, tuple[Path, ...]] = {}
        self._dates: dict[str, tuple[datetime.date, str]] = {}
        self.is_study = False
        self.missing: Missing = {}
        if options.table:
            self._join(Path(options.table))
        if options.masks:
            self._pair(Path(options.masks))

    def jobs(self) -> Iterator[Job]:
        for image, source in self.paths.items():
            row, _ = self._rows.get(image, (None, ()))
            scale = Scale(row.mm_per_pixel, "table") if row and row.mm_per_pixel else None
            yield Job(
                image,
                source,
                self.options.for_photo(scale=scale, kind=row and row.kind),
                self._masks.get(image, ()),
            )

    def visit(self, image: str) -> Visit:
        """Every photo has every column of the table. In a study, each has a lesion, if only its own."""
        row, cells = self._rows.get(image, (None, ("",) * len(self._headers)))
        columns = dict(zip(self._headers, cells, strict=True))
        if not self.is_study:
            return Visit(columns=columns)
        date, source = (row.date, "table") if row and row.date else self._dates.get(image, ("", ""))
        return Visit(
            (row and row.patient_id) or "", (row and row.lesion_id) or image, str(date), source, columns
        )

    def _join(self, path: Path) -> None:
        from lesionkit.datasets.table import read_table

        table = read_table(path, self.options.hints or NO_HINTS)
        match = table.match(self.paths, self.paths)
        self.summary.notices += match.lines() + table.understood
        self._headers, nothing = table.columns, dict[str, str]()
        for image, row in match.rows.items():
            # The cells are kept as a tuple, since 50,000 dictionaries would take far more memory.
            cells = tuple(row.columns.get(header, "") for header in table.columns)
            self._rows[image] = replace(row, place="", image=image, columns=nothing), cells
        self.is_study = any(row.patient_id or row.lesion_id for row in match.rows.values())
        if self.is_study:
            # A cell that cannot be read has its own message, and the file's date might contradict it.
            dated = {image for image, row in match.rows.items() if row.get(table.roles.get("date", ""))}
            self._date_from_files([image for image in self.paths if image not in dated])
            alone = [
                image for image in self.paths if not (image in match.rows and match.rows[image].lesion_id)
            ]
            self.summary.notices += listed(
                alone, "Photos without a lesion's id, each listed as a lesion of its own"
            )
            self._note_missing(match.unused)

    def _note_missing(self, rows: list[Row]) -> None:
        """Not undated rows of lesions without any photo: a data set's table may describe a larger set."""
        present = {(row.patient_id, row.lesion_id) for row, _ in self._rows.values() if row.lesion_id}
        for row in rows:
            if row.image and (row.date or (row.patient_id, row.lesion_id) in present):
                lesion = row.patient_id or "", row.lesion_id or row.image
                self.missing.setdefault(lesion, []).append((str(row.date or ""), row.image))

    def _date_from_files(self, images: list[str]) -> None:
        for image in images:
            with suppress(PhotoError):
                if taken := taken_on(file_bytes(self.paths[image])):
                    self._dates[image] = taken
        for source in ("dicom", "exif"):
            taken_from = [image for image, (_, its) in self._dates.items() if its == source]
            self.summary.notices += listed(
                taken_from, f"Dates taken from {source.upper()}, as the table has none"
            )
        undated = [image for image in images if image not in self._dates]
        self.summary.notices += listed(
            undated, "Photos without a date in the table or the file, so not compared"
        )

    def _pair(self, folder: Path) -> None:
        pairing = pair_masks({image: Path(path) for image, path in self.paths.items()}, folder.resolve())
        self._masks = {image: (mask,) for image, mask in pairing.masks.items()}
        self._masks |= {image: tuple(masks) for image, masks in pairing.ambiguous.items()}
        if not self._masks:
            raise InputError(
                f"No mask in {folder} fits a photo. The mask of x.jpg is named x.png, x_mask.png "
                "or x_segmentation.png, in the same subfolder."
            )
        orphans = [mask.relative_to(folder.resolve()).as_posix() for mask in pairing.orphans]
        without = [image for image in self.paths if image not in self._masks]
        self.summary.notices += listed(orphans, "Masks without a photo")
        self.summary.notices += listed(without, "Photos without a mask, which the method outlines instead")
        self.summary.notices.append(f"Of {len(self.paths):,} photos, {len(self._masks):,} have a mask.")
