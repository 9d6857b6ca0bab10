"""Many photos to a results folder, or to a stream of results."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.analysis.result import Result
from lesionkit.batch.inputs import Inputs, printable_name
from lesionkit.batch.options import Options
from lesionkit.batch.plan import Plan
from lesionkit.batch.segment import KEPT
from lesionkit.batch.summary import Progress, Summary, counted
from lesionkit.batch.work import Outcome, Task, Work
from lesionkit.batch.workers import Workers
from lesionkit.files.atomic import write_atomically
from lesionkit.photo.decode import PhotoError, file_bytes
from lesionkit.photo.masks import read_mask
from lesionkit.photo.outline import Outline
from lesionkit.report.exports import check_formats, write_exports
from lesionkit.report.views import write_folder_report
from lesionkit.study.corrections import Correction, load_correction, save_correction
from lesionkit.study.folder import ResultsFolder, mask_of
from lesionkit.study.mask_files import ABSENT, digest, note_of, put_mask, remove
from lesionkit.study.names import output_stems
from lesionkit.study.store import Store, Stored, figure_path

_LAPSED = "Reviews not applied, because the photo has changed since; they stay in corrections/"
_ADOPTED = "Edited masks taken as corrections"


def analyze_each(
    plan: Plan, analyzer: Analyzer, workers: Workers | None = None
) -> Iterator[tuple[str, Result]]:
    """Each photo's name and result, in order. Nothing is written; `plan.summary` keeps count."""
    work = Work(analyzer, analyzer.record(), plan.options, keep=False)
    with (workers or Workers()).started(plan.summary.total) as pool:
        for outcome in pool.map(work, plan.tasks()):
            assert outcome.result
            plan.summary.count(outcome.task.image, outcome.result.status, outcome.result.message)
            yield outcome.task.image, outcome.result


def analyze_batch(
    inputs: Inputs,
    output: str | Path,
    analyzer: Analyzer | None = None,
    *,
    options: Options | None = None,
    exports: Iterable[str] = (),
    workers: Workers | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Write a results folder. What an earlier run left there is reused if it still holds."""
    analyzer, options, exports = analyzer or Analyzer(), options or Options(), check_formats(exports)
    plan = Plan(inputs, options)
    summary = plan.summary
    work = Work(analyzer, analyzer.record(), options)
    with (workers or Workers()).started(summary.total) as pool:
        folder = ResultsFolder.create(output)
        with folder.locked():
            record = {
                **work.record,
                "options": json.loads(json.dumps(asdict(options), default=str)),
                # An export asked for once is kept up to date, or it would outlive its results.
                "exports": sorted({*exports, *folder.exports}),
                "started": _now(),
                "finished": None,
            }
            folder.write_record(record)
            folder.withdraw_overviews()
            with folder.store() as store:
                run = _Run(folder.path, store, plan)
                if progress:
                    progress(summary)
                for outcome in pool.map(work, map(run.resumed, plan.tasks())):
                    run.save(outcome)
                    if progress:
                        progress(summary)
                summary.closing += _left_behind(*store.count_earlier())
            folder.write_table()
            write_folder_report(folder, analyzer.diagnosis_card)
            summary.closing += write_exports(folder, record["exports"], analyzer.diagnosis_card)
            folder.write_record(record | {"finished": _now(), "photos": summary.statuses})
    return summary


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class _Run:
    """Tells each task what the folder already has, and saves each outcome in it."""

    def __init__(self, folder: Path, store: Store, plan: Plan) -> None:
        self._folder, self._store, self._plan, self._summary = folder, store, plan, plan.summary
        self._stems = dict(zip(plan.paths, output_stems(list(plan.paths)), strict=True))
        store.begin_run()

    def resumed(self, task: Task) -> Task:
        task = task._replace(correction=load_correction(self._folder, task.image))
        if not (known := self._store.known(task.image)):
            return task
        mask = self._folder / mask_of(known.stem)
        note = note_of(mask)
        if note is None:
            return task._replace(correction=self._adopted(task, mask))
        if known.stem != self._stems[task.image]:
            if note.startswith(known.key or ABSENT):
                remove(mask)
            return task
        # A killed run may have replaced the files without storing the result that goes with them.
        whole = note.startswith(known.key) if known.mask else note == ABSENT
        whole = whole and figure_path(self._folder, known.stem).exists()
        return task._replace(known=known.key) if whole else task

    def _adopted(self, task: Task, mask: Path) -> Correction | None:
        """A mask that a person edited in place is a correction, once."""
        stored = self._store.get(task.image)
        if not (stored and (size := stored.original.size)):
            return task.correction
        try:
            content = file_bytes(mask)
            if task.correction and task.correction.adopted == digest(content):
                return task.correction
            outline = Outline.from_mask(read_mask(content, size))
        except PhotoError:
            return task.correction
        scale = task.correction.scale if task.correction and task.correction.digest == stored.digest else None
        correction = Correction(
            stored.digest, size, outline, drawn=True, scale=scale, adopted=digest(content)
        )
        save_correction(self._folder, task.image, correction)
        self._summary.remarks[_ADOPTED].append(task.image)
        return correction

    def save(self, outcome: Outcome) -> None:
        task, original, result = outcome.task, outcome.original, outcome.result
        image, source, stem = task.image, Path(task.source), self._stems[task.image]
        position, columns = self._summary.done, self._plan.columns(image)
        if not (original and result):
            status, review = self._store.keep(image, position, source, columns)
            self._summary.count(image, status, reused=True)
        else:
            review = outcome.review
            written = put_mask(self._folder / mask_of(stem), outcome.mask)
            if not (written or review):
                self._summary.remarks[KEPT].append(image)
            if outcome.figure:
                write_atomically(figure_path(self._folder, stem), outcome.figure)
            else:
                remove(figure_path(self._folder, stem))
            stored = Stored(
                folder=self._folder,
                image=image,
                source=source,
                stem=stem,
                digest=outcome.digest,
                key=outcome.key,
                original=original,
                result=result,
                review=review,
                mask=mask_of(stem) if written and outcome.mask else "",
                given_mask=";".join(printable_name(path.name) for path in task.masks),
                columns=columns,
            )
            self._store.put(stored, position)
            self._summary.count(image, result.status, result.message)
        if task.correction and not review and image not in self._summary.errors:
            self._summary.remarks[_LAPSED].append(image)


def _left_behind(earlier: int, reviewed: int) -> list[str]:
    kept = (
        f"Not in results.csv: {counted(earlier, 'photo')} of earlier runs only. "
        "Their masks and corrections are kept."
    )
    unused = (
        f"Of those, {reviewed:,} had been reviewed. A review belongs to a photo's name: "
        "give the same input folder as before for it to apply."
    )
    return [kept] * bool(earlier) + [unused] * bool(reviewed)
