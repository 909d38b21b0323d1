"""The Cholesky shortcut to a triangular factor, for rows that are well conditioned."""

import numpy as np
from scipy.linalg import lapack

from hopfit.arrays import Floats
from hopfit.norms import SAFE_SQUARES, norm

# The factor's relative error is about this × 1e-16.
_MAX_CONDITION = 1e5


def cholesky(gram: Floats) -> Floats | None:
    """The upper R with RᵀR = gram, or None unless that is as good as QR of the rows would be."""
    squares = gram.diagonal()
    if not SAFE_SQUARES[0] < squares.min() <= squares.max() < SAFE_SQUARES[1]:
        return None
    scale = np.sqrt(squares)
    scaled = gram / scale / scale[:, None]
    triangle, failed = lapack.dpotrf(scaled)
    if failed or lapack.dpocon(triangle, np.abs(scaled).sum(axis=0).max())[0] < 1 / _MAX_CONDITION:
        return None
    return np.asarray(triangle * scale)


def compress(rows: Floats) -> Floats | None:
    """A triangle equivalent to the rows, or None if they need QR."""
    design, target = rows[:, :-1], rows[:, -1]
    # NumPy picks syrk for a square product, which OpenBLAS runs slower than gemm if narrow.
    products = rows.T @ (design if design.shape[1] <= 12 else rows)
    gram, projection = products[:-1, : design.shape[1]], products[-1, : design.shape[1]]
    # Local bases and indicator columns leave some columns empty.
    used = gram.diagonal() > 0
    if not used.any() or design[:, ~used].any():
        return None
    if (triangle := cholesky(gram if used.all() else gram[np.ix_(used, used)])) is None:
        return None
    # y stays out of the factor: its residual would be the difference of two large sums.
    fit = np.zeros(len(used))
    fit[used] = lapack.dpotrs(triangle, projection[used])[0]
    result = np.zeros((len(triangle) + 1, rows.shape[1]), order="F")
    result[:-1, :-1][:, used] = triangle
    result[:-1, -1] = triangle @ fit[used]
    result[-1, -1] = norm(target - design @ fit)
    return result if np.isfinite(result[:, -1]).all() else None
