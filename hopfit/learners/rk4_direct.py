"""Literal RK4 on the Riccati equations, as in Chen, Meng, Zou, Darbon and Karniadakis.

    P' = −λ P Gᵀ G P      q' = −λ P Gᵀ (Gq − y)      r' = −λ/2 (Gq − y)²

Two staggered passes at λ/2 step over each pair of even intervals. Whatever weight a sample has
left, because a step there would be stiff, uneven or at an edge, is integrated in sub-steps with
G and y held. The total weights are those of the default integrator.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec.structs import replace

from hopfit.arrays import Floats
from hopfit.axes import Axis, Frame
from hopfit.errors import InvalidSpec, TooStiff
from hopfit.factor import Factor
from hopfit.learners.learner import Learner, Lesson
from hopfit.norms import norm
from hopfit.reduction.plain import block_length
from hopfit.solve import Solution, solve
from hopfit.state import OutputState, Riccati

# Limits on h λ GPGᵀ. RK4 is stable up to 2.8, but accurate only far below that.
_MILD_STEP = 1e-3
_MILD_SUBSTEP = 0.008
# P loses about as many digits as it shrinks by; past this, fewer than six are left.
_MAX_SHRINK = 1e10
# Rows × (n² + the fixed cost of a row) that take about 20 seconds.
_MAX_WORK = 1.1e9
_ROW_WORK = 10_000
_REMEDY = 'Use the default integrator, "rk4", which has no such limit.'

type _Flow = tuple[Any, Any, float]


def _rk4_step(flow: _Flow, slope: Callable[[Any, Any, int], _Flow], h: float) -> _Flow:
    """`slope(P, q, k)` is taken at the step's start, middle or end for k = 0, 1, 2."""
    p, q, cost = flow
    p1, q1, c1 = slope(p, q, 0)
    p2, q2, c2 = slope(p + h / 2 * p1, q + h / 2 * q1, 1)
    p3, q3, c3 = slope(p + h / 2 * p2, q + h / 2 * q2, 1)
    p4, q4, c4 = slope(p + h * p3, q + h * q3, 2)
    return (
        p + h / 6 * (p1 + 2 * (p2 + p3) + p4),
        q + h / 6 * (q1 + 2 * (q2 + q3) + q4),
        cost + h / 6 * (c1 + 2 * (c2 + c3) + c4),
    )


def _step_across(flow: _Flow, rows: Floats, h: float) -> _Flow:
    """One step over three rows [G y]."""

    def slope(p: Floats, q: Floats, k: int) -> _Flow:
        gain, error = p @ rows[k, :-1], rows[k, :-1] @ q - rows[k, -1]
        return gain[:, None] * -gain, -error * gain, error * error / 2

    return _rk4_step(flow, slope, h)


def _hold(flow: _Flow, row: Floats, duration: float) -> _Flow:
    """Sub-steps with one row held.

    Every stage then moves P and q along the same vector PGᵀ, so RK4 on the two distances moved
    takes the very same steps at a fraction of the cost.
    """
    p, q, cost = flow
    g = row[:-1]
    gain = p @ g
    spread, error = float(g @ gain), float(g @ q - row[-1])
    if not duration * (np.abs(g) @ np.sqrt(p.diagonal())) ** 2 < _MAX_SHRINK:
        raise TooStiff(
            "The prior is so much weaker than this data that rk4-direct would lose P to "
            f"rounding. Strengthen the prior, or rescale the inputs. {_REMEDY}"
        )

    def slope(a: float, b: float, _: int) -> _Flow:
        """For P = P₀ − a · gain gainᵀ and q = q₀ − b · gain."""
        left, now = 1 - a * spread, error - b * spread
        return left * left, left * now, now * now / 2

    scalars: _Flow = (0.0, 0.0, cost)
    while duration > 0:
        rate = spread * (1 - scalars[0] * spread)
        h = duration if rate * duration <= _MILD_SUBSTEP else _MILD_SUBSTEP / rate
        scalars, duration = _rk4_step(scalars, slope, h), duration - h
    shrink, move, cost = scalars
    return p - shrink * (gain[:, None] * gain), q - move * gain, cost


