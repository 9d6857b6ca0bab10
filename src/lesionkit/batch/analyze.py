"""Many photos to a results folder, or to a stream of results."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.analysis.result import Result
from lesionkit.batch.inputs import Inputs, printable_name
from lesionkit.batch.options import Options
from lesionkit.batch.plan import Plan
from lesionkit.batch.summary import Summary, counted
from lesionkit.batch.work import Done, Job, Work
from lesionkit.batch.workers import Pool, Workers
from lesionkit.datasets.names import listed
from lesionkit.errors import InputError
from lesionkit.files.fields import to_json
from lesionkit.files.outputs import claim_outputs, listed_outputs
from lesionkit.files.progress import Progress, silent
from lesionkit.report.exports import check_formats
from lesionkit.report.signed import is_signed
from lesionkit.report.views import put_figure, sweep_pictures, write_views
from lesionkit.study.copies import merge_copies, write_copy
from lesionkit.study.folder import ResultsFolder
from lesionkit.study.mask_files import UnfitMaskError, keep_edit, may_replace, new_edit, show_mask, shows
from lesionkit.study.names import output_stems
from lesionkit.study.records import Stored, figure_path, mask_of
from lesionkit.study.stale import LESIONS, PICTURES, RECORDS, mark_stale
from lesionkit.study.store import DamagedStoreError, StudyStore

_UNAPPLIED = "Decisions kept but not applied, because their photo has changed or is not among the inputs"
_ADOPTED = "Edited masks taken as corrections, each by its largest piece"
_NO_STUDY = "Without the table of patients and lesions, this folder has no lesions.csv and no records."
_IN_THE_WAY = "Masks NOT written, because a person's file has the name; the next run takes it as a correction"


def analyze_each(
    plan: Plan, analyzer: Analyzer, workers: Workers | None = None
) -> Iterator[tuple[str, Result]]:
    """Each photo's name and result, in order. Nothing is written; `plan.summary` keeps count."""
    work = Work(analyzer, analyzer.record(), keep=False)
    with (workers or Workers()).started(plan.summary.total) as pool:
        for done in pool.map(work, plan.jobs()):
            assert done.result
            plan.summary.count(done.job.image, done.result.status, done.result.message)
            yield done.job.image, done.result


def analyze_batch(
    inputs: Inputs,
    output: str | Path,
    analyzer: Analyzer | None = None,
    *,
    options: Options | None = None,
    exports: Iterable[str] = (),
    workers: Workers | None = None,
    progress: Progress = silent,
    tell: Callable[[list[str]], None] = lambda notices: None,
) -> Summary:
    """Write a results folder. What an earlier run left there is reused if it still holds.

    `tell` gets the summary's notices before the first photo.
    """
    analyzer, exports = analyzer or Analyzer(), check_formats(exports)
    plan = Plan(inputs, options or Options())
    work = Work(analyzer, analyzer.record())
    with (workers or Workers()).started(plan.summary.total) as pool:
        tell(plan.summary.notices)
        try:
            _write_folder(ResultsFolder.create(output), plan, work, pool, exports, progress)
        except DamagedStoreError as error:
            ResultsFolder.renew(output)
            plan.summary = plan.summary.afresh()
            plan.summary.closing.append(f"The store was damaged, and is made again: {error.cause}.")
            _write_folder(ResultsFolder.create(output), plan, work, pool, exports, progress)
    return plan.summary


