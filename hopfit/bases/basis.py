"""A whole basis: the terms of a spec, side by side."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from hopfit.arrays import Floats
from hopfit.axes import Frame, Points
from hopfit.bases.bspline import BSpline
from hopfit.bases.chebyshev import Chebyshev
from hopfit.bases.compound import Compound
from hopfit.bases.expression import Expression
from hopfit.bases.harmonic import Harmonic, Sine, Wave
from hopfit.bases.linear import Constant, Linear
from hopfit.bases.polynomial import Polynomial
from hopfit.bases.product import Product
from hopfit.bases.rbf import Rbf
from hopfit.bases.term import Rulers, Term
from hopfit.errors import InvalidSpec
from hopfit.spec import terms

_TERMS = frozendict(
    linear=Linear,
    polynomial=Polynomial,
    harmonic=Harmonic,
    sine=Sine,
    chebyshev=Chebyshev,
    bspline=BSpline,
    rbf=Rbf,
    expression=Expression,
)


def _build(spec: terms.TermSpec, rulers: Rulers) -> Term:
    match spec:
        case terms.Constant():
            return Constant()
        case terms.Product():
            return Product([_build(factor, rulers) for factor in spec.factors])
    term: Term = _TERMS[spec.type](spec, rulers)
    return term


class Basis(Compound):
    def __init__(self, specs: Sequence[terms.TermSpec], rulers: Rulers) -> None:
        parts = []
        for index, spec in enumerate(specs):
            try:
                parts.append(_build(spec, rulers))
            except InvalidSpec as error:
                raise InvalidSpec(f"basis.{index}: {error}") from None
        super().__init__(parts, combine=max)
        self.names = [*part.names for part in parts]
        self.size = len(self.names)
        self.bounds = [0, *itertools.accumulate(len(part.names) for part in parts)]
        self._columns = list(itertools.starmap(slice, itertools.pairwise(self.bounds)))

    def fill(self, points: Points, frame: Frame, out: Floats) -> None:
        for part, columns in zip(self.parts, self._columns, strict=True):
            part.fill(points, frame, out[columns])

    def design(self, points: Points, count: int, frame: Frame, spare: int = 0) -> Floats:
        """One row a point, stored by column as LAPACK wants it, with `spare` unset columns last."""
        out = np.empty((self.size + spare, count))
        self.fill(points, frame, out)
        return out.T

    def recentred(self, rows: Floats, old: Frame, new: Frame) -> Floats:
        """Rows that act on coefficients in one frame, made to act on those in another.

        Triangles stay triangles, and columns past the basis's own stay as they are.
        """
        if old == new:
            return rows
        moved = np.array(rows, order="F")
        for part, columns in zip(self.parts, self._columns, strict=True):
            if (shift := part.shift(old, new)) is not None:
                moved[:, columns] = rows[:, columns] @ shift
        return moved

    def waves(self) -> Iterator[tuple[int, Wave]]:
        """Each cosine and sine pair, with the index of its cosine."""
        for part, start in zip(self.parts, self.bounds, strict=False):
            if isinstance(part, Harmonic):
                yield from zip(itertools.count(start, 2), part.waves, strict=False)
