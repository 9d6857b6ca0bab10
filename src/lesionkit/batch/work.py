"""What a worker does with one photo. It only reads: the batch's own process writes every file."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.analysis.result import NONE_FOUND, Result
from lesionkit.batch.options import Options
from lesionkit.errors import InputError
from lesionkit.files.fields import to_json
from lesionkit.files.hashes import digest, key_of
from lesionkit.photo.decode import PhotoError, file_bytes
from lesionkit.photo.masks import mask_png, read_mask
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import Photo
from lesionkit.photo.read import read_photo
from lesionkit.study.decisions import Decision
from lesionkit.study.records import basis_of, has_mask

_DOUBT = "doubtful_outline"
ABOUT_THE_PHOTO = ("several_lesions",)
"""The warnings of a method's outlining that hold for any other outline too."""


class Job(NamedTuple):
    """`options` are this photo's own, and `masks` are the user's that fit it.

    `known` is the key of a saved result. If that still holds, nothing is done; or, given that result as
    `saved`, only the decision is applied and the pictures are made.
    """

    image: str
    source: str
    options: Options
    masks: tuple[Path, ...] = ()
    known: str = ""
    saved: Result | None = None
    decision: Decision = Decision("")


class Done(NamedTuple):
    """Without `original`, all that is saved holds. `decided` is the time of the decision that was applied."""

    job: Job
    key: str
    digest: str = ""
    original: Result | None = None
    result: Result | None = None
    decided: str = ""
    mask: bytes | None = None
    figure: bytes | None = None


@dataclass(frozen=True)
class Work:
    """`record` is the analyzer's, as the batch's own process sees it. `keep` asks for the files' contents."""

    analyzer: Analyzer
    record: dict[str, Any]
    diagnose: bool = True
    keep: bool = True

    def __call__(self, job: Job) -> Done:
        if self.analyzer.record(diagnose=self.diagnose) != self.record:
            raise InputError(
                "A worker has other versions or models than this machine. Install the same on all."
            )
        try:
            return self._done(job)
        except PhotoError as error:
            failed = self.analyzer.failed(str(error))
        except InputError:
            raise
        except Exception as error:  # one strange photo must not end a night's run
            failed = self.analyzer.failed(f"The analysis failed: {type(error).__name__}: {error}")
        return Done(job._replace(known=""), "failed", "", failed, failed)

    def _done(self, job: Job) -> Done:
        content = file_bytes(job.source)
        masks = [_mask_bytes(path) for path in job.masks]
        if not self.keep:
            result = self._analysed(read_photo(content), job, masks)
            return Done(job, "", "", result, result)
        photo_digest, named_masks = digest(content), [path.name for path in job.masks]
        given = photo_digest, [*map(digest, masks)], named_masks, to_json(job.options)
        key = key_of(self.record, self.diagnose, given)
        if key == job.known and not job.saved:
            return Done(job, key, photo_digest, decided=job.decision.time)
        photo = read_photo(content)
        original = job.saved if job.saved and key == job.known else self._analysed(photo, job, masks)
        if not self.diagnose:
            png = mask_png(original.outline, photo.size, f"{key} {original.status}")
            return Done(job, key, photo_digest, original, original, mask=png)
        from lesionkit.report.figure import figure_svg

        decision = job.decision if photo_digest.startswith(job.decision.digest) else Decision("")
        result = decided(self.analyzer, photo, original, decision, job.options)
        basis = basis_of(key, original, result)
        mask = mask_png(result.outline, photo.size, basis) if has_mask(result, decision.review) else None
        return Done(job, key, photo_digest, original, result, decision.time, mask, figure_svg(photo, result))

    def _analysed(self, photo: Photo, job: Job, masks: list[bytes]) -> Result:
        if not self.diagnose:
            return self.analyzer.segment(photo, point=job.options.point, box=job.options.box)
        if len(masks) > 1:
            raise PhotoError(f"Several masks fit this photo: {', '.join(path.name for path in job.masks)}.")
        outline = Outline.from_mask(read_mask(masks[0], photo)) if masks else None
        if masks and outline is None:
            return _nothing(self.analyzer, photo, "Its mask is empty.")
        return self.analyzer.analyze(photo, **job.options.arguments(photo), outline=outline)


def obeys(result: Result, decision: Decision, original: Result) -> bool:
    """Whether it has the outline and the scale in force. One that a person confirmed is not doubted."""
    doubted = _DOUBT in original.warnings and not decision.verdict
    return (result.outline, result.scale, _DOUBT in result.warnings) == (
        *_in_force(decision, original),
        doubted,
    )


def _in_force(decision: Decision, original: Result) -> tuple[Outline | None, Any]:
    return decision.outline if decision.verdict else original.outline, decision.scale or original.scale


def decided(
    analyzer: Analyzer, photo: Photo, original: Result, decision: Decision, options: Options
) -> Result:
    """The result once a person's decision is applied."""
    if obeys(original, decision, original):
        return original
    outline, scale = _in_force(decision, original)
    if outline is None:
        return replace(_nothing(analyzer, photo, "A person marked none."), scale=scale)
    arguments = options.arguments(photo)
    arguments |= {"point": None, "box": None} | ({"scale": scale} if scale else {})
    result = analyzer.analyze(photo, **arguments, outline=outline)
    kept = [code for code in (*decision.warnings, *original.warnings) if code in ABOUT_THE_PHOTO]
    return replace(result, warnings=tuple(dict.fromkeys([*kept, *result.warnings])))


def _nothing(analyzer: Analyzer, photo: Photo, cause: str) -> Result:
    return Result("no_lesion", f"{NONE_FOUND} {cause}", method=analyzer.method.name, size=photo.size)


def _mask_bytes(path: Path) -> bytes:
    try:
        return file_bytes(path)
    except PhotoError as error:
        raise PhotoError(f"Its mask {path.name} cannot be read. {error}") from error
