"""Any order of runs, decisions, mask edits, renames, removals and kills keeps each latest decision."""

import json
import math
import shutil
import tempfile
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from photo_files import encoded
from plain_method import disc, photo_of, plain_analyzer, rows_of

from lesionkit.analysis.method import Found
from lesionkit.batch.analyze import analyze_batch
from lesionkit.batch.options import Options
from lesionkit.batch.review import Review
from lesionkit.batch.workers import Workers
from lesionkit.files.atomic import WriteError
from lesionkit.files.hashes import digest
from lesionkit.photo.masks import read_mask
from lesionkit.photo.outline import Outline
from lesionkit.report.signed import is_signed
from lesionkit.study.folder import ResultsFolder
from lesionkit.study.records import mask_of
from lesionkit.study.stale import PICTURES, TABLE, stale_views
from lesionkit.study.store import StudyStore, store_path

# Every outline is a disc, and so is known by its radius. That of 0 says that there is no lesion.
PHOTOS = {radius: photo_of(radius) for radius in (20, 30, 40)}
RADIUS_OF = {digest(content): radius for radius, content in PHOTOS.items()}
NAMES = ("a.png", "b.png", "c.png", "a.jpg", "ward/a.png")
ring = cache(lambda radius: Outline.from_mask(disc(radius)))
METHODS = {
    "plain": plain_analyzer(),
    "fixed": plain_analyzer("fixed", lambda photo, target: Found(ring(10))),
}
PICK = st.integers(0, 5)


class Killed(BaseException):
    pass


@dataclass(frozen=True)
class Wish:
    """What a person last decided about a photo."""

    verdict: str = ""
    radius: int | None = None
    excluded: bool = False


def radius_of(area):
    return round(math.sqrt(float(area or 0) / math.pi))


def shown(result):
    return radius_of(result.outline and result.outline.area_px)


@contextmanager
def killed_after(writes):
    """From then on, nothing more reaches the disk."""
    left = [math.inf if writes is None else writes]

    def counted(write):
        def dying(*arguments, **options):
            left[0] -= 1
            if left[0] < 0:
                raise Killed
            return write(*arguments, **options)

        return dying

    with pytest.MonkeyPatch.context() as patch, suppress(Killed):
        for owner, name in ((Path, "replace"), (Path, "unlink"), (StudyStore, "put"), (StudyStore, "commit")):
            patch.setattr(owner, name, counted(getattr(owner, name)))
        yield


