"""Accept, correct or exclude the outlines of a results folder. Each decision is saved at once."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.batch.work import corrected
from lesionkit.errors import InputError
from lesionkit.files.atomic import write_atomically
from lesionkit.photo.outline import Outline
from lesionkit.photo.read import read_photo
from lesionkit.photo.scale import Scale
from lesionkit.report.exports import write_exports
from lesionkit.report.figure import figure_svg
from lesionkit.report.views import write_folder_report
from lesionkit.study.corrections import Correction, load_correction, save_correction
from lesionkit.study.folder import ResultsFolder, source_bytes
from lesionkit.study.store import Stored


class Review:
    """Threads may share it. results.csv follows at once; report and exports at `write_report`."""

    def __init__(self, path: str | os.PathLike[str], analyzer: Analyzer | None = None) -> None:
        """`analyzer` is needed only for results of a method of your own."""
        self.folder = ResultsFolder(path)
        self._analyzer = analyzer

    @cached_property
    def analyzer(self) -> Analyzer:
        """The one that made these results."""
        return self._analyzer or Analyzer.from_record(self.folder.record)

    def accept(self, image: str) -> Stored:
        """Keep the outline as it is now, whatever a later run finds."""
        return self._decide(image, lambda now: replace(now, excluded=False))

    def correct(self, image: str, outline: Outline | None, scale: Scale | None = None) -> Stored:
        """Measure and diagnose with this outline from now on. None says that there is no lesion."""
        whole = outline and outline.in_one_piece()
        if outline and not whole:
            raise InputError("The outline covers no pixel of the photo.")

        def decision(now: Correction) -> Correction:
            if whole and whole.size != now.size:
                raise InputError(f"The outline is for a photo of size {whole.size}, not {now.size}.")
            drawn = now.drawn or whole != now.outline
            return replace(now, outline=whole, drawn=drawn, excluded=False, scale=scale or now.scale)

        return self._decide(image, decision)

    def exclude(self, image: str) -> Stored:
        """Blank its figures in results.csv, and leave it out of the exports and of training."""
        return self._decide(image, lambda now: replace(now, excluded=True))

    def undo(self, image: str) -> Stored:
        """Back to the method's own result."""
        return self._decide(image, lambda _: None)

    def write_report(self) -> None:
        with self.folder.locked():
            write_folder_report(self.folder, self.analyzer.diagnosis_card)
            write_exports(self.folder, self.folder.exports, self.analyzer.diagnosis_card)

    def _decide(self, image: str, decision: Callable[[Correction], Correction | None]) -> Stored:
        with self.folder.locked():
            stored = self.folder.get(image)
            if stored.original.status == "error":
                raise InputError(f"{image} could not be read, so there is nothing to review.")
            earlier = load_correction(self.folder.path, image)
            now = Correction(stored.digest, stored.original.size, stored.original.outline)
            if earlier:
                now = earlier if stored.review else replace(now, adopted=earlier.adopted)
            correction = decision(now)
            result, figure = stored.result, None
            wanted = correction or Correction(stored.digest, now.size, stored.original.outline)
            if wanted.outline != result.outline or (wanted.scale or stored.original.scale) != result.scale:
                photo = read_photo(source_bytes(stored))
                structures = self.folder.record["options"]["structures"]
                result, _ = corrected(self.analyzer, photo, stored.original, correction, structures)
                figure = figure_svg(photo, result)
            save_correction(self.folder.path, image, correction)
            if figure and stored.figure:
                write_atomically(stored.figure, figure)
            # With no key, the next run works this photo out again from the saved decision.
            stored = replace(stored, key="", result=result, review=correction.review if correction else "")
            with self.folder.store() as store:
                store.put(stored)
            self.folder.write_table()
            return stored
