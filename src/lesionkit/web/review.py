"""The review of a results folder. A request names a row of the results; none can name a file."""

import threading
from collections.abc import Callable
from typing import Any

from fastapi import APIRouter
from fastapi.responses import JSONResponse, Response

from lesionkit.batch.review import Review
from lesionkit.errors import InputError
from lesionkit.methods.own_outline import drawn_outline
from lesionkit.study.store import Stored
from lesionkit.web.inspection import inspection
from lesionkit.web.parameters import ReviewParameters
from lesionkit.web.upload import Upload
from lesionkit.web.workers import Workers


class Desk:
    """A review, and whether its report has fallen behind it."""

    def __init__(self, review: Review) -> None:
        self._review = review
        self._report_is_stale = False
        # The folder's own lock gives up after seconds; a decision should wait for a long report instead.
        self._writing = threading.Lock()

    def queue(self) -> list[dict[str, Any]]:
        return [photo._asdict() for photo in self._review.folder.queue() if photo.status != "error"]

    def show(self, asked: ReviewParameters) -> dict[str, Any]:
        return self._shown(self._review.folder.get(asked.image), with_picture=True)

    def correct(self, asked: ReviewParameters) -> dict[str, Any]:
        """With neither an outline nor a point, the photo has no lesion."""
        photo = self._review.folder.photo(asked.image)
        outline = drawn_outline(asked.outline, photo) if asked.outline else None
        if asked.point and not (outline := self._review.analyzer.segment(photo, point=asked.point).outline):
            raise InputError("No lesion was found there. Draw round it instead.")
        return self._shown(self._saved(self._review.correct, asked.image, outline))

    def restore(self, asked: ReviewParameters) -> dict[str, Any]:
        return self._shown(self._saved(self._review.undo, asked.image))

    def accept(self, asked: ReviewParameters) -> dict[str, Any]:
        return {"review": self._saved(self._review.accept, asked.image).review}

    def exclude(self, asked: ReviewParameters) -> dict[str, Any]:
        return {"review": self._saved(self._review.exclude, asked.image).review}

    def reopen(self, asked: ReviewParameters) -> dict[str, Any]:
        """Take back an acceptance or an exclusion, but never a correction."""
        corrected = _is_corrected(self._review.folder.get(asked.image))
        return {
            "review": self._saved(self._review.accept if corrected else self._review.undo, asked.image).review
        }

    def write_report(self, *, only_if_stale: bool = False) -> None:
        with self._writing:
            if self._report_is_stale or not only_if_stale:
                self._review.write_report()
                self._report_is_stale = False

    def _saved(self, decide: Callable[..., Stored], *arguments: Any) -> Stored:
        with self._writing:
            self._report_is_stale = True
            return decide(*arguments)

    def _shown(self, stored: Stored, *, with_picture: bool = False) -> dict[str, Any]:
        photo = self._review.folder.photo(stored.image)
        shown = inspection(
            photo, stored.result, self._review.analyzer.diagnosis_card, with_picture=with_picture
        )
        return shown | {"review": stored.review, "corrected": _is_corrected(stored)}


def review_routes(desk: Desk, workers: Workers) -> APIRouter:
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
        return JSONResponse({"photos": desk.queue()})

    @router.post("/report")
    @workers.on_thread
    def report(_: Upload) -> Response:
        desk.write_report()
        return Response(status_code=204)

    return router


def _is_corrected(stored: Stored) -> bool:
    return stored.result.outline != stored.original.outline