def _write_folder(
    folder: ResultsFolder, plan: Plan, work: Work, pool: Pool, exports: list[str], progress: Progress
) -> None:
    summary = plan.summary
    with folder.locked():
        claim_outputs(folder.path, (LESIONS, RECORDS) * plan.is_study)
        record = {
            **work.record,
            "options": to_json(plan.options),
            # An export asked for once is kept up to date, or it would outlive its results.
            "exports": sorted({*exports, *folder.exports}),
            "started": _now(),
            "finished": None,
        }
        if not plan.is_study and LESIONS in listed_outputs(folder.path):
            summary.closing.append(_NO_STUDY)
        folder.withdraw_overviews()
        folder.write_record(record)
        with folder.store() as store:
            run = _Run(store, plan, work)
            try:
                for done in progress(pool.map(work, map(run.resumed, plan.jobs())), summary.total):
                    run.save(done)
            except InputError, KeyboardInterrupt:
                with suppress(Exception):
                    store.commit()
                raise
            if earlier := store.count_earlier():
                summary.closing.append(
                    f"Left out of all outputs: {counted(earlier, 'photo')} of earlier runs."
                )
            summary.closing += listed(store.unapplied(), _UNAPPLIED)
            if LESIONS in listed_outputs(folder.path):
                from lesionkit.batch.follow import follow_study

                summary.closing += follow_study(store, pool.map, progress)
        summary.closing += write_views(folder, work.analyzer.diagnosis_card)
        folder.write_record(record | {"finished": _now(), "photos": summary.statuses})
        mark_stale(folder.path, [PICTURES] * (_IN_THE_WAY in summary.remarks))


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class _Run:
    """Tells each job what the folder already has, and saves what is done in it."""

    def __init__(self, store: StudyStore, plan: Plan, work: Work) -> None:
        self._folder, self._store, self._plan, self._work = store.folder, store, plan, work
        self._summary = plan.summary
        self._stems = dict(zip(plan.paths, output_stems(list(plan.paths)), strict=True))
        self._summary.closing += merge_copies(store)
        self._take_edits()
        store.begin_run(self._stems)
        store.put_missing(plan.missing)
        store.commit()
        sweep_pictures(self._folder, set(self._stems.values()))

    def _take_edits(self) -> None:
        """Before any photo changes its name or its content, since an edit is about the photo as it was."""
        folder, store = self._folder, self._store
        for image in [
            k.image for k in store.with_files() if not may_replace(folder, folder / mask_of(k.stem))
        ]:
            stored = store.get(image, earlier=True)
            assert stored
            try:
                if edit := new_edit(stored, store.decision(stored.digest, image)):
                    edit = store.append(edit, image)
                    store.commit()
                    keep_edit(folder, folder / mask_of(stored.stem))
                    write_copy(folder, edit)
                    self._summary.remarks[_ADOPTED].append(image)
            except UnfitMaskError as error:
                self._summary.closing.append(str(error))

    def resumed(self, job: Job) -> Job:
        if not (known := self._store.known(job.image)):
            return job
        decision, stem = self._store.decision(known.digest, job.image), self._stems[job.image]
        job = job._replace(known=known.key, decision=replace(decision, spared=()))
        # A kill may have come between a result and its files.
        if (
            (known.stem, known.decided) == (stem, decision.time)
            and shows(self._folder / mask_of(stem), known.basis if known.mask else None, decision)
            and is_signed(figure_path(self._folder, stem), known.basis)
        ):
            return job
        stored = self._store.get(job.image, earlier=True)
        return job._replace(saved=stored.original if stored else None)

    def save(self, done: Done) -> None:
        job, store, reused = done.job, self._store, done.key == done.job.known
        image, source, stem = job.image, Path(job.source), self._stems[job.image]
        if (decision := store.decision(done.digest, image)).time != done.decided:  # made under another name
            done = self._work(job._replace(known=done.key, saved=done.original, decision=decision))
        visit = self._plan.visit(image)
        if done.original and done.result:
            stored = Stored(
                *(
                    self._folder,
                    image,
                    source,
                    stem,
                    done.digest,
                    done.key,
                    done.original,
                    done.result,
                    visit,
                ),
                options=to_json(job.options),
                given_mask=";".join(printable_name(path.name) for path in job.masks),
                review=decision.review if done.decided else "",
                decided=done.decided,
            )
            if not show_mask(stored, decision, done.mask):
                self._summary.remarks[_IN_THE_WAY].append(image)
            put_figure(stored, done.figure)
            store.put(stored)
        known = store.known(image) if done.result is None else None
        store.place(image, self._summary.done, stem, source, visit)
        store.commit(unless_recent=True)
        if done.result:
            self._summary.count(image, done.result.status, done.result.message, reused=reused)
        elif known:
            self._summary.count(image, known.status, reused=True)
