"""The page, and the requests that only the page makes. These are no part of the versioned API."""

from dataclasses import replace

from fastapi import APIRouter
from fastapi.responses import HTMLResponse, JSONResponse, Response

from lesionkit.analysis.methods import METHODS
from lesionkit.change.pictures import DIFFERENCE_LEGEND
from lesionkit.files.spreadsheet import csv_text
from lesionkit.photo.masks import mask_png
from lesionkit.report.embed import jpeg_url
from lesionkit.report.write import photo_report
from lesionkit.web.inspection import inspection, render
from lesionkit.web.service import Service
from lesionkit.web.upload import Upload
from lesionkit.web.workers import RequestWorkers


def page_routes(service: Service, workers: RequestWorkers, *, with_review: bool) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.get("/")
    def page() -> Response:
        return HTMLResponse(render("page.html"))

    @router.get("/docs")
    def docs() -> Response:
        return HTMLResponse(render("docs.html"))

    @router.get("/findings.css")
    def findings_style() -> Response:
        return Response(render("findings.css"), media_type="text/css")

    @router.get("/slider.js")
    def slider_script() -> Response:
        return Response(render("slider.js"), media_type="text/javascript")

    @router.get("/page/setup")
    def setup() -> Response:
        return JSONResponse({"method": service.method, "methods": list(METHODS), "review": with_review})

    @router.post("/page/inspect")
    @workers.on_thread
    def inspect(upload: Upload) -> Response:
        wanted, upload = _taken(upload, "picture")
        analysis = service.analyze(upload)
        card = analysis.analyzer.diagnosis_card
        return JSONResponse(inspection(analysis.photo, analysis.result, card, with_picture=wanted == "true"))

    @router.post("/page/mask")
    @workers.on_thread
    def mask(upload: Upload) -> Response:
        analysis = service.analyze(_taken(upload, "name")[1])
        return Response(mask_png(analysis.result.outline, analysis.photo.size), media_type="image/png")

    @router.post("/page/row")
    @workers.on_thread
    def row(upload: Upload) -> Response:
        name, upload = _taken(upload, "name")
        return Response(
            csv_text([{"image": name, **service.analyze(upload).result.to_row()}]), media_type="text/csv"
        )

    @router.post("/page/report")
    @workers.on_thread
    def report(upload: Upload) -> Response:
        name, upload = _taken(upload, "name")
        analysis = service.analyze(upload)
        analyzer = analysis.analyzer
        return HTMLResponse(
            photo_report(name, analysis.photo, analysis.result, analyzer.diagnosis_card, analyzer.record())
        )

    @router.post("/page/compare")
    @workers.on_thread
    def compare(upload: Upload) -> Response:
        comparison = service.compare(upload)
        urls = [jpeg_url(panel, quality=92) for panel in comparison.panels()]
        findings = render("comparison.html", comparison=comparison, legend=DIFFERENCE_LEGEND, pictures=urls)
        return JSONResponse({"findings": findings})

    return router


def _taken(upload: Upload, field: str) -> tuple[str, Upload]:
    """A field of the page's own, and the upload without it."""
    fields = dict(upload.fields)
    return fields.pop(field, ""), replace(upload, fields=fields)
