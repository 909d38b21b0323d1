"""The time that each sample of a window stands for.

In the coordinates (P⁻¹, P⁻¹q), an RK4 step over two sample intervals is Simpson's rule: it
integrates the parabola through three samples. One pass has alternating weights, which alias fast
signals, so two passes are averaged, staggered by one sample. Every interval then gets the mean of
the two parabolas that span it, which is the trapezoid rule plus a term in their curvature.
"""

from dataclasses import dataclass

import numpy as np

from hopfit.arrays import Floats, Ints, Mask

# Below this, a stretch is all edge, and its uneven weights would repeat from window to window.
_SHORTEST_STRETCH = 6
# A stretch is too uneven for parabolas if they leave a sample less of its nearest time than this.
_LEAST_SHARE = 0.25


@dataclass(frozen=True, slots=True)
class Edges:
    """How far a window reaches past its samples. `start` and `end` override `default`."""

    default: float
    start: float | None = None
    end: float | None = None


def is_outage(gap: Floats | float, max_gap: float) -> Mask | bool:
    # The margin keeps a gap of exactly `max_gap` from depending on rounding.
    return gap > max_gap * (1 + 1e-6)


def stretches(gaps: Floats, max_gap: float) -> tuple[Ints, Ints]:
    """The index of the first and of the last sample of each run with no outage."""
    outages = np.flatnonzero(is_outage(gaps, max_gap))
    return np.concatenate(([0], outages + 1)), np.concatenate((outages, [len(gaps)]))


def quadrature(gaps: Floats, first: Ints, last: Ints, edges: Edges) -> Floats:
    """Weights for samples with these positive gaps between them, in these stretches."""
    if len(first) == 1 and len(gaps) > 32 and np.ptp(gaps) <= 1e-9 * gaps[0]:
        # Even samples differ from their interval only near the edges.
        ends = quadrature(np.concatenate((gaps[:8], gaps[-7:])), first, np.array([15]), edges)
        return np.concatenate((ends[:8], gaps[7:-8], ends[8:]))
    # In units of the default edge, cubes of gaps stay within a float's range.
    unit = edges.default
    gaps = gaps / unit
    gaps[last[:-1]] = 0.0
    before, after = np.ones((2, len(first)))
    if edges.start is not None:
        before[0] = edges.start / unit
    if edges.end is not None:
        after[-1] = edges.end / unit
    nearest = np.zeros(len(gaps) + 1)
    nearest[1:] = gaps / 2
    nearest[:-1] += gaps / 2
    nearest[first] += before
    nearest[last] += after

    counts = last - first + 1
    is_one_step = len(first) == 1 and edges.start is not None and edges.end is not None
    curved = counts >= (3 if is_one_step else _SHORTEST_STRETCH)
    if not curved.any():
        return nearest * unit
    weights = nearest + _curvature(gaps, first[curved], last[curved], before[curved], after[curved])
    if counts[0] >= _SHORTEST_STRETCH and before[0] == 0:
        weights[:4] += _three_eighths(*gaps[:3])
    if counts[-1] >= _SHORTEST_STRETCH and after[-1] == 0:
        weights[-4:] += _three_eighths(*gaps[:-4:-1])[::-1]
    curved &= np.logical_and.reduceat(weights > _LEAST_SHARE * nearest, first)
    return (weights if curved.all() else np.where(curved.repeat(counts), weights, nearest)) * unit


def _curvature(gaps: Floats, first: Ints, last: Ints, before: Floats, after: Floats) -> Floats:
    """What parabolas add to the nearest-time rule. Valid only inside the given stretches."""
    # The integral gains loads[i] × the second divided difference about sample i.
    cubes = gaps * gaps * gaps * (1 / 12)
    loads = np.zeros(len(gaps) + 1)
    loads[1:-1] = -(cubes[:-1] + cubes[1:])
    # An end interval has only one parabola, which also serves past the end sample.
    loads[first + 1] += before**2 * (before / 3 + gaps[first] / 2) - cubes[first]
    loads[last - 1] += after**2 * (after / 3 + gaps[last - 1] / 2) - cubes[last - 1]
    loads[1:-1] /= gaps[:-1] + gaps[1:]
    # Rewritten as loads on each interval's slope.
    loads[first], loads[last] = before**2 / 2, after**2 / 2
    slopes = (loads[:-1] - loads[1:]) / gaps
    slopes[first] -= before**2 / gaps[first]
    slopes[last - 1] += after**2 / gaps[last - 1]
    slopes[gaps == 0] = 0.0
    loads[0], loads[1:] = 0.0, slopes
    loads[:-1] -= slopes
    return loads


def _three_eighths(a: float, b: float, c: float) -> Floats:
    """At an edge on a sample, the staggered pass opens with a cubic through four samples."""
    times = np.cumsum([0, a, b, c])
    third_difference = 1 / (np.subtract.outer(times, times) + np.eye(4)).prod(axis=1)
    load = (a**3 * (a + 2 * b) + (b + c) ** 3 * (b - c)) / 24
    return np.asarray(load * third_difference)
