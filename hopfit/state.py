"""All that a model remembers. Every part is immutable, so a refused chunk changes nothing.

These field names are checkpoint format 1. See `hopfit.codec` before changing one.
"""

import msgspec
import numpy as np

from hopfit.arrays import Floats, Ticks
from hopfit.factor import Factor
from hopfit.moments import Moments


class Tally(msgspec.Struct, frozen=True):
    """Sums over an output's samples, each of duration h (1 under `sum`) and precision p."""

    rows: int = 0
    duration: float = 0.0  # Σh
    # The mean of h under the weights hp. Dividing a weight by it gives a precision.
    interval: float = 0.0
    values: Moments = Moments()

    def __add__(self, other: Tally) -> Tally:
        values = self.values + other.values
        share = other.values.weight / values.weight
        interval = self.interval + (other.interval - self.interval) * share
        return Tally(self.rows + other.rows, self.duration + other.duration, interval, values)


class Riccati(msgspec.Struct, frozen=True):
    """The paper's own state, which `rk4-direct` evolves. Its r is ½bᵀb − cost."""

    P: Floats
    q: Floats
    cost: float


class OutputState(msgspec.Struct, frozen=True):
    tally: Tally = Tally()
    coverage: Ticks = msgspec.field(default_factory=lambda: np.empty((0, 2)))
    # Each integrator uses one of these two.
    factor: Factor = Factor()
    riccati: Riccati | None = None


class State(msgspec.Struct, frozen=True):
    outputs: dict[str, OutputState]
    version: int = 0
    rows: int = 0
    skipped: int = 0
    # The first chunk's earliest datetime.
    first_time: int | None = None

    def settled(self) -> State:
        """With no rows left waiting: ready to solve, and safe to store."""
        if not any(output.factor.waiting for output in self.outputs.values()):
            return self
        outputs = {
            name: msgspec.structs.replace(output, factor=output.factor.settled())
            for name, output in self.outputs.items()
        }
        return msgspec.structs.replace(self, outputs=outputs)
