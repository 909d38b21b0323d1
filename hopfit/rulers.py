"""Turning the lengths and positions written in a spec into ticks."""

from dataclasses import dataclass
from fractions import Fraction

from hopfit.arrays import Tick
from hopfit.errors import InvalidData, InvalidSpec, quoted
from hopfit.spec.fields import seconds_in
from hopfit.spec.session import Time
from hopfit.tables.datetimes import read_datetime


@dataclass(frozen=True, slots=True)
class Ruler:
    """The scale of one input. `time` is given only for the time input."""

    name: str
    time: Time | None = None

    @property
    def is_datetime(self) -> bool:
        return self.time is not None and self.time.kind == "datetime"

    @property
    def unit(self) -> float:
        """Ticks in one unit."""
        return self.length(1)

    def length(self, duration: float | str) -> float:
        if self.time is None:
            if isinstance(duration, str):
                raise InvalidSpec(
                    f"{quoted(duration)} is a duration, but {quoted(self.name)} is not the time "
                    "column. Give a number, or name this column in `time`."
                )
            return duration
        unit = seconds_in(self.time.unit)
        # Through the decimal text, so that 0.1 s is a whole number of nanoseconds.
        seconds = (
            seconds_in(duration) if isinstance(duration, str) else Fraction(str(duration)) * unit
        )
        return float(seconds * 10**9 if self.is_datetime else seconds / unit)

    def position(self, value: float | str) -> Tick:
        if self.time is not None and self.is_datetime:
            try:
                return read_datetime(value, self.name, self.time.timezone)
            except InvalidData as error:
                raise InvalidSpec(str(error)) from None
        if isinstance(value, str):
            raise InvalidSpec(
                f"{quoted(value)} is text, but {quoted(self.name)} holds numbers. "
                'Give a number, or set "kind": "datetime" in `time`.'
            )
        return value

    def interval(self, domain: tuple[float | str, float | str]) -> tuple[Tick, float]:
        """A domain's start and width."""
        start, stop = map(self.position, domain)
        if stop <= start:
            raise InvalidSpec("`domain` must be [low, high], with low below high.")
        return start, float(stop - start)
