"""Every error becomes application/problem+json here."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from hopfit import errors
from schemas.problems import ProblemDetails
from schemas.sessions import NAME_PATTERN

MEDIA_TYPE = "application/problem+json"

_STATUSES: Mapping[type, int] = {
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.TooLarge: 413,
    errors.UnsupportedFormat: 415,
    errors.InvalidInput: 422,
    errors.HopfitError: 500,
    errors.Unavailable: 503,
}


def problem(
    status: int, code: str, detail: str, headers: Mapping[str, str] | None = None
) -> Response:
    # Users' text can hold lone surrogates, which JSON cannot.
    detail = detail.encode(errors="replace").decode()
    body = ProblemDetails(title=HTTPStatus(status).phrase, status=status, code=code, detail=detail)
    return Response(body.model_dump_json(), status, headers, MEDIA_TYPE)


async def _answer(request: Request, error: Exception) -> Response:
    match error:
        case errors.HopfitError():
            status = next(_STATUSES[kind] for kind in type(error).__mro__ if kind in _STATUSES)
            headers = {"Retry-After": "1"} if status == 503 else None
            return problem(status, error.code, str(error), headers)
        case RequestValidationError():
            # The stock reply echoes the input.
            detail = "; ".join(map(_explain, error.errors()[:5]))
            return problem(422, errors.InvalidInput.code, f"{detail}.")
        case HTTPException():
            code = HTTPStatus(error.status_code).name.lower()
            detail = f"{error.detail}. The routes are listed at /docs."
            return problem(error.status_code, code, detail, error.headers)
        case ClientDisconnect():
            return problem(400, "incomplete_body", "The body was cut off. Send it again.")
    return problem(500, errors.HopfitError.code, "The server failed; its log says where.")


def _explain(error: Mapping[str, object]) -> str:
    assert isinstance(error["loc"], tuple | list)
    place = " ".join(str(part)[:80] for part in error["loc"])
    if error["type"] == "extra_forbidden":
        return f"{place}: unknown option, or one that this release does not support"
    if NAME_PATTERN in str(error["msg"]):
        return (
            f"{place}: use up to 128 letters, digits and _ . : -, starting with a letter or digit"
        )
    return f"{place}: {str(error['msg']).removeprefix('Value error, ')}"


def answer_errors(app: FastAPI) -> None:
    kinds = errors.HopfitError, RequestValidationError, HTTPException, ClientDisconnect, Exception
    for kind in kinds:
        app.add_exception_handler(kind, _answer)
