"""Chebyshev polynomials."""

import numpy as np

from hopfit.arrays import EPSILON, Floats
from hopfit.axes import Axis, Frame, Points
from hopfit.bases.term import Rulers, Smoothness, Term, clear_rounding
from hopfit.spec import terms

# Between neighbouring zeros of T_n, a polynomial of this degree matches it to rounding.
_LOCAL_DEGREE = 22


def fill_chebyshev(x: Floats, out: Floats) -> None:
    """Writes T_k(x) into row k."""
    out[0] = 1.0
    out[1:2] = x
    twice = 2 * x
    for before, last, row in zip(out, out[1:], out[2:], strict=False):
        np.multiply(twice, last, out=row)
        row -= before


class Chebyshev(Term):
    def __init__(self, spec: terms.Chebyshev, rulers: Rulers) -> None:
        self._start, self._width = rulers(spec.of).interval(spec.domain)
        self._degree = spec.degree
        self.names = [f"T{k}({spec.of})" for k in range(spec.degree + 1)]
        self.inputs = [spec.of]
        self.smoothness = Smoothness(degree=min(spec.degree, _LOCAL_DEGREE))

    def _scaled(self, axis: Axis) -> Floats:
        return 2 * axis.since(self._start) / self._width - 1

    def fill(self, points: Points, frame: Frame, out: Floats) -> None:
        fill_chebyshev(self._scaled(points[self.inputs[0]]), out)
        clear_rounding(out, 4 * EPSILON * len(out) ** 2)

    def pieces(self, axis: Axis) -> list[Floats]:
        if self._degree <= _LOCAL_DEGREE:
            return []
        return [np.floor(np.arccos(self._scaled(axis).clip(-1, 1)) * (self._degree / (2 * np.pi)))]