@dataclass(frozen=True)
class Rk4Direct(Learner):
    def __post_init__(self) -> None:
        if self.prior.rank < self.basis.size:
            raise InvalidSpec(
                "rk4-direct starts from P(0), so it needs a `prior` on every coefficient, "
                'such as {"ridge": 1}.'
            )

    def admit(self, rows: int) -> None:
        most = int(_MAX_WORK / (self.basis.size**2 + _ROW_WORK))
        if rows > most:
            raise TooStiff(
                f"rk4-direct would take too long over {rows:,} values. With this basis, send at "
                f"most {most:,} in a chunk. {_REMEDY}"
            )

    def _start(self, state: OutputState) -> Riccati:
        if state.riccati is not None:
            return state.riccati
        start = solve(self.basis, Factor(), self.weight, self.prior, 0)
        return Riccati(start.root @ start.root.T, start.values, start.cost)

    def learn(self, state: OutputState, lesson: Lesson) -> OutputState:
        start = self._start(state)
        flow: _Flow = (start.P, start.q, start.cost)
        samples, public = lesson.samples, lesson.increment.frame.public()
        durations = np.ones(len(samples)) if lesson.durations is None else lesson.durations
        scale = np.sqrt(
            self.weight * (1 if samples.weights is None else samples.weights / durations)
        )
        scale = np.broadcast_to(scale, len(samples))[:, None]
        left, times = durations.copy(), np.empty(0)
        if lesson.durations is not None and lesson.times is not None:
            times = Axis.of(lesson.times).offsets / lesson.ticks_in_unit
        length = block_length(self.basis.size)
        for first in range(0, len(samples), length):
            # Two rows more, so that steps can cross into the next block.
            block = slice(first, first + length + 2)
            rows = np.ascontiguousarray(samples[block].rows(self.basis, public) * scale[block])
            flow = _advance(flow, rows, times[block], left[block], min(length, len(rows)))
        riccati = Riccati(flow[0], flow[1], float(flow[2]))
        _root(riccati)
        return replace(state, riccati=riccati)

    def solve(self, state: OutputState, public: Frame) -> Solution:
        riccati, pull = self._start(state), self.prior.rows()
        root = _root(riccati)
        size = self.basis.size
        misfit = 2 * riccati.cost - np.square(norm(pull[:, :-1] @ riccati.q - pull[:, -1]))
        residual = math.sqrt(max(misfit, 0.0) / self.weight)
        fitted = size - float(np.square(pull[:, :-1] @ root).sum())
        return Solution(public, riccati.q, root, size, max(fitted, 0.0), residual, riccati.cost)


def _advance(flow: _Flow, rows: Floats, times: Floats, left: Floats, count: int) -> _Flow:
    """Spends all that is `left` of the first `count` rows' durations."""
    for i in range(count):
        if i + 2 < len(times):
            three = slice(i, i + 3)
            early, late = times[i + 1] - times[i], times[i + 2] - times[i + 1]
            # Half of λ over both intervals is all of it over one.
            h = (early + late) / 2
            spent = h / 6 * np.array([1, 4, 1])
            g = rows[three, :-1]
            if (
                abs(late - early) < 1e-6 * h
                and (spent <= left[three] + 1e-6 * h).all()
                and h * ((g @ flow[0]) * g).sum() < _MILD_STEP
            ):
                flow = _step_across(flow, rows[three], h)
                left[three] -= spent
        if left[i] > 0:
            flow = _hold(flow, rows[i], float(left[i]))
    return flow


def _root(riccati: Riccati) -> Floats:
    """The Cholesky factor of P, which must still have digits to spare."""
    try:
        root = np.linalg.cholesky(riccati.P)
        is_sound = bool((riccati.P.diagonal() < _MAX_SHRINK * root.diagonal() ** 2).all())
    except np.linalg.LinAlgError:
        is_sound = False
    if not is_sound or not np.isfinite([*riccati.q, riccati.cost]).all():
        raise TooStiff(f"This data makes P too ill-conditioned for rk4-direct. {_REMEDY}")
    return np.asarray(root, np.float64)
