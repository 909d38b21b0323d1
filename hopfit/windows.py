"""Placing a chunk in time: each output's stretches, and the duration of each sample."""

import math
from dataclasses import dataclass

import numpy as np

from hopfit.arrays import Floats, Tick, Ticks
from hopfit.axes import distances
from hopfit.errors import InvalidData, InvalidInput, InvalidSpec
from hopfit.rulers import Ruler
from hopfit.spec.session import Time
from hopfit.weights import Edges, is_outage, quadrature, stretches

_STEPS_IN_MAX_GAP = 4
# Samples this much faster or slower than `step` are at a rate of their own, not just jittered.
_OTHER_RATE = 1.5


@dataclass(frozen=True, slots=True)
class Window:
    stretches: Ticks
    interval: float  # in ticks; 0 if unknown
    durations: Floats | None = None  # in the time unit, under `integral`


class Clock:
    """The spec's `time`, in ticks."""

    def __init__(self, time: Time) -> None:
        self.column = time.column
        self.ruler = Ruler(time.column, time)
        self.unit = self.ruler.unit
        self._step = None if time.step is None else self.ruler.length(time.step)
        self._max_gap = None if time.max_gap is None else self.ruler.length(time.max_gap)
        if self._step and self._max_gap and self._max_gap < self._step:
            raise InvalidSpec("time.max_gap is below time.step, so every interval is an outage.")

    def _outage(self, step: float) -> float:
        return self._max_gap or _STEPS_IN_MAX_GAP * step

    def _step_of(self, gaps: Floats) -> float:
        if self._step:
            return self._step
        # With vector instructions, sorting beats np.median's partition.
        gaps = np.sort(gaps)
        gaps = gaps[gaps.searchsorted(0.0, "right") :]
        return float(gaps[len(gaps) // 2] + gaps[(len(gaps) - 1) // 2]) / 2 if len(gaps) else 0.0

    def check(self, times: Ticks, start: Tick | None, end: Tick | None, integral: bool) -> None:
        """Refuses a chunk whose sorted times make no window."""
        if not len(times):
            return
        if integral and not self._step and times[0] == times[-1]:
            raise InvalidData(
                'One reading alone has no interval, which "loss": "integral" needs. '
                "Send two or more times, or give `time.step` in the spec."
            )
        if start is None and end is None:
            return
        max_gap = math.inf
        if integral:
            max_gap = self._outage(self._step_of(distances(times[:-1], times[1:])))
        for name, reach in zip(("start", "end"), _reaches(times, start, end), strict=True):
            if reach is None:
                continue
            if reach < 0:
                raise InvalidInput(f"Some rows lie beyond the window's `{name}`. Move it outward.")
            if is_outage(reach, max_gap):
                raise InvalidInput(
                    f"The window's `{name}` is {reach / self.unit:g} from the nearest sample, "
                    f"and `max_gap` is {max_gap / self.unit:g}. Move it inward, or leave it out."
                )

    def span(self, times: Ticks) -> Window:
        """The window of rows that each count once."""
        if not self._step and not self._max_gap:
            length = float(times[-1].item() - times[0].item())
            return Window(times[[0, -1]][None], length / max(len(times) - 1, 1))
        gaps = distances(times[:-1], times[1:])
        step = self._step_of(gaps)
        return Window(times[np.column_stack(stretches(gaps, self._outage(step)))], step)

    def window(self, times: Ticks, chunk: Ticks, start: Tick | None, end: Tick | None) -> Window:
        """The window of a signal sampled at `times`, which are some or all of the chunk's."""
        gaps = distances(times[:-1], times[1:])
        # Rows at the same time each get that time's weight.
        rank = None
        if not gaps.all():
            is_new = np.concatenate(([True], gaps > 0))
            times, gaps, rank = times[is_new], gaps[gaps > 0], is_new.cumsum() - 1
        step = self._step_of(gaps) or self._step_of(distances(chunk[:-1], chunk[1:]))
        max_gap = self._outage(step)
        first, last = stretches(gaps, max_gap)
        interval = min(_interval(gaps, step, max_gap), max_gap)
        # An output whose cells are missing beside an edge has an outage there.
        before, after = (
            None if reach is None or is_outage(reach, max_gap) else reach
            for reach in _reaches(times, start, end)
        )
        durations = quadrature(gaps, first, last, Edges(interval / 2, before, after)) / self.unit
        return Window(
            times[np.column_stack((first, last))],
            interval,
            durations if rank is None else durations[rank],
        )


def _reaches(times: Ticks, start: Tick | None, end: Tick | None) -> tuple[float | None, ...]:
    """How far each edge lies outside the samples, with rounding error taken for none."""
    first, last = times[0].item(), times[-1].item()
    slack = 0 if isinstance(first, int) else 4 * np.spacing(max(abs(first), abs(last)))
    reaches = (None if start is None else first - start, None if end is None else end - last)
    return tuple(0.0 if reach is not None and abs(reach) <= slack else reach for reach in reaches)


def _interval(gaps: Floats, step: float, max_gap: float) -> float:
    """The step, unless the samples plainly come at another rate."""
    some = np.sort(gaps[:: len(gaps) // 256 * 2 + 1])
    usual = some[: some.searchsorted(max_gap, "right")]
    if len(usual) < 3:
        return step
    median = float(usual[len(usual) // 2])
    return step if 1 / _OTHER_RATE < median / step < _OTHER_RATE else median