class AnyOrder(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root, self.patch = Path(tempfile.mkdtemp()), pytest.MonkeyPatch()
        self.out = self.root / "out"
        self.files = dict(zip(NAMES, PHOTOS, strict=False))
        self.wishes = dict.fromkeys(PHOTOS, Wish())
        self.edited = set()
        self.held = False
        for name in ("replace", "unlink"):
            self.patch.setattr(Path, name, self.unless_held(getattr(Path, name)))

    def unless_held(self, call):
        def refusing(*paths, **options):
            if self.held and paths[-1] == self.out / TABLE:
                raise PermissionError(13, "Permission denied")
            return call(*paths, **options)

        return refusing

    def teardown(self):
        try:
            self.held = False
            self.run("plain", None)
            self.each_photo_has_its_latest_decision_in_every_view()
        finally:
            self.patch.undo()
            shutil.rmtree(self.root)

    def lay_out(self):
        shutil.rmtree(self.root / "in", ignore_errors=True)
        (self.root / "in/ward").mkdir(parents=True)
        for name, radius in self.files.items():
            (self.root / "in" / name).write_bytes(PHOTOS[radius])

    def pick(self, number):
        """A photo of the results that is still where it was."""
        there = [one for one in ResultsFolder(self.out) if self.files.get(one.image) == RADIUS_OF[one.digest]]
        return there[number % len(there)] if there else None

    @property
    def review(self):
        return Review(self.out, METHODS[ResultsFolder(self.out).record["method"]])

    @initialize(commit_every_s=st.sampled_from([0, math.inf]), is_large=st.booleans())
    def begin(self, commit_every_s, is_large):
        self.patch.setattr("lesionkit.batch.review._QUICKLY_WRITTEN", 0 if is_large else 1000)
        self.patch.setattr("lesionkit.study.store._COMMIT_EVERY_S", commit_every_s)
        self.lay_out()
        self.run("plain", None)

    @rule(method=st.sampled_from(list(METHODS)), writes=st.none() | st.sampled_from(range(45)))
    def run(self, method, writes):
        options = {"options": Options(read_ruler=False), "exports": ["coco", "yolo"], "workers": Workers(1)}
        with killed_after(writes), suppress(*[WriteError] * self.held):
            analyze_batch(self.root / "in", self.out, METHODS[method], **options)
            self.edited.clear()
            assert not stale_views(self.out) and set(rows_of(self.out)) == set(self.files)

    @rule(
        number=PICK,
        action=st.sampled_from(["accept", "correct", "exclude", "reopen", "undo"]),
        radius=st.sampled_from([0, 45, 50]),
        writes=st.none() | st.sampled_from(range(12)),
    )
    def decide(self, number, action, radius, writes):
        if not (stored := self.pick(number)):
            return
        photo, review = RADIUS_OF[stored.digest], self.review
        wish, before = self.wishes[photo], len(review.folder.history(stored.image))
        now = wish.radius if wish.verdict else shown(stored.original)
        with killed_after(writes):
            getattr(review, action)(stored.image, *[ring(radius)] * (action == "correct"))
        saved = [one.action for one in review.folder.history(stored.image)[before:]]
        if action not in saved:
            assert writes is not None
            return
        self.edited.discard(photo)
        self.wishes[photo] = {
            "accept": Wish(wish.verdict or "accepted", now),
            "correct": Wish(wish.verdict if radius == now else "corrected", radius, wish.excluded),
            "exclude": Wish(wish.verdict, wish.radius, True),
            "reopen": Wish(wish.verdict, wish.radius)
            if wish.excluded or wish.verdict == "corrected"
            else Wish(),
            "undo": Wish(excluded=wish.excluded),
        }[action]

    @rule(number=PICK, radius=st.sampled_from([55, 60]))
    def edit_a_mask(self, number, radius):
        if stored := self.pick(number):
            photo, path = RADIUS_OF[stored.digest], self.out / mask_of(stored.stem)
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(encoded(disc(radius)))
            self.wishes[photo] = Wish("corrected", radius, self.wishes[photo].excluded)
            self.edited.add(photo)

    @rule(photo=st.sampled_from(list(PHOTOS)), name=st.sampled_from([*NAMES, None]))
    def rename_remove_or_bring_back(self, photo, name):
        """A photo that had the name is gone."""
        files = {other: radius for other, radius in self.files.items() if radius != photo}
        self.files = (files | {name: photo} if name else files) or self.files
        self.lay_out()

    @rule(writes=st.none() | st.sampled_from(range(20)))
    def update_the_report(self, writes):
        review = self.review
        with killed_after(writes), suppress(*[WriteError] * self.held):
            review.write_report()

    @rule(held=st.booleans())
    def open_the_table_in_excel(self, held):
        self.held = held and (self.out / TABLE).exists()

    @precondition(lambda self: not (self.edited or self.held or stale_views(self.out)))
    @rule()
    def damage_the_store(self):
        store_path(self.out).write_bytes(b"no database" * 1000)
        self.run("plain", None)

    @invariant()
    def each_photo_has_its_latest_decision_in_every_view(self):
        photos, stale = list(ResultsFolder(self.out)), stale_views(self.out)
        settled = [one for one in photos if RADIUS_OF[one.digest] not in self.edited]
        for one in settled:
            wish = self.wishes[RADIUS_OF[one.digest]]
            assert one.review == ("excluded" if wish.excluded else wish.verdict)
            assert shown(one.result) == (wish.radius if wish.verdict else shown(one.original))
        kept = [one for one in photos if one.review != "excluded"]
        if TABLE not in stale:
            rows = {
                name: (row["review"], radius_of(row["area_px"])) for name, row in rows_of(self.out).items()
            }
            assert rows == {one.image: (one.review, shown(one.result) * (one in kept)) for one in photos}
        if PICTURES not in stale:
            assert self.stems("figures", ".svg") == {one.stem for one in photos}
            assert all(is_signed(one.figure, one.basis) for one in photos)
            untouched = self.stems("masks", "_segmentation.png") - {
                one.stem for one in photos if one not in settled
            }
            masks = {stem: radius_of(read_mask(self.out / mask_of(stem)).sum()) for stem in untouched}
            assert masks == {one.stem: shown(one.result) for one in kept if one in settled}
        if "exports/" not in stale:
            coco = json.loads((self.out / "exports/coco.json").read_bytes())
            areas = {one["image_id"]: one["area"] for one in coco["annotations"]}
            radii = {one["file_name"]: radius_of(areas.get(one["id"])) for one in coco["images"]}
            assert radii == {one.image: shown(one.result) for one in kept}
            assert self.stems("exports/yolo/labels", ".txt") == {one.stem for one in kept}
        if "report.html" not in stale:
            report = (self.out / "report.html").read_text("utf-8")
            assert "Out of date" not in report
            for state in ("accepted", "corrected", "excluded"):
                assert report.count(f'class="chip {state}"') == sum(one.review == state for one in photos)

    def stems(self, folder, suffix):
        paths = (self.out / folder).rglob(f"*{suffix}")
        return {path.relative_to(self.out / folder).as_posix().removesuffix(suffix) for path in paths}


TestAnyOrder = AnyOrder.TestCase
TestAnyOrder.settings = settings(
    max_examples=25, stateful_step_count=25, suppress_health_check=list(HealthCheck)
)
