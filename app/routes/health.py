from fastapi import APIRouter, Request
from fastapi.responses import RedirectResponse

from app.openapi import PROBLEMS
from app.routes.common import services

router = APIRouter(tags=["Health"])


@router.get("/healthz")
async def is_alive() -> dict[str, str]:
    """The process is running."""
    return {"status": "ok"}


@router.get("/readyz", responses=PROBLEMS)
def is_ready(request: Request) -> dict[str, str]:
    """The store answers."""
    services(request).store.names("", 1)
    return {"status": "ok"}


@router.get("/", include_in_schema=False)
async def home() -> RedirectResponse:
    return RedirectResponse("/docs")
