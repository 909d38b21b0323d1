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
    if len(new) == 1 and len(coverage):
        # The usual case, at a fraction of the cost: the stream goes on where it left off.
        if 0 <= new[0, 0].item() - coverage[-1, 1].item() <= _NO_ROOM * interval:
            coverage = coverage.copy()
            coverage[-1, 1] = new[0, 1]
            return coverage
    # Stretches that end well before the new ones start stay as they are.
    kept = max(int(coverage[:, 1].searchsorted(new[0, 0])) - 1, 0)
    both = np.concatenate((coverage[kept:], new)) if len(coverage) else new
    order = both[:, 0].argsort(kind="stable")
    starts, ends = both[order, 0], np.maximum.accumulate(both[order, 1])
    # One chunk's interval says nothing about the gaps between older stretches.
    is_new = order >= len(coverage) - kept
    room = np.where(is_new[:-1] | is_new[1:], _NO_ROOM * interval, 0.0)
    joined = _join(starts, ends, distances(np.minimum(ends[:-1], starts[1:]), starts[1:]) > room)
    if kept:
        joined = np.concatenate((coverage[:kept], joined))
    if len(joined) <= MAX_STRETCHES:
        return joined
    # Closing more gaps than it must leaves room for many chunks before the next time.
    gaps = distances(joined[:-1, 1], joined[1:, 0])
    is_open = np.ones(len(gaps), bool)
    is_open[gaps.argsort()[: -MAX_STRETCHES * 7 // 8]] = False
    return _join(joined[:, 0], joined[:, 1], is_open)


def _join(starts: Ticks, ends: Ticks, is_open: Mask) -> Ticks:
    """Merges stretches across every gap that is not open."""
    breaks = is_open.nonzero()[0]
    joined = np.empty((len(breaks) + 1, 2), starts.dtype)
    joined[0, 0], joined[1:, 0] = starts[0], starts[breaks + 1]
    joined[:-1, 1], joined[-1, 1] = ends[breaks], ends[-1]
    return joined
