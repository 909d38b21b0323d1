"""Where to cut sorted samples into panels, and how many polynomials to give each."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from hopfit.arrays import Floats, Mask
from hopfit.axes import Axis
from hopfit.bases.basis import Basis
from hopfit.bases.term import Smoothness

_MAX_ORDER = 40
_MAX_SAMPLES = 12_288

# Rough costs in nanoseconds, which choose between ways that give the same answer.
_SAMPLE_COST = 2.5
_PANEL_COST = 120_000
_SETUP_COST = 200_000


def _row_cost(size: int) -> float:
    return 20 + 8 * size + 0.1 * size**2


# For p polynomials, the radians that a wave may turn in half a panel: 2 (ω/2)^p / p! = 1e-15.
_REACH = frozendict({p: 2 * (5e-16 * math.factorial(p)) ** (1 / p) for p in range(6, 37, 2)})


@dataclass(frozen=True, slots=True)
class Layout:
    order: int
    width: float
    # A panel with fewer samples is cheaper, or better conditioned, as plain rows.
    fewest: int


def may_pay(count: int, size: int) -> bool:
    """Whether there are enough samples to be worth a look."""
    return count * _row_cost(size) > 2 * _SETUP_COST


def choose_layout(x: Floats, smoothness: Smoothness, size: int) -> Layout | None:
    marks = x[:: max(len(x) // 16, 1)].tolist()
    strides = sorted(later - earlier for earlier, later in itertools.pairwise(marks)) or [0.0]
    # The median ignores outages, which cost nothing.
    span = min(float(x[-1] - x[0]), 17 * strides[len(strides) // 2])
    # Rounded up a little, so that like chunks share one answer.
    fraction, exponent = math.frexp(span)
    span = math.ldexp(math.ceil(fraction * 32) / 32, exponent)
    return _cheapest_layout(len(x), span, smoothness, size)


@lru_cache(maxsize=256)
def _cheapest_layout(count: int, span: float, smoothness: Smoothness, size: int) -> Layout | None:
    """None if plain rows are cheaper still."""
    options = [(1, math.inf)]
    if smoothness.bandwidth:
        options = [(p, 2 * reach / smoothness.bandwidth) for p, reach in _REACH.items()]
    row_cost = _row_cost(size)
    best, least = None, count * row_cost
    for polynomials, width in options:
        if (order := polynomials + smoothness.degree) > _MAX_ORDER:
            break
        panels = max(math.ceil(min(span / width, count)), math.ceil(count / _MAX_SAMPLES))
        panel_cost = _PANEL_COST + order * row_cost
        fewest = max(order * order // 4, math.ceil(panel_cost / row_cost))
        cost = count * order * _SAMPLE_COST + panels * panel_cost
        if cost < least and count >= panels * fewest:
            best, least = Layout(order, width, fewest), cost
    return best


def cut_panels(basis: Basis, axis: Axis, layout: Layout) -> Iterator[tuple[int, int]]:
    """Ranges of samples that are narrow enough, and cross no break."""
    x = axis.offsets
    labels = basis.pieces(axis)
    span = x[-1] - x[0]
    if not labels and span <= layout.width and len(x) <= _MAX_SAMPLES:
        yield 0, len(x)
        return
    if span > layout.width:
        # Equal panels, so that the last is not a sliver.
        panels = np.ceil(span / layout.width)
        labels.append(np.minimum(np.floor((x - x[0]) * (panels / span)), panels - 1))
    is_cut: Mask = np.zeros(len(x) + 1, bool)
    is_cut[[0, -1]] = True
    for label in labels:
        is_cut[1:-1] |= label[1:] != label[:-1]
    cuts = np.flatnonzero(is_cut)
    for index in np.flatnonzero(np.diff(cuts) >= layout.fewest).tolist():
        start, count = int(cuts[index]), int(cuts[index + 1] - cuts[index])
        parts = -(-count // _MAX_SAMPLES)
        yield from itertools.pairwise(start + count * part // parts for part in range(parts + 1))
