"""What a worker does with one photo. It only reads: the batch's own process writes every file."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.analysis.result import NONE_FOUND, Result
from lesionkit.batch.options import Options
from lesionkit.errors import InputError
from lesionkit.photo.decode import PhotoError, file_bytes
from lesionkit.photo.masks import mask_png, read_mask
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import Photo
from lesionkit.photo.read import read_photo
from lesionkit.photo.scale import Scale
from lesionkit.study.corrections import Correction
from lesionkit.study.mask_files import digest


class Task(NamedTuple):
    """`known` is the key of the result already saved, and `masks` are the user's that fit the photo."""

    image: str
    source: str
    known: str = ""
    scale: Scale | None = None
    masks: tuple[Path, ...] = ()
    correction: Correction | None = None


class Outcome(NamedTuple):
    """Without `original`, the saved result holds. `mask` is of `original`, and `figure` of `result`."""

    task: Task
    key: str
    digest: str = ""
    original: Result | None = None
    result: Result | None = None
    review: str = ""
    mask: bytes | None = None
    figure: bytes | None = None


@dataclass(frozen=True)
class Work:
    """`record` is the analyzer's, as the batch's own process sees it. `keep` asks for the files' contents."""

    analyzer: Analyzer
    record: dict[str, Any]
    options: Options
    diagnose: bool = True
    keep: bool = True

    def __call__(self, task: Task) -> Outcome:
        if self.analyzer.record() != self.record:
            raise InputError(
                "A worker has other versions or models than this machine. Install the same on all."
            )
        try:
            return self._outcome(task)
        except PhotoError as error:
            failed = self.analyzer.failed(str(error))
        except InputError:
            raise
        except Exception as error:  # one strange photo must not end a night's run
            failed = self.analyzer.failed(f"The analysis failed: {type(error).__name__}: {error}")
        return Outcome(task, "", "", failed, failed)

    def _outcome(self, task: Task) -> Outcome:
        content = file_bytes(task.source)
        masks = [_mask_bytes(path) for path in task.masks]
        photo_digest = digest(content)
        key = self._key(task, [photo_digest, *map(digest, masks)])
        if key == task.known:
            return Outcome(task, key)
        photo = read_photo(content)
        original = self._analysed(photo, task, masks)
        if not self.keep:
            return Outcome(task, key, photo_digest, original, original)
        drawn = original.outline or not self.diagnose
        mask = mask_png(original.outline, photo.size, f"{key} {original.status}") if drawn else None
        if not self.diagnose:
            return Outcome(task, key, photo_digest, original, original, mask=mask)
        from lesionkit.report.figure import figure_svg

        correction = task.correction if task.correction and task.correction.digest == photo_digest else None
        result, review = corrected(self.analyzer, photo, original, correction, self.options.structures)
        return Outcome(task, key, photo_digest, original, result, review, mask, figure_svg(photo, result))

    def _key(self, task: Task, digests: list[str]) -> str:
        options = self.options
        scale = repr(task.scale or options.scale or options.camera)
        correction = task.correction and task.correction.to_json()
        parts = [self.record, self.diagnose, digests, scale, options.point, options.box, options.structures]
        return hashlib.sha256(json.dumps([*parts, correction], sort_keys=True).encode()).hexdigest()[:32]

    def _analysed(self, photo: Photo, task: Task, masks: list[bytes]) -> Result:
        options = self.options
        if not self.diagnose:
            return self.analyzer.segment(photo, point=options.point, box=options.box)
        if len(masks) > 1:
            raise PhotoError(f"Several masks fit this photo: {', '.join(path.name for path in task.masks)}.")
        outline = Outline.from_mask(read_mask(masks[0], photo.size)) if masks else None
        if masks and outline is None:
            return _nothing(self.analyzer, photo, "Its mask is empty.")
        return self.analyzer.analyze(
            photo,
            scale=task.scale or options.scale_of(photo),
            point=options.point,
            box=options.box,
            outline=outline,
            structures=options.structures,
        )


def corrected(
    analyzer: Analyzer, photo: Photo, original: Result, correction: Correction | None, structures: int | None
) -> tuple[Result, str]:
    """The result once a person's decision is applied, and the word for that decision."""
    if correction is None:
        return original, ""
    scale = correction.scale or original.scale
    if correction.outline == original.outline and scale == original.scale:
        return original, correction.review
    if correction.outline is None:
        return _nothing(analyzer, photo, "A person marked none."), correction.review
    result = analyzer.analyze(photo, scale=scale, outline=correction.outline, structures=structures)
    return result, correction.review


def _nothing(analyzer: Analyzer, photo: Photo, cause: str) -> Result:
    return Result("no_lesion", f"{NONE_FOUND} {cause}", method=analyzer.method.name, size=photo.size)


def _mask_bytes(path: Path) -> bytes:
    try:
        return file_bytes(path)
    except PhotoError as error:
        raise PhotoError(f"Its mask {path.name} cannot be read. {error}") from error
