"""One function's solution, read as an estimate under independent noise."""

import math
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from hopfit.arrays import EPSILON, Floats
from hopfit.axes import Frame
from hopfit.factor import Factor
from hopfit.learners.learner import Learner
from hopfit.norms import norm, row_norms
from hopfit.results import Coefficients, Harmonic, Prediction
from hopfit.state import OutputState

# With less freedom than this, the residual is rounding error, not a measure of the noise.
_LEAST_FREEDOM = 0.01


class Estimate:
    def __init__(self, learner: Learner, state: OutputState, public: Frame) -> None:
        self._basis = learner.basis
        self.solution = solution = learner.solve(state, public)
        tally = state.tally
        # Weights are durations, so this many evenly weighted samples would tell as much.
        samples = tally.duration / tally.interval if tally.rows else 0.0
        self.freedom = max(samples - solution.fitted, 0.0)
        self.noise = math.nan
        if self.freedom > _LEAST_FREEDOM:
            self.noise = solution.residual / math.sqrt(self.freedom * tally.interval)
        # The covariance is this squared, times P.
        self._scale = self.noise * math.sqrt(learner.weight) * math.sqrt(tally.interval)

    def predict(self, design: Floats, level: float) -> Prediction:
        mean, spread, _ = self.solution.evaluate(design)
        std = self._scale * spread
        reach = -stdtrit(self.freedom, (1 - level) / 2) * np.hypot(std, self.noise)
        return Prediction(mean, std, mean - reach, mean + reach)

    @cached_property
    def public(self) -> tuple[Floats, Floats]:
        """q and a root of P about the public origin, with rows of NaN where undetermined."""
        frame = self.solution.frame
        functionals = self._basis.recentred(np.eye(self._basis.size), frame.public(), frame)
        values, spreads, root = self.solution.evaluate(functionals)
        # Under a prior about a very distant origin, moving there can cancel every digit.
        rounding = EPSILON * np.abs(functionals) @ row_norms(self.solution.root)
        values[rounding > 1e-4 * spreads] = np.nan
        root[np.isnan(values)] = np.nan
        return values, root

    def coefficients(self) -> Coefficients:
        values, root = self.public
        errors = self._scale * np.where(np.isnan(values), np.nan, row_norms(root))
        return Coefficients(list(self._basis.names), values.copy(), errors, self._harmonics())

    def _harmonics(self) -> list[Harmonic]:
        values, root = self.public
        waves = dict(self._basis.waves())
        first = np.array(list(waves), np.intp)
        gains = np.array([wave.gain for wave in waves.values()])
        sizes = np.hypot(values[first], values[first + 1])
        angles = np.arctan2(values[first + 1], values[first])
        # To first order, errors along a pair change its amplitude; across it, its phase.
        cosines, sines = np.cos(angles)[:, None], np.sin(angles)[:, None]
        along = self._scale * row_norms(cosines * root[first] + sines * root[first + 1])
        across = self._scale * row_norms(cosines * root[first + 1] - sines * root[first])
        # Twice, as a tiny negative angle first rounds up to 360.
        phases = np.degrees(angles) % 360 % 360
        table = np.column_stack((gains * sizes, phases, gains * along, np.degrees(across / sizes)))
        return [
            Harmonic(wave.name, wave.period, *row)
            for wave, row in zip(waves.values(), table.tolist(), strict=True)
        ]

    def misfit(self, increment: Factor) -> float:
        """√(Σ w (Gθ − y)²) over an increment's samples, or NaN if any is undetermined."""
        solution = self.solution
        rows = self._basis.recentred(
            np.concatenate(increment.blocks()), increment.frame, solution.frame
        )
        if solution.blindness and solution.blindness.hides_any(rows[:, :-1]):
            return math.nan
        return norm(rows[:, :-1] @ solution.values - rows[:, -1])
