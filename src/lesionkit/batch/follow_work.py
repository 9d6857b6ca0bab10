"""What a worker does with a lesion's photos: close-ups, steps between visits, and checks of ids."""

from typing import Any, NamedTuple

from lesionkit.change.kin import signature
from lesionkit.change.pair import Sighting, measure_step
from lesionkit.change.registration import is_same_lesion
from lesionkit.change.transform import IDENTITY, overlap, square_round
from lesionkit.photo.read import read_photo
from lesionkit.report.embed import jpeg_url
from lesionkit.study.folder import source_bytes
from lesionkit.study.followed import CLOSE_UP, STEP, TWINS, is_drawn
from lesionkit.study.records import Stored

CLOSE_UP_PX = 420
CLOSE_UP_MARGIN = 0.7  # of the lesion's width on each side: enough to fill its square at any turn
_TOUCHED_UP = 0.85  # the Jaccard with the method's outline, above which a person only mended that


class Asked(NamedTuple):
    """A note that the store lacks."""

    topic: str
    images: tuple[str, ...]
    name: str
    basis: str


class NoteJob(NamedTuple):
    """`photos` has each one that is asked about."""

    asked: list[Asked]
    photos: dict[str, Stored]


def make_notes(job: NoteJob) -> tuple[list[tuple[str, Any, str, str]], dict[str, str]]:
    """Each note's topic, value, name and basis; and by photo, why one could not be made."""
    notes, failures, opened = [], {}, dict[str, Sighting]()
    last_use = {image: index for index, asked in enumerate(job.asked) for image in asked.images}
    for index, (topic, images, name, basis) in enumerate(job.asked):
        try:
            for image in images:
                if image not in opened:
                    opened[image] = _sighting(job.photos[image])
            notes.append((topic, _MAKERS[topic](*(opened[image] for image in images)), name, basis))
        except Exception as error:  # one strange pair must not end a night's run
            failures[image] = str(error) or type(error).__name__
        opened = {image: sighting for image, sighting in opened.items() if last_use[image] > index}
    return notes, failures


def _sighting(stored: Stored) -> Sighting:
    drawn, found, own = is_drawn(stored), stored.original.outline, stored.result.outline
    alike = drawn and not stored.given_mask and found and own and overlap(found, own, IDENTITY) > _TOUCHED_UP
    return Sighting(read_photo(source_bytes(stored)), stored.result, drawn, bool(alike))


def _close_up(visit: Sighting) -> dict[str, Any]:
    photo, outline, box, rings = visit.photo, visit.result.outline, None, None
    if outline:
        rings = signature(visit.rings).tolist()
        box = square_round(outline.points).grown(CLOSE_UP_MARGIN)
    view = photo.view(CLOSE_UP_PX, box)
    return {"url": jpeg_url(view.pixels), "box": list(view.box), "signature": rings}


_MAKERS: dict[str, Any] = {
    CLOSE_UP: _close_up,
    STEP: lambda before, after: measure_step(before, after).to_json(),
    TWINS: lambda first, second: is_same_lesion(first.scene, second.scene),
}
