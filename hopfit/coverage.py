"""The time that an output's data covers: sorted, disjoint rows of (first, last) sample times."""

import numpy as np

from hopfit.arrays import Mask, Ticks
from hopfit.axes import distances
from hopfit.limits import MAX_STRETCHES

# A shorter gap, in sampling intervals, has no room for another sample, even with jitter.
_NO_ROOM = 1.5


def covers(coverage: Ticks, times: Ticks, *, ends: bool) -> Mask | None:
    """Which of the sorted times lie inside a stretch, or on its `ends`. None if none does."""
    if not len(coverage) or times[0] > coverage[-1, 1] or times[-1] < coverage[0, 0]:
        return None
    begun = coverage[:, 0].searchsorted(times, "right" if ends else "left")
    ended = coverage[:, 1].searchsorted(times, "left" if ends else "right")
    inside = begun > ended
    return inside if inside.any() else None


def extend(coverage: Ticks, new: Ticks, interval: float) -> Ticks:
    """Adds stretches that were sampled at this interval."""
    both = np.concatenate((coverage, new)) if len(coverage) else new
    order = both[:, 0].argsort(kind="stable")
    starts, ends = both[order, 0], np.maximum.accumulate(both[order, 1])
    gaps = distances(np.minimum(ends[:-1], starts[1:]), starts[1:])
    # One chunk's interval says nothing about the gaps between older stretches.
    is_new = order >= len(coverage)
    room = np.where(is_new[:-1] | is_new[1:], _NO_ROOM * interval, 0.0)
    breaks = np.flatnonzero(gaps > room)
    if len(breaks) >= MAX_STRETCHES:
        widest = gaps[breaks].argpartition(1 - MAX_STRETCHES)[1 - MAX_STRETCHES :]
        breaks = breaks[np.sort(widest)]
    joined = np.empty((len(breaks) + 1, 2), new.dtype)
    joined[0, 0], joined[1:, 0] = starts[0], starts[breaks + 1]
    joined[:-1, 1], joined[-1, 1] = ends[breaks], ends[-1]
    return joined
