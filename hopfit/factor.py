"""The triangular state, and the second of the two pure steps: folding an increment into it.

The one convention: R is upper triangular, with RᵀR = Σ w [G y]ᵀ[G y]. It holds neither λ nor the
prior, which join when it is solved.
"""

import math

import msgspec
import numpy as np

from hopfit.arrays import Floats
from hopfit.axes import Frame
from hopfit.bases.basis import Basis
from hopfit.errors import InvalidData
from hopfit.lapack import add_rows
from hopfit.moments import Moments

# Joining a triangle costs least per row in batches of about this many.
_BATCH_ROWS = 256
# Weighted rows below this size leave room for λ and for any number of further rows.
_MAX_ENTRY = 1e226


class Factor(msgspec.Struct, frozen=True):
    frame: Frame = Frame()
    # Where the weight lies along each input that has a centre.
    spreads: dict[str, Moments] = {}
    triangle: Floats | None = None
    # Rows that have yet to join the triangle. They can be samples, so they are never stored.
    waiting: tuple[Floats, ...] = ()
    waiting_rows: int = 0

    def blocks(self) -> tuple[Floats, ...]:
        return self.waiting if self.triangle is None else (self.triangle, *self.waiting)

    def with_rows(self, rows: Floats) -> Factor:
        count = self.waiting_rows + len(rows)
        factor = Factor(self.frame, self.spreads, self.triangle, (*self.waiting, rows), count)
        # A lone block that is no taller than a triangle is already as short as it gets.
        is_short = len(factor.waiting) == 1 and count <= rows.shape[1]
        return factor if count < _BATCH_ROWS or is_short else factor.settled()

    def settled(self) -> Factor:
        """The same factor as one triangle."""
        if not self.waiting:
            return self
        rows = self.waiting[0] if len(self.waiting) == 1 else np.concatenate(self.waiting)
        triangle = np.zeros((rows.shape[1],) * 2) if self.triangle is None else self.triangle
        return Factor(self.frame, self.spreads, add_rows(triangle, rows))


def centred_frame(frame: Frame, spreads: dict[str, Moments]) -> Frame:
    """Moves each centre that has fallen well behind the mean."""
    moved = {}
    for name, spread in spreads.items():
        if abs(frame.centres.get(name, math.inf) - spread.mean) > spread.deviation / 4:
            # A round centre keeps x − centre exact for round x.
            grain = 2.0 ** (math.frexp(spread.deviation)[1] - 4) if spread.deviation else 0.0
            centre = spread.mean - (math.remainder(spread.mean, grain) if grain else 0.0)
            # As an integer it subtracts exactly from a datetime.
            moved[name] = int(centre) if centre.is_integer() and abs(centre) < 2**63 else centre
    return Frame(frame.centres | moved, frame.first_time) if moved else frame


def fold(basis: Basis, factor: Factor, increment: Factor) -> Factor:
    """The factor of both sets of samples. Associative, up to rounding."""
    spreads = {
        name: factor.spreads.get(name, Moments()) + spread
        for name, spread in increment.spreads.items()
    }
    frame = centred_frame(factor.frame if factor.blocks() else increment.frame, spreads)
    triangle = factor.triangle
    if frame != factor.frame:
        factor = factor.settled()
        if factor.triangle is not None:
            triangle = _checked(basis.recentred(factor.triangle, factor.frame, frame))
        # Replies must be able to express the fit about the public origin.
        _checked(basis.recentred(np.ones((1, basis.size)), frame.public(), frame))
    factor = Factor(frame, spreads, triangle, factor.waiting, factor.waiting_rows)
    for rows in increment.blocks():
        factor = factor.with_rows(_checked(basis.recentred(rows, increment.frame, frame)))
    return factor


def _checked(rows: Floats) -> Floats:
    if not np.abs(rows).max() < _MAX_ENTRY:
        raise InvalidData(
            "These rows overflow the model: a power of an input, or a value times its weight, is "
            "too large. Look for a wrong value, rescale the input, or set a nearer `origin`."
        )
    return rows
