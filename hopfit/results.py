"""What a model answers with. The fields are those of the HTTP replies, with NaN for null."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from hopfit.arrays import Floats, Ticks

DEFAULT_LEVEL = 0.95


class ByName[T](dict[str, T]):
    """A result for each function or output, and notes on any values that are undetermined."""

    def __init__(self, results: Mapping[str, T], version: int, notes: Iterable[str]) -> None:
        super().__init__(results)
        self.version = version
        self.notes = list(dict.fromkeys(notes))


@dataclass(frozen=True, slots=True)
class Harmonic:
    """amplitude · cos(2πx/period − phase), with the phase in degrees from 0 to 360."""

    name: str
    period: float
    amplitude: float
    phase: float
    amplitude_std_error: float
    phase_std_error: float


@dataclass(frozen=True, slots=True)
class Coefficients:
    names: list[str]
    values: Floats
    std_errors: Floats
    harmonics: list[Harmonic]


@dataclass(frozen=True, slots=True)
class Prediction:
    """`std` is the fitted value's standard error. `lower` and `upper` bound a new reading."""

    mean: Floats
    std: Floats
    lower: Floats
    upper: Floats


class Predictions(ByName[Prediction]):
    inputs: dict[str, Ticks]


@dataclass(frozen=True, slots=True)
class Statistics:
    rows: int
    # Rows of (first, last) sample times.
    covered: Ticks
    # The rows' total duration in the time unit under `integral`, and their number under `sum`.
    weight: float
    rank: int
    degrees_of_freedom: float
    residual_std: float
    rmse: float
    r_squared: float


@dataclass(frozen=True, slots=True)
class RiccatiState:
    """S(x) = ½xᵀPx + qᵀx + r."""

    version: int
    names: list[str]
    P: Floats
    q: Floats
    r: float
    notes: list[str]
