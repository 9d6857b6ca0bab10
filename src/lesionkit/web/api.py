"""The HTTP API, version 1. Its JSON is the command's."""

from functools import partial
from typing import Any

from fastapi import APIRouter
from fastapi.responses import JSONResponse, Response
from pydantic import Field

from lesionkit import __version__
from lesionkit.analysis.methods import METHODS
from lesionkit.analysis.result import Result
from lesionkit.change.record import ComparisonRecord
from lesionkit.web import openapi
from lesionkit.web.parameters import AnalyzeParameters, CompareParameters, SegmentParameters
from lesionkit.web.schemas import model_of
from lesionkit.web.service import Service
from lesionkit.web.upload import Upload
from lesionkit.web.workers import RequestWorkers

_PHOTO = {"photo": "The photo. It may instead be the whole body of the request."}
_VISITS = {"before": "The earlier photo.", "after": "The later photo."}


class PhotoResult(model_of(Result)):  # type: ignore[misc]
    """A Result with its photo's name."""

    image: str | None = Field(description="The file's name in the form. Null for a bare body.")


def analyze(service: Service, upload: Upload) -> Response:
    """One photo's outline, measurements and diagnosis, as `lesionkit analyze --json` prints them."""
    return JSONResponse({"image": upload.only_file().name, **service.analyze(upload).result.to_dict()})


def segment(service: Service, upload: Upload) -> Response:
    """The outline alone: `measurements` and `diagnosis` are null."""
    return JSONResponse({"image": upload.only_file().name, **service.segment(upload).to_dict()})


def compare(service: Service, upload: Upload) -> Response:
    """The change between two visits, as `lesionkit compare --json` prints it."""
    return JSONResponse(service.compare(upload).to_dict())


def api_routes(service: Service, workers: RequestWorkers) -> APIRouter:
    router = APIRouter(prefix="/v1")
    for answer, files, parameters, returns in (
        (analyze, _PHOTO, AnalyzeParameters, PhotoResult),
        (segment, _PHOTO, SegmentParameters, PhotoResult),
        (compare, _VISITS, CompareParameters, model_of(ComparisonRecord, "Comparison")),
    ):
        router.post(
            f"/{answer.__name__}",
            name=answer.__name__,
            description=answer.__doc__,
            **openapi.operation(files, parameters, returns),
        )(workers.on_pool(partial(answer, service)))

    @router.get("/methods")
    async def methods() -> dict[str, Any]:
        """Each method's `name` and `summary`, and the `default` for requests that name none."""
        listed = [{"name": name, "summary": entry.summary} for name, entry in METHODS.items()]
        return {"default": service.method, "methods": listed}

    @router.get("/health")
    async def health() -> dict[str, Any]:
        """The `version`, the `models` with their hashes, and the requests `queued`. It never waits."""
        queue = workers.queue
        return {
            "status": "ok",
            "version": __version__,
            "models": service.models,
            "queued": queue.requests,
            "queue_length": queue.length,
        }

    return router
