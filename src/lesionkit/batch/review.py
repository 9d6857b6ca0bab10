"""Accept, correct or exclude the outlines of a results folder. Each decision is saved at once."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.batch.follow import follow_photo, follow_study
from lesionkit.batch.options import Options
from lesionkit.batch.work import ABOUT_THE_PHOTO, decided, obeys
from lesionkit.errors import InputError
from lesionkit.files.atomic import WriteError
from lesionkit.files.fields import from_json
from lesionkit.photo.outline import Outline
from lesionkit.photo.read import read_photo
from lesionkit.photo.scale import Scale
from lesionkit.report.figure import figure_svg
from lesionkit.report.signed import is_signed
from lesionkit.report.table import update_row, write_table
from lesionkit.report.views import put_figure, write_views
from lesionkit.study.copies import merge_copies, write_copy
from lesionkit.study.decisions import Decision
from lesionkit.study.folder import ResultsFolder, source_bytes
from lesionkit.study.mask_files import keep_edit, may_replace, new_edit, show_mask
from lesionkit.study.records import Stored, mask_of
from lesionkit.study.stale import PICTURES, STUDY, TABLE, VIEWS, mark_stale, stale_views

_QUICKLY_WRITTEN = 1000  # rows of results.csv


class ChangedError(InputError):
    """A decision was made on a photo as it no longer is."""


class Review:
    """Threads may share it. results.csv, masks/ and figures/ follow at once, and the rest at `write_report`.

    A decision is refused if `seen`, the `version` of the photo that the person saw, is not the latest.
    """

    def __init__(self, path: str | os.PathLike[str], analyzer: Analyzer | None = None) -> None:
        """`analyzer` is needed only for results of a method of your own."""
        self.folder = ResultsFolder(path)
        self._own = analyzer
        self._built: tuple[object, Analyzer] | None = None
        # The folder's own lock gives up after seconds; a decision should wait for a long report instead.
        self._turn = threading.Lock()

    @property
    def analyzer(self) -> Analyzer:
        """The one that made these results."""
        if self._own:
            return self._own
        record = self.folder.record
        if not self._built or self._built[0] != record:
            self._built = record, Analyzer.from_record(record)
        return self._built[1]

    @property
    def stale(self) -> list[str]:
        """The views that lack a decision."""
        return stale_views(self.folder.path)

    def current(self, image: str) -> Stored:
        """The photo with every decision applied, an edit of its mask included."""
        with self._writing():
            return self._settled(image)[0]

    def accept(self, image: str, *, seen: str | None = None) -> Stored:
        """Keep the outline as it is now, whatever a later run finds. It also ends an exclusion."""

        def accepted(now: Decision, stored: Stored) -> Decision:
            return replace(
                now, verdict=now.verdict or "accepted", outline=stored.result.outline, excluded=False
            )

        return self._decide(image, "accept", accepted, seen)

    def correct(
        self, image: str, outline: Outline | None, scale: Scale | None = None, *, seen: str | None = None
    ) -> Stored:
        """Measure and diagnose with this outline from now on. None says that there is no lesion."""
        whole = outline and outline.in_one_piece()
        if outline and not whole:
            raise InputError("The outline covers no pixel of the photo.")

        def corrected(now: Decision, stored: Stored) -> Decision:
            if whole and whole.size != now.size:
                raise InputError(f"The outline is for a photo of size {whole.size}, not {now.size}.")
            if whole != stored.result.outline:
                now = replace(now, verdict="corrected", origin="")
            return replace(now, verdict=now.verdict or "accepted", outline=whole, scale=scale or now.scale)

        return self._decide(image, "correct", corrected, seen)

    def exclude(self, image: str, *, seen: str | None = None) -> Stored:
        """Blank its figures in results.csv, and leave it out of masks/, the exports and training."""
        return self._decide(image, "exclude", lambda now, _: replace(now, excluded=True), seen)

    def reopen(self, image: str, *, seen: str | None = None) -> Stored:
        """Take back an exclusion or else an acceptance, but never a correction."""

        def reopened(now: Decision, _: Stored) -> Decision:
            kept = now.excluded or now.verdict == "corrected"
            return replace(now, excluded=False) if kept else Decision(now.digest)

        return self._decide(image, "reopen", reopened, seen)

    def undo(self, image: str, to: str | None = None, *, seen: str | None = None) -> Stored:
        """Back to the method's outline, or to that of the decision with the time `to`. An exclusion stays."""

        def undone(now: Decision, _: Stored) -> Decision:
            earlier = {one.time: one for one in self.folder.history(image)} | {None: Decision(now.digest)}
            if to not in earlier:
                raise InputError(f"{image} has no decision of {to}.")
            return replace(earlier[to], digest=now.digest, excluded=now.excluded)

        return self._decide(image, "undo", undone, seen)

    def write_report(self) -> list[str]:
        """Bring every view up to date. Returns what to tell the user."""
        folder, behind = self.folder, set[str]()
        with self._writing():
            with folder.store() as store:
                lines = merge_copies(store)
                touched = [
                    known.image
                    for known in store.with_files()
                    if store.decision(known.digest, known.image).time
                    or not may_replace(folder.path, folder.path / mask_of(known.stem))
                ]
                touched = [image for image in touched if store.get(image)]
            for image in touched:
                try:
                    self._settled(image, pictures=True)
                except InputError as error:
                    lines.append(str(error))
                    behind.add(PICTURES)
            with folder.store() as store:
                lines += follow_study(store)
            lines += write_views(folder, self.analyzer.diagnosis_card)
            mark_stale(folder.path, behind if folder.record["finished"] else VIEWS)
        return lines

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self._turn, self.folder.locked():
            yield

    def _decide(
        self, image: str, action: str, change: Callable[[Decision, Stored], Decision], seen: str | None
    ) -> Stored:
        with self._writing():
            stored, now = self._settled(image)
            if stored.original.status == "error":
                raise InputError(f"{image} could not be read, so there is nothing to review.")
            if seen not in (None, stored.version):
                raise ChangedError(f"{image} has changed since it was shown, so that was not saved.")
            warnings = tuple(code for code in stored.result.warnings if code in ABOUT_THE_PHOTO)
            now = replace(now, digest=stored.digest, size=stored.original.size, warnings=warnings)
            return self._applied(stored, replace(change(now, stored), action=action, time=""))[0]

    def _settled(self, image: str, *, pictures: bool = False) -> tuple[Stored, Decision]:
        stored = self.folder.get(image)
        with self.folder.store() as store:
            now = store.decision(stored.digest, image)
        if edit := new_edit(stored, now):
            return self._applied(stored, replace(edit, time=""), edited=True)
        if stored.decided != now.time:
            return self._applied(stored, now)
        if pictures:
            show_mask(stored, now)
            if stored.figure and not is_signed(stored.figure, stored.basis):
                put_figure(stored, figure_svg(read_photo(source_bytes(stored)), stored.result))
        return stored, now

    def _applied(
        self, before: Stored, decision: Decision, *, edited: bool = False
    ) -> tuple[Stored, Decision]:
        """A decision without a time is appended. Once it is stored, no failure to write a view undoes it."""
        folder, result, photo = self.folder, before.result, None
        if not obeys(result, decision, before.original):
            photo, options = read_photo(source_bytes(before)), from_json(Options, before.options)
            result = decided(self.analyzer, photo, before.original, decision, options)
        was_stale = self.stale
        mark_stale(folder.path, VIEWS)
        with folder.store() as store:
            decision = decision if decision.time else store.append(decision, before.image)
            after = replace(before, result=result, review=decision.review, decided=decision.time)
            store.put(after)
            is_small = len(store) <= _QUICKLY_WRITTEN
        stale = set(VIEWS)
        with suppress(WriteError):
            if edited:
                keep_edit(folder.path, folder.path / mask_of(before.stem))
            write_copy(folder.path, decision)
            if photo:
                put_figure(after, figure_svg(photo, result))
            if show_mask(after, decision) and PICTURES not in was_stale:
                stale.remove(PICTURES)
        with suppress(WriteError):
            if TABLE not in was_stale and update_row(folder, before, after):
                stale.remove(TABLE)
            elif is_small:
                write_table(folder)
                stale -= {TABLE} if folder.record["finished"] else set()
        with suppress(WriteError), folder.store() as store:
            if follow_photo(store, after) and STUDY not in was_stale:
                stale.remove(STUDY)
        with suppress(WriteError):
            mark_stale(folder.path, stale)
        return after, decision
