"""What FastAPI cannot infer for the OpenAPI description, since the API reads its uploads itself."""

from typing import Any

from pydantic import TypeAdapter

from lesionkit.analysis.result import WARNINGS
from lesionkit.change.compare import COMPARE_WARNINGS
from lesionkit.change.differences import Change
from lesionkit.diagnose.diagnosis import Diagnosis
from lesionkit.measure.measurements import Measurements
from lesionkit.photo.decode import MAX_BYTES
from lesionkit.photo.scale import Ruler, Scale
from lesionkit.report.render import STATUSES
from lesionkit.web.parameters import Parameters

DESCRIPTION = (
    "A dermoscopic photo in; its outline, measurements and melanoma probability out. Parameters go in the "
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
_NUMBERS = {"type": "array", "items": {"type": "number"}}
_MATRIX = {"type": "array", "items": _NUMBERS}
_VERSION = {"type": "integer", "description": "Rises when a field changes its meaning."}


def operation(files: dict[str, str], parameters: type[Parameters], returns: str) -> dict[str, Any]:
    """A call that takes these `files`, each with its description, and answers with the object `returns`."""
    form = {name: {**_BINARY, "description": text} for name, text in files.items()}
    content = {"multipart/form-data": {"schema": _object("", form)}}
    if len(files) == 1:
        content["application/octet-stream"] = {"schema": _BINARY}
    return {
        "parameters": [
            {"name": name, "in": "query", "description": field.description, "schema": {"type": "string"}}
            for name, field in parameters.model_fields.items()
        ],
        "requestBody": {"required": True, "content": content},
        "responses": {
            "200": _response(f"A {returns}.", returns),
            **{str(status): _response(text, "Refusal") for status, text in _REFUSALS.items()},
        },
    }


def shared_parts() -> dict[str, Any]:
    schemas = {"Result": _result(), "Comparison": _comparison()}
    for kind in (Diagnosis, Measurements, Scale, Ruler, Change):
        schemas[kind.__name__] = TypeAdapter(kind).json_schema() | {"description": kind.__doc__}
    schemas["Scale"]["description"] = "The millimetres of skin that one pixel covers, and how that is known."
    schemas["Refusal"] = _object(
        "Every answer but 200.",
        {"status": {"enum": ["error"]}, "message": {"type": "string", "description": "The cause, in words."}},
    )
    return {
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
        "security": [{}, {"token": []}],
    }


def _result() -> dict[str, Any]:
    return _object(
        "All that lesionkit concludes about one photo.",
        {
            "format_version": _VERSION,
            "status": {"enum": list(STATUSES), "description": "no_lesion does not exclude one."},
            "message": {"type": "string", "description": "The cause of any other status than ok."},
            "warnings": _codes(WARNINGS),
            "method": {"type": "string"},
            "size": _or_null(_NUMBERS, "Width and height of the upright photo."),
            "scale": _or_null(_reference("Scale"), "Null unless it was given or the photo has it."),
            "ruler": _or_null(_reference("Ruler"), "The ruler that the photo shows, if any."),
            "outline": _or_null(_MATRIX, "One polygon, as [x, y] points."),
            "outline_confidence": _or_null({"type": "number"}, "0 to 1. Null for your own outline."),
            "box": _or_null(_NUMBERS, "The detector's x0, y0, x1, y1, for the methods that have one."),
            "measurements": _or_null(_reference("Measurements"), "Null without an outline."),
            "texture": _or_null({"type": "object"}, "Texture features, which the server does not compute."),
            "diagnosis": _or_null(
                _reference("Diagnosis"), "Null unless the model was validated for such photos."
            ),
        },
        optional={
            "image": _or_null({"type": "string"}, "The file's name in the form. Null for a bare body.")
        },
    )


def _comparison() -> dict[str, Any]:
    return _object(
        "The change in one lesion between two visits.",
        {
            "format_version": _VERSION,
            "grew": _or_null({"type": "boolean"}, "Null where it cannot be known."),
            "message": {"type": "string", "description": "The verdict, in words."},
            "warnings": _codes(COMPARE_WARNINGS),
            "margin": {
                "type": "number",
                "description": "The share by which it must widen to count as grown.",
            },
            "same_lesion": _or_null({"type": "boolean"}, "Whether the photos seem to show one lesion."),
            "relative_scale": _or_null(
                {"type": "number"}, "The later photo's magnification over the earlier's."
            ),
            "scale_source": _or_null({"enum": ["scales", "skin"]}, "Where the relative scale comes from."),
            "change": _or_null(_reference("Change"), "Null unless both photos have an outline."),
            "transform": _or_null(_MATRIX, "2 × 3: from the earlier photo's coordinates to the later's."),
            "before": _reference("Result"),
            "after": _reference("Result"),
        },
    )


def _codes(warnings: dict[str, str]) -> dict[str, Any]:
    return {"type": "array", "items": {"type": "string"}, "description": f"Any of: {', '.join(warnings)}."}


def _object(
    description: str, required: dict[str, Any], optional: dict[str, Any] | None = None
) -> dict[str, Any]:
    properties = (optional or {}) | required
    return {
        "type": "object",
        "description": description,
        "properties": properties,
        "required": list(required),
    }


def _or_null(schema: dict[str, Any], description: str) -> dict[str, Any]:
    return {"anyOf": [schema, {"type": "null"}], "description": description}


def _reference(name: str) -> dict[str, str]:
    return {"$ref": f"#/components/schemas/{name}"}


def _response(description: str, name: str) -> dict[str, Any]:
    return {"description": description, "content": {"application/json": {"schema": _reference(name)}}}
