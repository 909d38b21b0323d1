"""The terms that a basis is listed in."""

import math
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, StrictBool

from hopfit.limits import MAX_POLYNOMIAL_DEGREE, MAX_SPLINE_DEGREE
from hopfit.spec.fields import (
    Count,
    Degree,
    Domain,
    Duration,
    Name,
    Names,
    Number,
    Part,
    Position,
    listed,
)


class Constant(Part):
    """The function 1."""

    type: Literal["constant"]

    def size(self) -> int:
        return 1


class Linear(Part):
    """Each of the named columns."""

    type: Literal["linear"]
    of: Names

    def size(self) -> int:
        return len(self.of)


class Polynomial(Part):
    """(x − origin)^k for k = 0…degree."""

    type: Literal["polynomial"]
    of: Name
    degree: Annotated[Degree, Field(le=MAX_POLYNOMIAL_DEGREE)]
    origin: Position | None = None

    def size(self) -> int:
        return self.degree + 1


def _by_name(periods: object) -> object:
    """Names each period of a list after itself."""
    periods = listed(periods)
    if not isinstance(periods, list):
        return periods
    named = {str(period).removesuffix(".0"): period for period in periods}
    if len(named) < len(periods):
        raise ValueError("lists a period twice")
    return named


class Harmonic(Part):
    """For each period and j = 1…order: j^power cos(2πjx/period), then the sine."""

    type: Literal["harmonic"]
    of: Name
    periods: Annotated[
        dict[Name, Duration],
        Field(min_length=1),
        BeforeValidator(_by_name, json_schema_input_type=list[Duration] | dict[Name, Duration]),
    ]
    order: Count = 1
    power: Annotated[Number, Field(ge=-16, le=16)] = 0.0

    def size(self) -> int:
        return 2 * len(self.periods) * self.order


class Sine(Part):
    """sin(jπ(x − a)/(b − a)) for j = 1…order, on the domain [a, b]."""

    type: Literal["sine"]
    of: Name
    domain: Domain
    order: Count

    def size(self) -> int:
        return self.order


class Chebyshev(Part):
    """Chebyshev polynomials of degree 0…degree on the domain."""

    type: Literal["chebyshev"]
    of: Name
    domain: Domain
    degree: Degree

    def size(self) -> int:
        return self.degree + 1


class BSpline(Part):
    """B-splines on equal intervals of the domain."""

    type: Literal["bspline"]
    of: Name
    domain: Domain
    intervals: Count
    degree: Annotated[Degree, Field(le=MAX_SPLINE_DEGREE)] = 3
    periodic: StrictBool = False

    def size(self) -> int:
        return self.intervals + (0 if self.periodic else self.degree)


class Rbf(Part):
    """exp(−distance²/(2 width²)) about each centre."""

    type: Literal["rbf"]
    of: Names
    centers: Annotated[
        list[Annotated[list[Position], BeforeValidator(listed)]], Field(min_length=1)
    ]
    width: Duration

    def size(self) -> int:
        return len(self.centers)


class Expression(Part):
    """Each formula."""

    type: Literal["expression"]
    terms: Annotated[list[str], Field(min_length=1)]

    def size(self) -> int:
        return len(self.terms)


class Product(Part):
    """All products of one function from each factor; the last factor varies fastest."""

    type: Literal["product"]
    factors: Annotated[list[TermSpec], Field(min_length=1, max_length=16)]

    def size(self) -> int:
        return math.prod(factor.size() for factor in self.factors)


type TermSpec = Annotated[
    Constant
    | Linear
    | Polynomial
    | Harmonic
    | Sine
    | Chebyshev
    | BSpline
    | Rbf
    | Expression
    | Product,
    Field(discriminator="type"),
]

Product.model_rebuild()
