"""What FastAPI cannot infer for the OpenAPI description, since the API reads its uploads itself."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from lesionkit.photo.decode import MAX_BYTES
from lesionkit.web.parameters import Parameters

DESCRIPTION = (
    "A photo of a lesion in; its outline, measurements and probabilities out. Parameters go in the "
    "query or in the form. Coordinates are pixels of the upright photo, from its top left corner. "
    "Whatever is unknown or withheld is null. No upload is stored."
)
_REFUSALS = {
    400: "The form is malformed.",
    401: "The server has a token, and the request lacks it.",
    403: "The Host or Origin header names another site.",
    408: "The upload stalled.",
    413: f"The upload is larger than {MAX_BYTES // 10**6} MB.",
    422: "The photo cannot be read, or a parameter is wrong or unknown.",
    503: "The queue is full. Try again after the seconds in Retry-After.",
}
_BINARY = {"type": "string", "format": "binary"}


class Refusal(BaseModel):
    """Every answer but 200."""

    status: Literal["error"] = Field(description="As for a photo that cannot be read.")
    message: str = Field(description="The cause, in words.")


def operation(files: dict[str, str], parameters: type[Parameters], answer: type[BaseModel]) -> dict[str, Any]:
    """A route's arguments, for a call that takes these `files`, each with its description."""
    form = {name: {**_BINARY, "description": text} for name, text in files.items()}
    content: dict[str, Any] = {
        "multipart/form-data": {"schema": {"type": "object", "properties": form, "required": list(form)}}
    }
    if len(files) == 1:
        content["application/octet-stream"] = {"schema": _BINARY}
    query = [
        {"name": name, "in": "query", "description": field.description, "schema": {"type": "string"}}
        for name, field in parameters.model_fields.items()
    ]
    return {
        "response_model": answer,
        "response_description": f"The object {answer.__name__}.",
        "responses": {status: {"model": Refusal, "description": text} for status, text in _REFUSALS.items()},
        "openapi_extra": {"parameters": query, "requestBody": {"required": True, "content": content}},
    }


def add_token(description: dict[str, Any]) -> None:
    """It is checked before any route, and only if the server has one."""
    description["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    description["security"] = [{}, {"token": []}]
