"""The constant, and plain feature columns."""

from hopfit.arrays import Floats
from hopfit.axes import Frame, Points
from hopfit.bases.term import Rulers, Smoothness, Term
from hopfit.spec import terms


class Constant(Term):
    names = ("1",)
    smoothness = Smoothness()

    def fill(self, points: Points, frame: Frame, out: Floats) -> None:
        out[0] = 1.0


class Linear(Term):
    smoothness = Smoothness(degree=1)

    def __init__(self, spec: terms.Linear, rulers: Rulers) -> None:
        self.names = self.inputs = spec.of
        self._units = [rulers(name).unit for name in spec.of]

    def fill(self, points: Points, frame: Frame, out: Floats) -> None:
        for row, name, unit in zip(out, self.inputs, self._units, strict=True):
            values = points[name].since(0)
            row[:] = values if unit == 1 else values / unit
