"""The parts of the OpenAPI page that FastAPI cannot infer, as routes read their own bodies."""

from typing import Any

from fastapi import FastAPI

from app.problems import MEDIA_TYPE
from hopfit.spec.session import Spec
from hopfit.tables import formats
from schemas.problems import ProblemDetails

DESCRIPTION = """\
Exact least-squares fits of sensor data that the server does not keep.

The examples work in order: **PUT** a session, **POST** a chunk, then **GET** its coefficients
and predictions.
"""
EXAMPLE_NAME = "demo"

_SCHEMAS = "#/components/schemas/"
_SPEC = {
    "time": {"column": "t", "step": 1},
    "basis": [{"type": "polynomial", "of": "t", "degree": 1}],
    "outputs": {"y": {}},
}


def _body(content: dict[str, Any]) -> dict[str, Any]:
    return {"requestBody": {"required": True, "content": content}}


def _table_body(columns: dict[str, list[float]], ndjson: str, csv: str) -> dict[str, Any]:
    table = {"oneOf": [{"type": "object"}, {"type": "array", "items": {"type": "object"}}]}
    return _body(
        {
            formats.JSON: {"schema": table, "example": columns},
            formats.NDJSON: {"schema": {"type": "string"}, "example": ndjson},
            formats.CSV: {"schema": {"type": "string"}, "example": csv},
            formats.ARROW: {"schema": {"type": "string", "format": "binary"}},
        }
    )


SPEC_BODY = _body({formats.JSON: {"schema": {"$ref": f"{_SCHEMAS}Spec"}, "example": _SPEC}})
CHUNK_BODY = _table_body(
    {"t": [0, 1, 2, 3], "y": [1.1, 2.8, 5.05, 7.3]},
    '{"t": 4, "y": 8.9}\n{"t": 5, "y": 11.2}\n',
    "t,y\n6,13.1\n7,14.8\n",
)
INPUTS_BODY = _table_body({"t": [8, 9]}, '{"t": 8}\n{"t": 9}\n', "t\n8\n9\n")
INPUTS_QUERY = {
    "parameters": [
        {
            "name": "inputs",
            "in": "query",
            "description": "Each input by name, with commas between its values.",
            "schema": {"type": "object", "additionalProperties": {"type": "string"}},
            "style": "form",
            "explode": True,
            "example": {"t": "8,9"},
        }
    ]
}
PROBLEMS: dict[int | str, dict[str, Any]] = {
    "default": {
        "description": "Refused; nothing changed.",
        "content": {MEDIA_TYPE: {"schema": {"$ref": f"{_SCHEMAS}ProblemDetails"}}},
    }
}


def complete_openapi(app: FastAPI) -> None:
    inferred = app.openapi

    def openapi() -> dict[str, Any]:
        document = inferred()
        components = document["components"]
        for model in (Spec, ProblemDetails):
            schema = model.model_json_schema(ref_template=f"{_SCHEMAS}{{model}}")
            components["schemas"] |= {**schema.pop("$defs", {}), model.__name__: schema}
        components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{}, {"key": []}]
        return document

    app.openapi = openapi  # type: ignore[method-assign]
