"""Reduction that evaluates the basis at every sample."""

from collections.abc import Iterator

import numpy as np

from hopfit.arrays import Floats
from hopfit.axes import Frame
from hopfit.bases.basis import Basis
from hopfit.reduction.samples import Samples


def block_length(size: int) -> int:
    """Rows to hold at once: enough to repay each block's fixed cost and its O(n³) steps."""
    return max(2**17 // size, 12_288)


def plain_rows(basis: Basis, samples: Samples, frame: Frame) -> Iterator[Floats]:
    blocks = -(-len(samples) // block_length(basis.size))
    length = -(-len(samples) // blocks)
    for start in range(0, len(samples), length):
        block = samples if blocks == 1 else samples[start : start + length]
        rows = block.rows(basis, frame)
        if block.weights is not None:
            rows *= np.sqrt(block.weights)[:, None]
        yield rows
