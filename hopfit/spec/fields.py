"""The kinds of value that a spec holds, and the base of its parts."""

import re
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetPydanticSchema,
    StringConstraints,
)
from pydantic_core import core_schema

from hopfit.errors import quoted
from hopfit.limits import MAX_MAGNITUDE

_SECONDS: frozendict[str, Fraction | int] = frozendict(
    ns=Fraction(1, 10**9),
    us=Fraction(1, 10**6),
    ms=Fraction(1, 10**3),
    s=1,
    m=60,
    min=60,
    h=3600,
    d=86_400,
    w=604_800,
    y=31_557_600,  # the Julian year of 365.25 days
)
_DURATION = re.compile(r"\s*((?:\d{1,20}\.?\d{0,30}|\.\d{1,30})(?:e[+-]?\d)?)\s*([a-z]+)\s*")


@lru_cache(maxsize=1024)
def seconds_in(duration: str) -> Fraction:
    match = _DURATION.fullmatch(duration)
    if not match or match[2] not in _SECONDS or not Fraction(match[1]):
        raise ValueError(
            f"{quoted(duration)} is not a duration. Write a positive number and one of "
            f'{", ".join(_SECONDS)}, such as "12.5h"'
        )
    return Fraction(match[1]) * _SECONDS[match[2]]


def _check_duration(duration: float | str) -> float | str:
    if isinstance(duration, str):
        seconds_in(duration)
    elif not duration > 1 / MAX_MAGNITUDE:
        raise ValueError("must be positive")
    return duration


def _check_size(number: float) -> float:
    if not abs(number) < MAX_MAGNITUDE:
        raise ValueError("must be a number below 1e150 in size")
    return number


def either(expected: str) -> GetPydanticSchema:
    """Makes a union fail with one message, in place of one for each of its members."""

    def build(source: Any, handler: Callable[[Any], Any]) -> core_schema.CoreSchema:
        return core_schema.custom_error_schema(
            handler(source), "unexpected", custom_error_message=f"must be {expected}"
        )

    return GetPydanticSchema(build)


def listed(value: object) -> object:
    """Lets one value stand for a list of one."""
    return [value] if isinstance(value, str | int | float) else value


Name = Annotated[str, StringConstraints(min_length=1, max_length=256)]
Names = Annotated[list[Name], Field(min_length=1), BeforeValidator(listed)]
Number = Annotated[float, Field(strict=True), AfterValidator(_check_size)]
Positive = Annotated[Number, Field(gt=0)]
Count = Annotated[int, Field(strict=True, ge=1)]
Degree = Annotated[int, Field(strict=True, ge=0)]
Position = Annotated[Number | Name, either("a number below 1e150 in size, or text")]
Duration = Annotated[Position, AfterValidator(_check_duration)]
DurationText = Annotated[str, AfterValidator(_check_duration)]
Domain = tuple[Position, Position]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)
