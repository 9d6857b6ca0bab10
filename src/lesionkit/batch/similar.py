"""The similar cases of many photos, and the page that shows them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from lesionkit.analysis.result import Result
from lesionkit.batch.analyze import analyze_each
from lesionkit.batch.archive import Archive, Neighbour
from lesionkit.batch.plan import Plan
from lesionkit.diagnose.network import crop_box
from lesionkit.errors import InputError
from lesionkit.files.atomic import atomic_file
from lesionkit.photo.read import PhotoSource, read_photo
from lesionkit.report.embed import jpeg_url
from lesionkit.report.render import templates
from lesionkit.study.folder import source_bytes

_SIDE_PX = 256


@dataclass(frozen=True)
class Likeness:
    """`own` counts the archive's photos of this patient, which are left out."""

    image: str
    source: str
    result: Result
    patient_id: str
    own: int
    similar: list[Neighbour]


def similar_cases(
    plan: Plan, archive: Archive, patient_id: str | None = None, count: int = 5
) -> Iterator[Likeness]:
    """Each photo's patient is the one in the plan's table, or else `patient_id`."""
    patients = {image: plan.visit(image).patient_id or patient_id or "" for image in plan.paths}
    if unknown := [image for image, patient in patients.items() if not patient]:
        raise InputError(
            f"The patient of {unknown[0]} is not known ({len(unknown):,} in all), so their own photos "
            "cannot be left out. Give --patient ID, or a --table with a patient_id. "
            "Any new id serves for a new patient."
        )
    for image, result in analyze_each(plan, archive.analyzer):
        patient = patients[image]
        similar = archive.similar(result, patient, count)
        yield Likeness(image, plan.paths[image], result, patient, archive.photos_of(patient), similar)


def write_page(path: Path, found: Iterable[Likeness], archive: Archive, remarks: list[str]) -> None:
    """One HTML file that holds the crops."""

    @lru_cache(maxsize=1024)
    def archived(image: str) -> str:
        stored = archive.folder.get(image)
        with suppress(InputError):
            return _crop_url(source_bytes(stored), stored.result)
        return ""

    page = templates().get_template("similar.html")
    with atomic_file(path) as file:
        file.writelines(page.generate(found=found, remarks=remarks, crop_url=_crop_url, archived=archived))


def _crop_url(source: PhotoSource, result: Result) -> str:
    if not result.outline:
        return ""
    photo = read_photo(source)
    return jpeg_url(photo.view(_SIDE_PX, crop_box(result.outline.box, photo.field)).pixels)
