"""Powers of one input, held about a centre near the data so that large inputs keep their digits."""

import math

import numpy as np

from hopfit.arrays import Floats, Tick
from hopfit.axes import Frame, Points
from hopfit.bases.term import Rulers, Smoothness, Term
from hopfit.spec import terms


class Polynomial(Term):
    def __init__(self, spec: terms.Polynomial, rulers: Rulers) -> None:
        ruler = rulers(spec.of)
        powers = range(spec.degree + 1)
        self.names = ["1", spec.of, *(f"{spec.of}^{k}" for k in powers[2:])][: len(powers)]
        self.inputs = self.centred = [spec.of]
        self.smoothness = Smoothness(degree=spec.degree)
        self.awaits_origin = spec.origin is None and ruler.is_datetime
        self._input, self._unit = spec.of, ruler.unit
        self._origin = 0.0 if spec.origin is None else ruler.position(spec.origin)
        self._binomials = np.array([[math.comb(k, j) for k in powers] for j in powers], float)
        self._exponents = np.triu(-np.subtract.outer(powers, powers))

    def _centre(self, frame: Frame) -> Tick:
        origin = frame.first_time if self.awaits_origin else self._origin
        return frame.centres.get(self._input, origin)

    def fill(self, points: Points, frame: Frame, out: Floats) -> None:
        out[0] = 1.0
        x = points[self._input].since(self._centre(frame)) / self._unit
        for power in range(1, len(out)):
            np.multiply(out[power - 1], x, out=out[power])

    def shift(self, old: Frame, new: Frame) -> Floats | None:
        step = (self._centre(old) - self._centre(new)) / self._unit
        return self._binomials * step**self._exponents if step else None
