from typing import Annotated

from fastapi import Header, Query, Request, Response

from app.chunks import Submission
from app.openapi import CHUNK_BODY
from app.problems import problem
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
from schemas.chunks import ChunkOptions, Receipt

router = session_router("Chunks")


@router.post(
    "/{name}/chunks",
    response_model=Receipt,
    responses={202: {"model": Receipt, "description": "Queued."}},
    openapi_extra=CHUNK_BODY,
)
async def send_chunk(
    request: Request,
    name: Name,
    options: Annotated[ChunkOptions, Query()],
    idempotency_key: IdempotencyKey = None,
    prefer: Annotated[str, Header(description="`respond-async` replies on being queued.")] = "",
) -> Response:
    """Replies once the chunk is checkpointed. Every later read includes it."""
    chunks, waits = services(request).chunks, "respond-async" not in prefer.lower()
    submission = Submission(name, await read_body(request), options, idempotency_key, waits)
    receipt = await chunks.submit(submission)
    location = f"{router.prefix}/{name}/chunks/{receipt.id}"
    if receipt.status == "queued" and waits:
        detail = (
            f"No worker finished the chunk in {chunks.wait_seconds:g} s. It stays queued, and its "
            f"receipt is at {location}. Check that a worker is running."
        )
        return problem(504, "still_queued", detail, {"Location": location})
    return as_response(receipt, 202 if receipt.status == "queued" else 200, location)


@router.get("/{name}/chunks/{id}", response_model=Receipt, dependencies=NO_OPTIONS)
async def read_receipt(request: Request, name: Name, id: str) -> Response:
    return await off_loop(lambda: services(request).chunks.receipt(name, id))
