"""A state and a chunk give the next state."""

import math
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from hopfit import coverage
from hopfit.arrays import Floats, Mask, Ticks
from hopfit.axes import Frame, Points
from hopfit.errors import InvalidData, Overlap, quoted
from hopfit.factor import Factor
from hopfit.learners.learner import Lesson
from hopfit.moments import Moments
from hopfit.problem import Problem, quietly
from hopfit.reduction.reduce import reduce
from hopfit.reduction.samples import Samples
from hopfit.state import OutputState, State, Tally
from hopfit.tables.reader import Chunk
from hopfit.windows import Window


@dataclass(frozen=True, slots=True)
class OutputChange:
    """What one output took from a chunk."""

    rows: int
    missing: int
    overlapping: int
    increment: Factor | None = None
    duration: float = 0.0


@dataclass(frozen=True, slots=True)
class Change:
    state: State
    rows: int
    skipped: int
    outputs: dict[str, OutputChange]
    ignored_columns: list[str]


def empty_state(problem: Problem) -> State:
    return State({name: OutputState() for name in problem.spec.outputs})


@quietly
def update(problem: Problem, state: State, chunk: Chunk) -> Change:
    times = chunk.inputs[problem.clock.column] if problem.clock else None
    first_time = state.first_time
    if first_time is None and problem.basis.awaits_origin and times is not None and len(times):
        first_time = int(times[0])
    step = _Step(problem, chunk, times, problem.points(chunk.inputs), Frame({}, first_time or 0))
    outputs, changes = dict(state.outputs), {}
    used: Mask | bool = False
    for name in chunk.outputs:
        outputs[name], changes[name], rows = step.apply(name, state.outputs[name])
        used = used | rows
    count = int(np.count_nonzero(used))
    skipped = chunk.sent - count
    state = State(
        outputs, state.version + 1, state.rows + count, state.skipped + skipped, first_time
    )
    return Change(state, count, skipped, changes, chunk.ignored)


@dataclass(frozen=True, slots=True)
class _Step:
    problem: Problem
    chunk: Chunk
    times: Ticks | None
    points: Points
    public: Frame

    def apply(self, name: str, state: OutputState) -> tuple[OutputState, OutputChange, Mask]:
        """Also gives which of the chunk's rows were used."""
        chunk, clock = self.chunk, self.problem.clock
        samples, times = Samples(self.points, chunk.outputs[name], chunk.row_weights), self.times
        used = ~np.isnan(samples.values)
        if not used.all():
            samples, times = samples[used], None if times is None else times[used]
        missing = chunk.sent - len(samples)
        if not len(samples):
            return state, OutputChange(0, missing, 0), used

        durations, overlapping = None, 0
        if clock and times is not None and self.times is not None:
            if self.problem.losses[name] == "integral":
                window = clock.window(times, self.times, chunk.start, chunk.end)
            else:
                window = clock.span(times)
            durations = window.durations
            if (repeated := self._overlap(name, state.coverage, times)) is not None:
                overlapping = int(np.count_nonzero(repeated))
                if chunk.overlap == "skip":
                    used[np.flatnonzero(used)[repeated]] = False
                    samples, times = samples[~repeated], times[~repeated]
                    durations = None if durations is None else durations[~repeated]
            if not len(samples):
                return state, OutputChange(0, missing, overlapping), used
            state = replace(state, coverage=_covered(state, window))

        samples, tally = _weighted(samples, durations)
        increment = reduce(self.problem.basis, samples, self.public)
        lesson = Lesson(samples, increment, durations, times, clock.unit if clock else 1.0)
        state = self.problem.learners[name].learn(state, lesson)
        change = OutputChange(len(samples), missing, overlapping, increment, tally.duration)
        return replace(state, tally=state.tally + tally), change, used

    def _overlap(self, name: str, covered: Ticks, times: Ticks) -> Mask | None:
        """The samples in time that the output already covers."""
        chunk = self.chunk
        inside = coverage.covers(covered, times, ends=False)
        if chunk.overlap == "skip":
            # An end point is in the model already, unless this window claims its other side.
            if (touching := coverage.covers(covered, times, ends=True)) is None:
                return None
            touching &= (times != chunk.start) & (times != chunk.end)
            return touching if inside is None else touching | inside
        if inside is not None and not chunk.overlap and self.problem.losses[name] == "integral":
            assert self.problem.clock
            first = self.problem.show(self.problem.clock.column, times[inside.argmax()])
            raise Overlap(
                f"{np.count_nonzero(inside):,} sample(s) of {quoted(name)}, the first at {first}, "
                "lie in time that it already covers, which would count twice. Use overlap=skip "
                "to leave them out, or overlap=allow to add them anyway."
            )
        return inside


def _covered(state: OutputState, window: Window) -> Ticks:
    interval = window.interval
    if not interval and state.tally.rows > 1:
        # A lone reading has no interval of its own, so the mean so far serves.
        span = state.coverage[-1, 1].item() - state.coverage[0, 0].item()
        interval = span / (state.tally.rows - 1)
    return coverage.extend(state.coverage, window.stretches, interval)


def _weighted(samples: Samples, durations: Floats | None) -> tuple[Samples, Tally]:
    count = len(samples)
    if durations is None:
        return samples, Tally(count, count, 1.0, Moments.of(samples.values, samples.weights))
    weights = durations if samples.weights is None else durations * samples.weights
    if not 0 < (total := float(weights.sum())) < math.inf:
        raise InvalidData("The window has no length. Move `start` and `end` apart.")
    interval = float((weights / total) @ durations)
    tally = Tally(count, float(durations.sum()), interval, Moments.of(samples.values, weights))
    return Samples(samples.points, samples.values, weights), tally
