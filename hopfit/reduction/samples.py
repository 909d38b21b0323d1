"""One output's usable samples from one chunk."""

from dataclasses import dataclass

import numpy as np

from hopfit.arrays import Floats, Ints, Mask
from hopfit.axes import Frame, Points, select
from hopfit.bases.basis import Basis
from hopfit.errors import InvalidData, quoted
from hopfit.limits import MAX_MAGNITUDE


@dataclass(frozen=True, slots=True)
class Samples:
    points: Points
    values: Floats
    weights: Floats | None  # None when each counts once

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: slice | Ints | Mask) -> Samples:
        weights = None if self.weights is None else self.weights[rows]
        return Samples(select(self.points, rows), self.values[rows], weights)

    def rows(self, basis: Basis, frame: Frame) -> Floats:
        """[G y], one row a sample, before weighting."""
        rows = basis.design(self.points, len(self), frame, spare=1)
        rows[:, -1] = self.values
        flat = rows.ravel("K")
        if not flat @ flat < MAX_MAGNITUDE**2 and (bad := ~(np.abs(rows) < MAX_MAGNITUDE)).any():
            row, function = np.argwhere(bad)[0].tolist()
            place = ", ".join(
                f"{name} = {self.points[name].since(0)[row]:g}" for name in basis.inputs[:8]
            )
            raise InvalidData(
                f"The basis function {quoted(basis.names[function])} is not a number below 1e150 "
                f"in size where {place}. Remove that row, or rescale the input."
            )
        return rows
