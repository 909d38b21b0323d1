"""Coefficients, predictions and the Riccati state."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from hopfit.results import DEFAULT_LEVEL
from schemas.base import FromArray, Numbers, Reply

Errors = Annotated[Literal["independent"], Field(description="What is assumed of the noise.")]


class ReadOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    errors: Errors = "independent"


class PredictionOptions(ReadOptions):
    level: Annotated[float, Field(description="The share of new readings in the band.")] = (
        DEFAULT_LEVEL
    )
    format: Annotated[
        Literal["json", "csv"] | None, Field(description="In place of the Accept header.")
    ] = None


class FittedHarmonic(Reply):
    name: str
    period: float
    amplitude: float | None
    phase: float | None
    amplitude_std_error: float | None
    phase_std_error: float | None


class FunctionCoefficients(Reply):
    names: list[str]
    values: Numbers
    std_errors: Numbers
    harmonics: list[FittedHarmonic]


class Coefficients(Reply):
    version: int
    coefficients: dict[str, FunctionCoefficients]
    errors: Errors = "independent"
    notes: list[str]


class Prediction(Reply):
    mean: Numbers
    std: Numbers
    lower: Numbers
    upper: Numbers


class Predictions(Reply):
    version: int
    inputs: dict[str, Annotated[list[float | None] | list[str | None], FromArray]]
    predictions: dict[str, Prediction]
    level: float
    errors: Errors = "independent"
    notes: list[str]


class RiccatiState(Reply):
    """S(x) = ½xᵀPx + qᵀx + r."""

    version: int
    names: list[str]
    P: Annotated[list[list[float | None]], FromArray]
    q: Numbers
    r: float | None
    notes: list[str]
