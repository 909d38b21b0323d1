"""Functions given as formulas."""

from hopfit.arrays import Floats
from hopfit.axes import Frame, Points
from hopfit.bases.term import Rulers, Term
from hopfit.formulas import Formula
from hopfit.spec import terms


class Expression(Term):
    def __init__(self, spec: terms.Expression, rulers: Rulers) -> None:
        self.names = spec.terms
        self._formulas = [Formula(text) for text in spec.terms]
        self._units = {name: rulers(name).unit for f in self._formulas for name in f.names}
        self.inputs = list(self._units)

    def fill(self, points: Points, frame: Frame, out: Floats) -> None:
        columns = {name: points[name].since(0) / unit for name, unit in self._units.items()}
        for row, formula in zip(out, self._formulas, strict=True):
            row[:] = formula(columns)
