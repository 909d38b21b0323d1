from typing import Annotated, Any

from fastapi import Query, Request, Response
from pydantic import ConfigDict

from app.openapi import INPUTS_BODY, INPUTS_QUERY
from app.results import as_csv
from app.routes.common import NO_OPTIONS, Name, off_loop, read_body, services, session_router
from app.tables import Body, QueryTable
from hopfit.tables.formats import CSV
from schemas.results import Coefficients, PredictionOptions, Predictions, ReadOptions, RiccatiState

router = session_router("Results")

_PREDICTS: dict[str, Any] = {
    "response_model": Predictions,
    "responses": {200: {"content": {CSV: {"schema": {"type": "string"}}}}},
}


class _OptionsAmongInputs(PredictionOptions):
    model_config = ConfigDict(extra="ignore")


@router.get("/{name}/coefficients", response_model=Coefficients)
async def read_coefficients(
    request: Request, name: Name, _: Annotated[ReadOptions, Query()]
) -> Response:
    return await off_loop(lambda: services(request).results.coefficients(name))


@router.get("/{name}/predictions", openapi_extra=INPUTS_QUERY, **_PREDICTS)
async def predict(
    request: Request, name: Name, options: Annotated[_OptionsAmongInputs, Query()]
) -> Response:
    """`std` is the fitted value's standard error. `lower` and `upper` bound a new reading."""
    parameters = request.query_params.multi_items()
    inputs = [item for item in parameters if item[0] not in PredictionOptions.model_fields]
    return await off_loop(lambda: _predict(request, name, QueryTable(inputs), options))


@router.post("/{name}/predictions", openapi_extra=INPUTS_BODY, **_PREDICTS)
async def predict_a_table(
    request: Request, name: Name, options: Annotated[PredictionOptions, Query()]
) -> Response:
    body = await read_body(request)
    return await off_loop(lambda: _predict(request, name, body, options))


@router.get("/{name}/state", response_model=RiccatiState, dependencies=NO_OPTIONS)
async def read_state(request: Request, name: Name) -> Response:
    """P, q and r of the value function S(x) = ½xᵀPx + qᵀx + r."""
    return await off_loop(lambda: services(request).results.state(name))


def _predict(
    request: Request, name: str, source: Body | QueryTable, options: PredictionOptions
) -> Predictions | Response:
    reply = services(request).results.predictions(name, source, options.level)
    asks_csv = request.headers.get("accept", "").lower().startswith(CSV)
    if options.format == "csv" or (options.format is None and asks_csv):
        return Response(as_csv(reply), media_type=CSV)
    return reply
