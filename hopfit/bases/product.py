"""All products of one function from each of several terms."""

import itertools
from collections.abc import Sequence
from functools import reduce

import numpy as np

from hopfit.arrays import Floats
from hopfit.axes import Frame, Points
from hopfit.bases.compound import Compound
from hopfit.bases.term import Term


class Product(Compound):
    def __init__(self, factors: Sequence[Term]) -> None:
        super().__init__(factors, combine=sum)
        self.names = [
            "*".join(name for name in names if name != "1") or "1"
            for names in itertools.product(*(factor.names for factor in factors))
        ]

    def fill(self, points: Points, frame: Frame, out: Floats) -> None:
        count = out.shape[1]
        product = np.ones((1, count))
        for factor in self.parts:
            values = np.empty((len(factor.names), count))
            factor.fill(points, frame, values)
            product = (product[:, None] * values).reshape(-1, count)
        out[:] = product

    def shift(self, old: Frame, new: Frame) -> Floats | None:
        shifts = [factor.shift(old, new) for factor in self.parts]
        if all(shift is None for shift in shifts):
            return None
        blocks = [
            np.eye(len(factor.names)) if shift is None else shift
            for factor, shift in zip(self.parts, shifts, strict=True)
        ]
        return np.asarray(reduce(np.kron, blocks))
