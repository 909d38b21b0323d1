"""The spec of a session."""

import json
import re
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails

from hopfit.errors import InvalidSpec, quoted
from hopfit.limits import MAX_COEFFICIENTS, MAX_OUTPUTS, MAX_RECEIPTS
from hopfit.spec.fields import (
    Count,
    Duration,
    DurationText,
    Name,
    Names,
    Number,
    Part,
    Positive,
    either,
    listed,
)
from hopfit.spec.terms import TermSpec
from hopfit.tables.zones import check_zone

_Strength = Annotated[Number, Field(ge=0)]


def _check_format(pattern: str) -> str:
    try:
        datetime.strptime(datetime(2001, 2, 3, tzinfo=UTC).strftime(pattern), pattern)
    except ValueError, re.PatternError:
        raise ValueError('must be a strptime format, such as "%d/%m/%Y %H:%M"') from None
    return pattern


class Time(Part):
    """The time input."""

    model_config = ConfigDict(serialize_by_alias=True)

    column: Name
    kind: Literal["number", "datetime"] = "number"
    unit: DurationText = "1s"
    timezone: Annotated[Name, AfterValidator(check_zone)] = "UTC"
    parts: Names | None = Field(None, alias="from")
    format: Annotated[Name, AfterValidator(_check_format)] | None = None
    step: Duration | None = None
    max_gap: Duration | None = None

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if self.kind == "number" and (self.parts or self.format or self.timezone != "UTC"):
            raise ValueError('`from`, `format` and `timezone` need "kind": "datetime"')
        return self


class Output(Part):
    """A measured column."""

    weight: Positive = 1.0
    loss: Literal["integral", "sum"] | None = None


class Prior(Part):
    """Either γ/2 ‖θ − mean‖², or ½ ‖Aθ − b‖²."""

    ridge: Annotated[
        _Strength | list[_Strength] | None, either("a number that is not negative, or a list")
    ] = None
    mean: Annotated[Number | list[Number] | None, either("a number or a list of numbers")] = None
    A: Annotated[list[list[Number]], Field(min_length=1)] | None = None
    b: list[Number] | None = None

    @model_validator(mode="after")
    def _check_form(self) -> Self:
        if self.ridge is not None and self.A is not None:
            raise ValueError("give `ridge` or `A`, not both")
        if self.mean is not None and self.ridge is None:
            raise ValueError("`mean` needs a `ridge` that says how strongly it pulls")
        if self.b is not None and self.A is None:
            raise ValueError("`b` needs `A`")
        return self


class Learner(Part):
    """How the state is evolved."""

    type: Literal["riccati"] = "riccati"
    integrator: Literal["rk4", "rk4-direct"] = "rk4"


def _time_by_column(time: object) -> object:
    return {"column": time} if isinstance(time, str) else time


class Spec(Part):
    """What a model fits, and how."""

    time: Annotated[
        Time | None, BeforeValidator(_time_by_column, json_schema_input_type=Time | str | None)
    ] = None
    basis: Annotated[list[TermSpec], Field(min_length=1, max_length=MAX_COEFFICIENTS)]
    outputs: Annotated[dict[Name, Output], Field(min_length=1, max_length=MAX_OUTPUTS)]
    prior: Prior | None = None
    missing: Annotated[
        list[Annotated[float | str, either("a number or text")]],
        Field(max_length=64),
        BeforeValidator(listed),
    ] = []
    row_weight: Name | None = None
    learner: Learner = Learner()
    receipts: Annotated[Count, Field(le=MAX_RECEIPTS)] = 1000

    model_config = ConfigDict(allow_inf_nan=False)

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        size = sum(term.size() for term in self.basis) * len(self.outputs)
        if size > MAX_COEFFICIENTS:
            raise ValueError(
                f"the basis and outputs make {size:,} coefficients, and the limit is "
                f"{MAX_COEFFICIENTS:,}. Use a smaller basis, or a session for each output"
            )
        return self

    @classmethod
    def parse(cls, source: Self | Mapping[str, Any] | str | bytes) -> Self:
        """From a mapping, which may hold arrays and datetimes, or from JSON text."""
        if isinstance(source, cls):
            return source
        if not isinstance(source, str | bytes):
            source = json.dumps(source, default=_as_json)
        try:
            return cls.model_validate_json(source)
        except ValidationError as error:
            problems = "; ".join(map(_explain, error.errors()[:5]))
            raise InvalidSpec(f"{problems}.") from None

    def to_dict(self) -> dict[str, Any]:
        """With the defaults written out, so that a stored spec never changes its meaning."""
        return self.model_dump(mode="json", exclude_none=True)


def _as_json(value: object) -> object:
    match value:
        case np.datetime64():
            return str(value)
        case np.ndarray() | np.generic():
            return value.tolist()
        case date():
            return value.isoformat()
        case timedelta():
            return f"{value // timedelta(microseconds=1)}us"
        case Mapping():
            return dict(value)
    raise InvalidSpec(f"A spec cannot hold {quoted(value)}. Use numbers, text, lists and dicts.")


def _explain(error: ErrorDetails) -> str:
    path = ".".join(str(part)[:80] for part in error["loc"]) or "spec"
    if error["type"] == "extra_forbidden":
        return f"{path}: unknown key, or one that this release does not support"
    return f"{path}: {error['msg'].removeprefix('Value error, ')}"
