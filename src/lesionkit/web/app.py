"""The page, the review and the API as one application."""

import logging
import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from lesionkit import __version__
from lesionkit.analysis.analyzer import Analyzer
from lesionkit.batch import workers as batch
from lesionkit.batch.review import Review
from lesionkit.errors import InputError
from lesionkit.web import openapi
from lesionkit.web.access import Access, Guard
from lesionkit.web.api import api_routes
from lesionkit.web.page import page_routes
from lesionkit.web.patients import patient_routes
from lesionkit.web.refusal import answer_failures
from lesionkit.web.review import Desk, review_routes
from lesionkit.web.service import Service
from lesionkit.web.waiting import QUEUE_LENGTH, Queue
from lesionkit.web.workers import RequestWorkers


def create_app(
    analyzer: Analyzer | None = None,
    results: Path | None = None,
    *,
    access: Access | None = None,
    pool: batch.Workers | None = None,
    queue_length: int = QUEUE_LENGTH,
) -> FastAPI:
    """`results` is a folder to review. `pool` runs the API's requests: by default, a thread a core."""
    service = Service(analyzer or Analyzer())
    desk = Desk(Review(results)) if results else None
    workers = RequestWorkers(Queue(queue_length), pool or batch.Workers())

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        workers.close()
        if desk and desk.review.stale:
            try:
                desk.review.write_report()
            except InputError as error:
                logging.getLogger("uvicorn.error").error("The report stays out of date. %s", error)

    app = FastAPI(
        title="lesionkit",
        version=__version__,
        description=openapi.DESCRIPTION,
        # FastAPI's own pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        # No setting in the environment may make the server report its requests to a collector.
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
        generate_unique_id_function=lambda route: route.name,
        lifespan=lifespan,
    )
    app.add_middleware(Guard, access or Access())
    answer_failures(app)
    app.include_router(api_routes(service, workers))
    app.include_router(page_routes(service, workers, with_review=desk is not None))
    if desk:
        app.include_router(review_routes(desk, workers))
        app.include_router(patient_routes(desk.review.folder, workers))
    # Windows' registry may call scripts plain text, which browsers refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    openapi.add_token(app.openapi())
    return app
