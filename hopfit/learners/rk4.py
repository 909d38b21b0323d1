"""The default integrator: RK4 on (P⁻¹, P⁻¹q), where the Riccati flow is a plain integral.

The steps are the weights of `hopfit.weights`, and their sum is kept as a triangular factor.
"""

from msgspec.structs import replace

from hopfit.axes import Frame
from hopfit.factor import Factor, fold
from hopfit.learners.learner import Learner, Lesson
from hopfit.solve import Solution, solve
from hopfit.state import OutputState


class Rk4(Learner):
    def learn(self, state: OutputState, lesson: Lesson) -> OutputState:
        return replace(state, factor=fold(self.basis, state.factor, lesson.increment))

    def solve(self, state: OutputState, public: Frame) -> Solution:
        factor = state.factor.settled() if state.tally.rows else Factor(public)
        return solve(self.basis, factor, self.weight, self.prior, state.tally.rows)
