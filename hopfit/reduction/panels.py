"""Reduction by local polynomials, for bases that are smooth functions of one input.

Over a short panel, every function of the basis is a combination of p Chebyshev polynomials. The
samples are reduced against those, and the p rows that result are mapped to the n columns. The cost
of a sample then does not depend on n.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.linalg import lapack

from hopfit.arrays import EPSILON, Floats, Ints, Mask
from hopfit.axes import Axis, Frame
from hopfit.bases.basis import Basis
from hopfit.bases.chebyshev import fill_chebyshev
from hopfit.norms import norm
from hopfit.reduction.gram import cholesky
from hopfit.reduction.layout import Layout, choose_layout, cut_panels, may_pay
from hopfit.reduction.plain import block_length, plain_rows
from hopfit.reduction.samples import Samples

# Polynomials past the order, whose coefficients must come out negligible.
_SPARE = 2
_NEGLIGIBLE = 5e-14
# A panel whose samples bunch is split at its widest gap, at most this many times over.
_MAX_SPLITS = 6


@dataclass(frozen=True, slots=True)
class _Panel:
    """Samples [start, stop), reduced to [triangle target] and a residual norm."""

    start: int
    stop: int
    triangle: Floats
    target: Floats
    residual: float


def panel_rows(basis: Basis, samples: Samples, frame: Frame) -> Iterator[Floats]:
    """Uses panels wherever they pay and pass their checks, and plain rows elsewhere."""
    if not (may_pay(len(samples), basis.size) and basis.smoothness and len(basis.inputs) == 1):
        yield from plain_rows(basis, samples, frame)
        return
    (name,) = basis.inputs
    x = samples.points[name].offsets
    if (x[1:] < x[:-1]).any():
        samples = samples[x.argsort()]
    axis = samples.points[name]
    left = np.ones(len(samples), bool)
    if layout := choose_layout(axis.offsets, basis.smoothness, basis.size):
        panels = (
            *_reduce_locally(axis.offsets, samples, start, stop, layout)
            for start, stop in cut_panels(basis, axis, layout)
        )
        batch_size = max(block_length(basis.size) // layout.order, 1)
        for batch in itertools.batched(panels, batch_size, strict=False):
            yield _to_basis(basis, axis, frame, batch, left)
    if left.any():
        yield from plain_rows(basis, samples if left.all() else samples[left], frame)


def _aligned_rows(rows: int, length: int) -> Floats:
    """Each row starts on a cache line, so that no vector load straddles two."""
    stride = -(-length // 8) * 8
    memory = np.empty(rows * stride + 8)
    first = -memory.ctypes.data % 64 // 8
    return memory[first : first + rows * stride].reshape(rows, stride)[:, :length]


@cache
def _sums_and_differences(order: int) -> tuple[Ints, Ints]:
    k = np.arange(order)
    return np.add.outer(k, k), np.abs(np.subtract.outer(k, k))


def _reduce_locally(
    x: Floats, samples: Samples, start: int, stop: int, layout: Layout, splits: int = 0
) -> Iterator[_Panel]:
    """Yields nothing for samples that are better left to plain rows."""
    if stop - start < layout.fewest or not (width := x[stop - 1] - x[start]) > 0:
        return
    values = samples.values[start:stop]
    weights = None if samples.weights is None else samples.weights[start:stop]
    work = _aligned_rows(layout.order + 3, stop - start)
    polynomials, probes = work[:-3], work[-3:]
    np.subtract(x[start:stop], x[start], out=probes[0])
    probes[0] *= 2 / width
    probes[0] -= 1
    fill_chebyshev(probes[0], polynomials)
    # T_i T_j = (T_(i+j) + T_|i−j|)/2, so the Gram matrix needs 2p sums rather than p².
    probes[0], probes[1], probes[2] = 1.0, polynomials[-1], values
    if weights is not None:
        probes *= weights
    low, crossed, projection = probes @ polynomials.T
    sums = np.concatenate((low, 2 * crossed[1:] - low[-2::-1]))
    plus, minus = _sums_and_differences(layout.order)
    if (triangle := cholesky((sums[plus] + sums[minus]) / 2)) is None:
        if splits < _MAX_SPLITS:
            cut = start + 1 + int(np.diff(x[start:stop]).argmax())
            yield from _reduce_locally(x, samples, start, cut, layout, splits + 1)
            yield from _reduce_locally(x, samples, cut, stop, layout, splits + 1)
        return
    fit = lapack.dpotrs(triangle, projection)[0]
    residuals = values - fit @ polynomials
    residual = norm(residuals if weights is None else residuals * np.sqrt(weights))
    if math.isfinite(residual):
        yield _Panel(start, stop, triangle, triangle @ fit, residual)


@cache
def _nodes(count: int) -> tuple[Floats, Floats]:
    """Chebyshev points in (0, 1), and the matrix from values there to coefficients."""
    angles = (np.arange(count) + 0.5) * (np.pi / count)
    transform = np.cos(np.outer(np.arange(count), angles)) * (2 / count)
    transform[0] /= 2
    return (np.cos(angles) + 1) / 2, transform


def _to_basis(
    basis: Basis, axis: Axis, frame: Frame, panels: tuple[_Panel, ...], left: Mask
) -> Floats:
    """The rows of the panels on which the basis really is polynomial. Clears `left` for those."""
    order = len(panels[0].target)
    low = axis.offsets[[panel.start for panel in panels]]
    high = axis.offsets[[panel.stop - 1 for panel in panels]]
    nodes, transform = _nodes(order + _SPARE)
    at = Axis(axis.anchor, (low[:, None] + np.outer(high - low, nodes)).ravel())
    values = basis.design({basis.inputs[0]: at}, len(at.offsets), frame).T
    # Shaped (functions, panels, polynomials).
    expansion = (values.reshape(-1, len(nodes)) @ transform.T).reshape(basis.size, len(panels), -1)

    # Each term is judged against its own size, allowing for the rounding of the nodes, and for
    # that of the functions, which grows with their order.
    sizes = np.maximum.reduceat(np.abs(expansion), basis.bounds[:-1])
    rounding = EPSILON * order * (1 + np.maximum(np.abs(low), np.abs(high)) / (high - low))
    allowed = (_NEGLIGIBLE + 4 * rounding + 8 * EPSILON * basis.size) * sizes.max(axis=2)
    passed = np.flatnonzero(
        ((sizes[..., order:].max(axis=2) <= allowed) & (allowed < 1e130)).all(0)
    )

    rows = np.zeros((len(passed) * order + 1, basis.size + 1), order="F")
    for slot, index in enumerate(passed.tolist()):
        panel, block = panels[index], rows[slot * order : (slot + 1) * order]
        block[:, :-1] = panel.triangle @ expansion[:, index, :order].T
        block[:, -1] = panel.target
        rows[-1, -1] = math.hypot(rows[-1, -1], panel.residual)
        left[panel.start : panel.stop] = False
    return rows
