"""The FastAPI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from app.access import Access
from app.openapi import DESCRIPTION, complete_openapi
from app.problems import answer_errors
from app.routes import chunks, health, results, sessions
from app.services import Services, Settings
from workers.stores.store import Store


def create_app(store: Store, settings: Settings) -> FastAPI:
    services = Services(store, settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with services.inbox.listening():
            yield

    app = FastAPIOffline(
        title="hopfit",
        version=version("hopfit"),
        description=DESCRIPTION,
        redoc_url=None,
        lifespan=lifespan,
        # These logs would carry the input that failed validation.
        telemetry={"logs": False},
        swagger_ui_parameters={"tryItOutEnabled": True, "validatorUrl": None},
    )
    app.state.services = services
    for routes in (sessions, chunks, results, health):
        app.include_router(routes.router)
    app.add_middleware(Access, api_key=settings.api_key)
    answer_errors(app)
    complete_openapi(app)
    return app
