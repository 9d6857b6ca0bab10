"""Photos to a folder of masks and nothing else, which makes it an ISIC submission."""

from collections.abc import Iterator
from pathlib import Path

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.batch.inputs import Inputs, list_photos
from lesionkit.batch.options import Options
from lesionkit.batch.summary import Summary
from lesionkit.batch.work import Job, Work
from lesionkit.batch.workers import Workers
from lesionkit.files.progress import Progress, silent
from lesionkit.photo.masks import mask_name
from lesionkit.study.mask_files import note_of, put_mask
from lesionkit.study.names import output_stems

_BLACK = "No lesion found, so the mask is all black; this does not exclude one"
_UNSUITABLE = "Not skin, or too poor to read, so the mask is all black"
_KEPT = "Masks NOT written, because a file that lesionkit did not write, or that was edited, has the name"


def segment_batch(
    inputs: Inputs,
    output: str | Path,
    analyzer: Analyzer | None = None,
    *,
    options: Options | None = None,
    workers: Workers | None = None,
    progress: Progress = silent,
) -> Summary:
    """Write a mask for each readable photo. Each mask says what made it, so a later run skips what holds.

    Of `options`, only the point and the box apply.
    """
    analyzer, options = analyzer or Analyzer(), options or Options()
    listing = list_photos(inputs)
    summary = Summary.of(listing)
    options.check(listing.paths.values())
    stems = dict(zip(listing.paths, output_stems(list(listing.paths)), strict=True))
    own, saved_statuses = Options(point=options.point, box=options.box), {}

    def jobs() -> Iterator[Job]:
        for image, source in listing.paths.items():
            note = note_of(Path(output, mask_name(stems[image]))) or ""
            key, _, saved_statuses[image] = note.partition(" ")
            yield Job(image, source, own, known=key)

    work = Work(analyzer, analyzer.record(diagnose=False), diagnose=False)
    with (workers or Workers()).started(summary.total) as pool:
        for done in progress(pool.map(work, jobs()), summary.total):
            image, result = done.job.image, done.result
            status, path = saved_statuses.pop(image), Path(output, mask_name(stems[image]))
            status = result.status if result else status
            summary.count(image, status, result.message if result else "", reused=result is None)
            if result and note_of(path) is None:
                summary.remarks[_KEPT].append(image)
                continue
            if result:
                put_mask(path, done.mask)
            if status in ("no_lesion", "unsuitable"):
                summary.remarks[_BLACK if status == "no_lesion" else _UNSUITABLE].append(image)
    return summary
