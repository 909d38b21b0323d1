"""Euclidean norms that neither overflow nor underflow."""

import math

import numpy as np

from hopfit.arrays import Floats

# Sums of squares in this range lost nothing to the limits of a float.
SAFE_SQUARES = (1e-280, 1e280)


def norm(vector: Floats) -> float:
    squares = float(vector @ vector)
    if SAFE_SQUARES[0] < squares < SAFE_SQUARES[1]:
        return math.sqrt(squares)
    return float(row_norms(vector[None])[0]) if np.count_nonzero(vector) else 0.0


def row_norms(matrix: Floats) -> Floats:
    squares = np.einsum("ij,ij->i", matrix, matrix)
    norms: Floats = np.sqrt(squares)
    if (unsafe := (squares <= SAFE_SQUARES[0]) | (squares >= SAFE_SQUARES[1])).any():
        rows = matrix[unsafe]
        peaks = np.abs(rows).max(axis=1, initial=1e-300)
        norms[unsafe] = peaks * np.linalg.norm(rows / peaks[:, None], axis=1)
    return norms
