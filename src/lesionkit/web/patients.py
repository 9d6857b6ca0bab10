"""The worklist and the patients' timelines of a results folder, as the page shows them."""

from fastapi import APIRouter
from fastapi.responses import JSONResponse, Response

from lesionkit.errors import InputError
from lesionkit.report.record import record_context
from lesionkit.study.folder import ResultsFolder
from lesionkit.study.followed import lesions_of, patient_with
from lesionkit.study.worklist import LABELS, rows_of, worklist
from lesionkit.web.inspection import render
from lesionkit.web.parameters import Parameters
from lesionkit.web.upload import Upload
from lesionkit.web.workers import RequestWorkers


class LesionParameters(Parameters):
    patient_id: str
    lesion_id: str


def patient_routes(folder: ResultsFolder, workers: RequestWorkers) -> APIRouter:
    router = APIRouter(prefix="/patients", include_in_schema=False)

    @router.get("/worklist")
    @workers.on_thread
    def lesions(_: Upload) -> Response:
        with folder.store() as store:
            rows = worklist(store)
        shown = ("patient_id", "lesion_id", "standing", "reason")
        return JSONResponse(
            {"lesions": [{name: getattr(row, name) for name in shown} for row in rows], "labels": LABELS}
        )

    @router.post("/record")
    @workers.on_thread
    def record(upload: Upload) -> Response:
        """Of the patient whose lesion this is."""
        asked = LesionParameters.model_validate(upload.fields)
        with folder.store() as store:
            patient = patient_with(store, asked.patient_id, asked.lesion_id)
            rows = rows_of(store, patient) if patient else []
            if not (patient and tuple(row.lesion_id for row in rows) == patient.lesion_ids):
                raise InputError("The results do not list that lesion now. Reload the page.")
            context = record_context(patient, lesions_of(store, patient), rows)
        return JSONResponse(
            {"html": render("patient.html", **context), "file": render("record.html", **context)}
        )

    return router
