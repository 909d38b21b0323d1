"""Waves: harmonics of given periods, and the sine series of a domain."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from hopfit.arrays import EPSILON, Floats, Tick
from hopfit.axes import Axis, Frame, Points
from hopfit.bases.term import Rulers, Smoothness, Term, clear_rounding
from hopfit.spec import terms


def _phasors(
    axis: Axis, zero: Tick, periods: Floats, order: int
) -> tuple[NDArray[np.complex128], Floats]:
    """exp(2πij(x − zero)/period), shaped (periods, order, points), and its rounding error."""
    start = axis.anchor - zero
    if start == float(start):
        head = np.fmod(float(start), periods)
    else:  # A datetime with more digits than a float holds.
        head = np.array([float(Fraction(start) % Fraction(period)) for period in periods])
    column = periods[:, None]
    # Whole periods come off before dividing, in two parts so that the products are exact.
    coarse = (column.view(np.int64) & -(2**27)).view(np.float64)
    turns = np.rint(axis.offsets / column)
    angle = axis.offsets - turns * coarse
    angle -= turns * (column - coarse)
    angle += head[:, None]
    angle *= math.tau / column
    waves = np.empty((len(periods), order, angle.shape[1]), np.complex128)
    waves[:, 0].real, waves[:, 0].imag = np.cos(angle), np.sin(angle)
    known = 1
    while known < order:
        more = min(known, order - known)
        np.multiply(waves[:, :more], waves[:, known - 1, None], out=waves[:, known : known + more])
        known += more
    reach = np.abs(axis.offsets).max() + (0 if isinstance(start, int) else abs(axis.anchor))
    return waves, 4 * math.tau * EPSILON * np.outer(1 + reach / periods, np.arange(1, order + 1))


@dataclass(frozen=True, slots=True)
class Wave:
    """A cosine and sine pair of a harmonic term."""

    name: str
    period: float  # in the input's unit
    gain: float


class Harmonic(Term):
    def __init__(self, spec: terms.Harmonic, rulers: Rulers) -> None:
        ruler = rulers(spec.of)
        self._order = spec.order
        self._periods = np.array([ruler.length(period) for period in spec.periods.values()])
        self.waves = [
            Wave(name if j == 1 else f"{name}/{j}", float(period) / ruler.unit / j, j**spec.power)
            for name, period in zip(spec.periods, self._periods, strict=True)
            for j in range(1, spec.order + 1)
        ]
        self.names = [f"{f}({spec.of}, {wave.name})" for wave in self.waves for f in ("cos", "sin")]
        self.inputs = [spec.of]
        self.smoothness = Smoothness(bandwidth=math.tau * spec.order / self._periods.min())
        self._gains = np.repeat([w.gain for w in self.waves], 2)[:, None] if spec.power else None

    def fill(self, points: Points, frame: Frame, out: Floats) -> None:
        waves, error = _phasors(points[self.inputs[0]], 0, self._periods, self._order)
        waves = waves.reshape(len(self.waves), -1)
        out[0::2], out[1::2] = waves.real, waves.imag
        clear_rounding(out, error.repeat(2))
        if self._gains is not None:
            out *= self._gains


class Sine(Term):
    def __init__(self, spec: terms.Sine, rulers: Rulers) -> None:
        self._start, width = rulers(spec.of).interval(spec.domain)
        self._period = np.array([2 * width])
        self.names = [f"sin{j}({spec.of})" for j in range(1, spec.order + 1)]
        self.inputs = [spec.of]
        self.smoothness = Smoothness(bandwidth=math.pi * spec.order / width)

    def fill(self, points: Points, frame: Frame, out: Floats) -> None:
        waves, error = _phasors(points[self.inputs[0]], self._start, self._period, len(out))
        out[:] = waves[0].imag
        clear_rounding(out, error[0])
