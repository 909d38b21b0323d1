"""What every learner provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from hopfit.arrays import Floats, Ticks
from hopfit.axes import Frame
from hopfit.bases.basis import Basis
from hopfit.factor import Factor
from hopfit.prior import Prior
from hopfit.reduction.samples import Samples
from hopfit.solve import Solution
from hopfit.state import OutputState


@dataclass(frozen=True, slots=True)
class Lesson:
    """One output's part of a chunk."""

    samples: Samples
    increment: Factor
    # Under `integral`, the duration that each sample stands for, in the time unit.
    durations: Floats | None
    times: Ticks | None
    ticks_in_unit: float


@dataclass(frozen=True)
class Learner(ABC):
    """Fits one function to one output, whose loss has this weight."""

    basis: Basis
    prior: Prior
    weight: float

    def admit(self, rows: int) -> None:  # noqa: B027 (most learners take any number)
        """Refuses a chunk that would take too long."""

    @abstractmethod
    def learn(self, state: OutputState, lesson: Lesson) -> OutputState: ...

    @abstractmethod
    def solve(self, state: OutputState, public: Frame) -> Solution: ...
