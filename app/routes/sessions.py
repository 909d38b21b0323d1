from typing import Annotated, Any

from fastapi import Query, Request, Response

from app.openapi import SPEC_BODY
from app.routes.common import (
    NO_OPTIONS,
    IdempotencyKey,
    Name,
    as_response,
    off_loop,
    read_body,
    services,
    session_router,
)
from schemas.sessions import PageOptions, Session, SessionPage

router = session_router("Sessions")

_CREATES: dict[str, Any] = {
    "status_code": 201,
    "response_model": Session,
    "responses": {200: {"model": Session, "description": "It exists with this spec."}},
    "dependencies": NO_OPTIONS,
    "openapi_extra": SPEC_BODY,
}


def _created(session: Session, is_new: bool) -> Response:
    return as_response(session, 201 if is_new else 200, f"{router.prefix}/{session.name}")


@router.put("/{name}", **_CREATES)
async def create_session(request: Request, name: Name) -> Response:
    spec = (await read_body(request)).content
    return await off_loop(lambda: _created(*services(request).sessions.create(name, spec)))


@router.post("", **_CREATES)
async def create_session_with_a_generated_name(
    request: Request, idempotency_key: IdempotencyKey = None
) -> Response:
    spec, sessions = (await read_body(request)).content, services(request).sessions
    return await off_loop(lambda: _created(*sessions.create_unnamed(spec, idempotency_key)))


@router.get("", response_model=SessionPage)
async def list_sessions(request: Request, options: Annotated[PageOptions, Query()]) -> Response:
    return await off_loop(lambda: services(request).sessions.page(options))


@router.get("/{name}", response_model=Session, dependencies=NO_OPTIONS)
async def describe_session(request: Request, name: Name) -> Response:
    """Its spec, covered time and fit statistics."""
    return await off_loop(lambda: services(request).sessions.describe(name))


@router.delete("/{name}", status_code=204, dependencies=NO_OPTIONS)
def delete_session(request: Request, name: Name) -> None:
    """Erases the model, its receipts and any queued chunks."""
    services(request).sessions.delete(name)
