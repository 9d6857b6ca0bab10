"""Every failure as one kind of answer: a status, and JSON whose `message` names the cause."""

from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from lesionkit.batch.review import ChangedError
from lesionkit.errors import InputError
from lesionkit.files.atomic import WriteError


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"status": "error", "message": message}, status, headers)


def answer_failures(app: FastAPI) -> None:
    for kind in (
        HTTPException,
        InputError,
        ValidationError,
        RequestValidationError,
        ClientDisconnect,
        Exception,
    ):
        app.add_exception_handler(kind, _answer)


async def _answer(_: Request, error: Exception) -> JSONResponse:
    match error:
        case HTTPException():
            return refusal(error.status_code, error.detail, error.headers)
        case ChangedError():
            return refusal(409, str(error))
        case WriteError():
            return refusal(507, str(error))
        case InputError():
            return refusal(422, str(error))
        case ValidationError() | RequestValidationError():
            return refusal(422, " ".join(map(_in_words, error.errors()[:3])))
        case ClientDisconnect():
            return refusal(400, "The upload was broken off.")
    return refusal(500, "lesionkit failed on this request. The terminal that runs it shows why.")


def _in_words(fault: Mapping[str, Any]) -> str:
    cause = "This call has no such parameter" if fault["type"] == "extra_forbidden" else fault["msg"]
    return f"{'.'.join(map(str, fault['loc']))}: {cause}."
