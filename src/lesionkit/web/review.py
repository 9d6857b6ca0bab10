"""The review of a results folder. A request names a row of the results; none can name a file."""

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter
from fastapi.responses import JSONResponse, Response

from lesionkit.batch.review import Review
from lesionkit.errors import InputError
from lesionkit.methods.own_outline import drawn_outline
from lesionkit.study.records import Stored
from lesionkit.web.inspection import inspection
from lesionkit.web.parameters import ReviewParameters
from lesionkit.web.upload import Upload
from lesionkit.web.workers import RequestWorkers


class Desk:
    """The page's requests, as calls of a review."""

    def __init__(self, review: Review) -> None:
        self.review = review

    def queue(self) -> dict[str, Any]:
        photos = [photo._asdict() for photo in self.review.folder.queue() if photo.status != "error"]
        return {"photos": photos, "stale": self.review.stale}

    def show(self, asked: ReviewParameters) -> dict[str, Any]:
        return self._shown(self.review.current(asked.image), with_picture=True)

    def correct(self, asked: ReviewParameters) -> dict[str, Any]:
        """With neither an outline nor a point, the photo has no lesion."""
        photo = self.review.folder.photo(asked.image)
        outline = drawn_outline(asked.outline, photo) if asked.outline else None
        if asked.point and not (outline := self.review.analyzer.segment(photo, point=asked.point).outline):
            raise InputError("No lesion was found there. Draw round it instead.")
        return self._shown(self.review.correct(asked.image, outline, seen=asked.seen))

    def restore(self, asked: ReviewParameters) -> dict[str, Any]:
        return self._shown(self.review.undo(asked.image, asked.to or None, seen=asked.seen))

    def accept(self, asked: ReviewParameters) -> dict[str, Any]:
        return self._state(self.review.accept(asked.image, seen=asked.seen))

    def exclude(self, asked: ReviewParameters) -> dict[str, Any]:
        return self._state(self.review.exclude(asked.image, seen=asked.seen))

    def reopen(self, asked: ReviewParameters) -> dict[str, Any]:
        return self._state(self.review.reopen(asked.image, seen=asked.seen))

    def _state(self, stored: Stored) -> dict[str, Any]:
        history = self.review.folder.history(stored.image)
        return {
            "review": stored.review,
            "version": stored.version,
            "decided": stored.decided,
            "corrected": stored.result.outline != stored.original.outline,
            "history": [{"time": one.time, "action": one.action, "verdict": one.verdict} for one in history],
            "stale": self.review.stale,
        }

    def _shown(self, stored: Stored, *, with_picture: bool = False) -> dict[str, Any]:
        photo, card = self.review.folder.photo(stored.image), self.review.analyzer.diagnosis_card
        return inspection(photo, stored.result, card, with_picture=with_picture) | self._state(stored)


def review_routes(desk: Desk, workers: RequestWorkers) -> APIRouter:
    router = APIRouter(prefix="/review", include_in_schema=False)

    def add(action: Callable[[ReviewParameters], dict[str, Any]]) -> None:
        def answer(upload: Upload) -> Response:
            return JSONResponse(action(ReviewParameters.model_validate(upload.fields)))

        router.post(f"/{action.__name__}")(workers.on_thread(answer))

    for action in (desk.show, desk.correct, desk.restore, desk.accept, desk.exclude, desk.reopen):
        add(action)

    @router.get("/queue")
    @workers.on_thread
    def queue(_: Upload) -> Response:
        return JSONResponse(desk.queue())

    @router.post("/report")
    @workers.on_thread
    def report(_: Upload) -> Response:
        lines = desk.review.write_report()
        return JSONResponse({"lines": lines, "stale": desk.review.stale})

    return router
