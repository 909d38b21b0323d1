"""B-splines on equal intervals."""

import numpy as np
lazy from scipy.interpolate import BSpline as ScipySpline

from hopfit.arrays import EPSILON, Floats, Mask
from hopfit.axes import Axis, Frame, Points
from hopfit.bases.term import Rulers, Smoothness, Term
from hopfit.spec import terms


class BSpline(Term):
    """Clamped at the domain's ends, so the outer coefficients are the end values, or periodic."""

    def __init__(self, spec: terms.BSpline, rulers: Rulers) -> None:
        self._start, self._width = rulers(spec.of).interval(spec.domain)
        self._spec = spec
        knots = np.arange(-spec.degree, spec.intervals + spec.degree + 1.0)
        self._knots = knots if spec.periodic else knots.clip(0, spec.intervals)
        self.names = [f"B{k}({spec.of})" for k in range(spec.size())]
        self.inputs = [spec.of]
        self.is_bounded = not spec.periodic
        self.smoothness = Smoothness(degree=spec.degree)

    def _position(self, axis: Axis) -> Floats:
        """In intervals from the domain's start."""
        x = axis.since(self._start) * self._spec.intervals / self._width
        # A point that rounding moved off a knot would touch one more spline, by 1e-48.
        knot = np.rint(x)
        return np.where(np.abs(x - knot) < 16 * EPSILON * self._spec.intervals, knot, x)

    def fill(self, points: Points, frame: Frame, out: Floats) -> None:
        spec = self._spec
        x = self._position(points[spec.of])
        x = np.nan_to_num(x % spec.intervals if spec.periodic else x.clip(0, spec.intervals))
        sparse = ScipySpline.design_matrix(x, self._knots, spec.degree)
        functions = sparse.indices.reshape(len(x), -1) % len(out)
        values = sparse.data.reshape(len(x), -1)
        out[:] = 0.0
        columns = np.arange(len(x))
        # One band at a time, as a periodic spline on few intervals overlaps itself.
        for band in range(spec.degree + 1):
            out[functions[:, band], columns] += values[:, band]

    def pieces(self, axis: Axis) -> list[Floats]:
        return [np.floor(self._position(axis))]

    def outside(self, points: Points) -> dict[str, Mask]:
        if self._spec.periodic:
            return {}
        x = self._position(points[self._spec.of])
        return {self._spec.of: (x < 0) | (x > self._spec.intervals)}
