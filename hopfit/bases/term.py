"""What every term of a basis provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from hopfit.arrays import Floats, Mask
from hopfit.axes import Axis, Frame, Points
from hopfit.rulers import Ruler

type Rulers = Callable[[str], Ruler]


@dataclass(frozen=True, slots=True)
class Smoothness:
    """Between breaks, each function is a polynomial times a band-limited signal."""

    degree: int = 0
    bandwidth: float = 0.0  # radians a tick


class Term(ABC):
    """A family of functions of some inputs."""

    names: Sequence[str]
    inputs: Sequence[str] = ()
    # The inputs that this term measures from the frame's centre.
    centred: Sequence[str] = ()
    # None if unknown, which rules panels out.
    smoothness: Smoothness | None = None
    # Whether the public origin waits for the first chunk.
    awaits_origin = False
    # Whether some points can lie `outside`.
    is_bounded = False

    @abstractmethod
    def fill(self, points: Points, frame: Frame, out: Floats) -> None:
        """Writes the values into `out`, whose shape is (functions, points)."""

    def pieces(self, axis: Axis) -> list[Floats]:
        """Labels for the points of a term's only input that change at each break."""
        return []

    def shift(self, old: Frame, new: Frame) -> Floats | None:
        """The upper triangle T for which Φ(new) = Φ(old) T, or None for the identity."""
        return None

    def outside(self, points: Points) -> dict[str, Mask]:
        """For each input with a bounded domain, the points beyond it."""
        return {}


def clear_rounding(values: Floats, error: Floats | float) -> None:
    """Zeroes the functions that are nothing but rounding error, such as sin(πk).

    Rank is judged after scaling each column, which would pass such noise for a signal.
    """
    error = np.minimum(error, 1e-9)
    if len(suspects := np.flatnonzero(np.abs(values[:, 0]) < error)):
        bound = np.broadcast_to(error, len(values))[suspects]
        values[suspects[np.abs(values[suspects]).max(axis=1) < bound]] = 0.0
