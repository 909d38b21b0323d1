"""What the routes share."""

from collections.abc import Callable
from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Depends, Header, Path, Request, Response
from pydantic import BaseModel

from app.openapi import EXAMPLE_NAME, PROBLEMS
from app.services import Services
from app.tables import MAX_BODY_BYTES, Body
from hopfit.errors import InvalidInput, TooLarge, UnsupportedFormat, quoted
from hopfit.tables.formats import JSON
from schemas.sessions import NAME_PATTERN

Name = Annotated[
    str, Path(pattern=NAME_PATTERN, openapi_examples={"name": {"value": EXAMPLE_NAME}})
]
IdempotencyKey = Annotated[
    str | None,
    Header(max_length=256, description="A request sent again with this key counts once."),
]


def session_router(tag: str) -> APIRouter:
    return APIRouter(prefix="/v1/sessions", tags=[tag], responses=PROBLEMS)


def services(request: Request) -> Services:
    found: Services = request.app.state.services
    return found


async def _refuse_options(request: Request) -> None:
    for name in request.query_params:
        raise InvalidInput(f"This route takes no options, so {quoted(name)} would be ignored.")


NO_OPTIONS = [Depends(_refuse_options)]


async def read_body(request: Request) -> Body:
    headers = request.headers
    if headers.get("content-encoding", "identity").lower() != "identity":
        raise UnsupportedFormat("Compressed bodies are not supported. Drop Content-Encoding.")
    parts, size = [], int(headers.get("content-length", 0))
    if size <= MAX_BODY_BYTES:
        size = 0
        async for part in request.stream():
            parts.append(part)
            if (size := size + len(part)) > MAX_BODY_BYTES:
                break
    if size > MAX_BODY_BYTES:
        raise TooLarge(
            f"The body is over the limit of {MAX_BODY_BYTES // 2**20} MiB. Send it in parts."
        )
    media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
    # The second is what `curl -d` sends.
    is_default = media_type in ("", "application/x-www-form-urlencoded")
    return Body(b"".join(parts), JSON if is_default else media_type)


def as_response(reply: BaseModel, status: int = 200, location: str | None = None) -> Response:
    headers = {"Location": location} if location else None
    return Response(reply.model_dump_json(), status, headers, JSON)


async def off_loop(work: Callable[[], BaseModel | Response]) -> Response:
    """Store calls, arithmetic and writing the reply all run in a thread."""

    def respond() -> Response:
        reply = work()
        return reply if isinstance(reply, Response) else as_response(reply)

    return await to_thread.run_sync(respond)
