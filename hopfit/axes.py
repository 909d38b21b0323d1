"""Input values, held so that large times lose no digits.

Values are counted in ticks: nanoseconds for datetimes, and the input's own unit otherwise.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import msgspec
import numpy as np

from hopfit.arrays import Floats, Ints, Mask, Tick, Ticks


def distances(earlier: Ticks, later: Ticks) -> Floats:
    """later − earlier, which must not be negative."""
    gaps = later - earlier
    # Two datetimes can be 584 years apart, which only an unsigned count holds.
    return gaps.view(np.uint64).astype(np.float64) if gaps.dtype == np.int64 else gaps


@dataclass(slots=True)  # Not frozen, which is slower to make, and each column has one.
class Axis:
    """The values `anchor + offsets` of one input."""

    anchor: Tick
    offsets: Floats

    @classmethod
    def of(cls, ticks: Ticks) -> Self:
        if not len(ticks):
            return cls(0, np.empty(0))
        low = ticks.min()
        if ticks.dtype == np.int64:
            return cls(int(low), distances(low, ticks))
        # Subtraction is exact between floats within a factor of two.
        if low > 0 and ticks.max() <= 2 * low:
            return cls(float(low), ticks - low)
        return cls(0.0, ticks)

    def since(self, point: Tick) -> Floats:
        shift = self.anchor - point
        return self.offsets + float(shift) if shift else self.offsets

    def __getitem__(self, rows: slice | Ints | Mask) -> Axis:
        return Axis(self.anchor, self.offsets[rows])


type Points = Mapping[str, Axis]


def select(points: Points, rows: slice | Ints | Mask) -> Points:
    return {name: axis[rows] for name, axis in points.items()}


class Frame(msgspec.Struct, frozen=True):
    """What polynomials are measured from. With no centres, that is their public origin."""

    centres: dict[str, int | float] = {}
    # The first chunk's earliest time: the origin of datetime polynomials that name none.
    first_time: int = 0

    def public(self) -> Frame:
        return Frame(first_time=self.first_time)
