"""The prior of one function, as rows [A b] of the loss ½‖Aθ − b‖²."""

from dataclasses import dataclass

import numpy as np

from hopfit.arrays import Floats
from hopfit.errors import InvalidSpec
from hopfit.lapack import pivoted_qr
from hopfit.norms import row_norms
from hopfit.spec.session import Prior as PriorSpec


@dataclass(frozen=True, slots=True)
class Prior:
    """Holds a diagonal A as its diagonal."""

    matrix: Floats
    target: Floats
    rank: int

    def rows(self) -> Floats:
        matrix = np.diag(self.matrix) if self.matrix.ndim == 1 else self.matrix
        return np.column_stack((matrix, self.target))[matrix.any(axis=1) | (self.target != 0)]


def build_priors(spec: PriorSpec | None, size: int, functions: int) -> list[Prior]:
    spec = spec or PriorSpec()
    if spec.A is not None:
        return [_from_matrix(spec.A, spec.b, size)] * functions
    roots = np.sqrt(_per_coefficient(spec.ridge, "ridge", size, functions))
    means = _per_coefficient(spec.mean, "mean", size, functions)
    return [
        Prior(root, root * mean, int(np.count_nonzero(root)))
        for root, mean in zip(roots, means, strict=True)
    ]


def _per_coefficient(value: float | list[float] | None, key: str, size: int, count: int) -> Floats:
    if not isinstance(value, list):
        return np.full((count, size), value or 0.0)
    if len(value) not in (size, size * count):
        raise InvalidSpec(
            f"prior.{key} has {len(value)} value(s), and the basis has {size} coefficient(s). "
            "Give one for each, or a single number."
        )
    return np.broadcast_to(np.reshape(value, (-1, size)), (count, size))


def _from_matrix(rows: list[list[float]], target: list[float] | None, size: int) -> Prior:
    if any(len(row) != size for row in rows):
        raise InvalidSpec(f"Each row of prior.A needs {size} value(s), one for each coefficient.")
    if target is not None and len(target) != len(rows):
        raise InvalidSpec(f"prior.b needs {len(rows)} value(s), one for each row of prior.A.")
    matrix = np.array(rows)
    scaled = matrix / np.maximum(row_norms(matrix), 1e-300)[:, None]
    scaled /= np.maximum(row_norms(scaled.T), 1e-300)
    pivots = pivoted_qr(scaled, np.zeros(len(rows)))[0].diagonal()
    rank = int(np.count_nonzero(np.abs(pivots) > 1e-13))
    return Prior(matrix, np.array(target or [0.0] * len(rows)), rank)
