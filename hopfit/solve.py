"""From a factor and a prior to coefficients, their P, and what stays undetermined."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack, solve_triangular

from hopfit.arrays import EPSILON, Floats, Ints, Mask
from hopfit.axes import Frame
from hopfit.bases.basis import Basis
from hopfit.factor import Factor
from hopfit.lapack import add_rows, invert_triangle, pivoted_qr
from hopfit.norms import norm, row_norms
from hopfit.prior import Prior

# Below this reciprocal condition number, a prior may be competing with the data's rounding error.
_WELL_POSED = 1e-5


@dataclass(frozen=True, slots=True)
class Blindness:
    """The directions in which data and prior say nothing."""

    scale: Floats
    # Orthonormal columns, in the coordinates where each column of the factor has unit length.
    directions: Floats
    tolerance: float

    def hides(self, rows: Floats, spreads: Floats) -> Mask:
        """Which functionals depend on those directions. `spreads` is √(gPgᵀ) of each."""
        scaled = rows / self.scale
        lengths = row_norms(scaled)
        # The directions are themselves uncertain, the more so along what is barely determined.
        slack = np.minimum(1e-9 * lengths + 100 * self.tolerance * spreads, 1e-5 * lengths)
        return row_norms(scaled @ self.directions) > slack

    def hides_any(self, rows: Floats) -> bool:
        """The same for reduced rows, which must be judged together: some are only rounding."""
        scaled = rows / self.scale
        return norm(row_norms(scaled @ self.directions)) > 1e-7 * norm(row_norms(scaled))


@dataclass(frozen=True, slots=True)
class Solution:
    """The minimiser for one function, about `frame`. P = root rootᵀ."""

    frame: Frame
    values: Floats
    root: Floats
    rank: int
    # How many coefficients the data paid for: the trace of the hat matrix.
    fitted: float
    # √(Σ w (Gθ − y)²), without λ.
    residual: float
    # The loss at its minimum.
    cost: float
    blindness: Blindness | None = None

    def evaluate(self, rows: Floats) -> tuple[Floats, Floats, Floats]:
        """gθ and √(gPgᵀ) for each row g, both NaN where they are not determined, and g · root."""
        means, roots = rows @ self.values, rows @ self.root
        spreads = row_norms(roots)
        unknown = ~np.isfinite(means + spreads)
        if self.blindness:
            unknown |= self.blindness.hides(rows, spreads)
        means[unknown] = spreads[unknown] = np.nan
        return means, spreads, roots


def solve(basis: Basis, factor: Factor, weight: float, prior: Prior, count: int) -> Solution:
    """`factor` is settled and holds `count` samples, whose loss has this `weight`."""
    size, frame = basis.size, factor.frame
    data = np.zeros((size + 1,) * 2) if factor.triangle is None else factor.triangle
    data = data * math.sqrt(weight)
    pull = basis.recentred(prior.rows(), frame.public(), frame)
    # Rounding error in a column of unit length grows like a random walk.
    tolerance = EPSILON * min(64 + size + 4 * math.sqrt(count), 5e4)

    joined = add_rows(data, pull)
    triangle, blindness = joined[:-1, :-1], None
    condition = lapack.dtrcon(triangle / _column_scale(triangle))[0]
    if condition > (_WELL_POSED if prior.rank else 1000 * tolerance):
        rank, root = size, invert_triangle(triangle)
        values = solve_triangular(triangle, joined[:-1, -1], check_finite=False)
    else:
        scale = _column_scale(data[:, :-1])
        pivoted = _Pivoted.of(data[:-1], scale)
        rank = pivoted.rank(tolerance)
        if prior.rank:
            # What is only rounding error in the data must not outvote a weak prior.
            rows = np.concatenate((data[:-1] if rank == size else pivoted.rows(rank), pull))
            rank = max(rank, prior.rank)
            # The data's own scale is the more accurate, but only the whole's can reveal rank.
            pivoted = _Pivoted.of(rows, scale if rank == size else _column_scale(rows[:, :-1]))
            rank = max(rank, pivoted.rank(tolerance))
        values, root, blindness = pivoted.solve(rank, tolerance)

    residual = norm(data[:, :-1] @ values - data[:, -1])
    cost = (np.square(residual) + np.square(norm(pull[:, :-1] @ values - pull[:, -1]))) / 2
    fitted = float(np.square(data[:-1, :-1] @ root).sum()) if prior.rank else rank
    residual /= math.sqrt(weight)
    return Solution(frame, values, root, rank, fitted, residual, float(cost), blindness)


def _column_scale(matrix: Floats) -> Floats:
    norms = row_norms(matrix.T)
    return np.where(norms > 0, norms, 1.0)


@dataclass(frozen=True, slots=True)
class _Pivoted:
    """Rows [G y] as a triangle whose scaled columns are in order of what each one adds."""

    triangle: Floats
    target: Floats
    order: Ints
    scale: Floats

    @classmethod
    def of(cls, rows: Floats, scale: Floats) -> _Pivoted:
        scaled = rows[:, :-1] / scale
        # With large rows first, small ones keep their digits. A prior on a polynomial about a
        # distant origin makes rows that differ in size by 1e30.
        by_size = np.argsort(-np.abs(scaled).max(axis=1), kind="stable")
        return cls(*pivoted_qr(scaled[by_size], rows[by_size, -1]), scale)

    def rank(self, tolerance: float) -> int:
        return int(np.logical_and.accumulate(np.abs(self.triangle.diagonal()) > tolerance).sum())

    def rows(self, rank: int) -> Floats:
        unpivoted = self.triangle[:rank, self.order.argsort()] * self.scale
        return np.column_stack((unpivoted, self.target[:rank]))

    def solve(self, rank: int, tolerance: float) -> tuple[Floats, Floats, Blindness | None]:
        size, rank = len(self.order), min(rank, self.rank(0.0))
        kept, dropped = self.order[:rank], self.order[rank:]
        leading = self.triangle[:rank, :rank]
        values, root = np.zeros(size), np.zeros((size, rank))
        values[kept] = solve_triangular(leading, self.target[:rank], check_finite=False)
        root[kept] = invert_triangle(leading)
        blindness = None
        if rank < size:
            directions = -root @ self.triangle[:rank, rank:]
            directions[dropped] = np.eye(size - rank)
            blindness = Blindness(self.scale, np.linalg.qr(directions).Q, tolerance)
        return values / self.scale, root / self.scale[:, None], blindness
