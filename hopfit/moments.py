"""The weighted mean and deviation of a column, in a form that merges."""

import math
from typing import Self

import msgspec
import numpy as np

from hopfit.arrays import Floats
from hopfit.norms import norm


class Moments(msgspec.Struct, frozen=True):
    weight: float = 0.0
    mean: float = 0.0
    deviation: float = 0.0

    @classmethod
    def of(cls, values: Floats, weights: Floats | None, offset: float = 0.0) -> Self:
        if len(values) == 1:
            return cls(1.0 if weights is None else float(weights[0]), offset + float(values[0]))
        if weights is None:
            total, mean = float(len(values)), float(values.sum()) / len(values)
            return cls(total, offset + mean, norm(values - mean) / math.sqrt(total))
        shares = weights / (total := float(weights.sum()))
        mean = float(shares @ values)
        return cls(total, offset + mean, norm((values - mean) * np.sqrt(shares)))

    def __add__(self, other: Moments) -> Moments:
        if not self.weight or not other.weight:
            return self if self.weight else other
        total = self.weight + other.weight
        mine, theirs = math.sqrt(self.weight / total), math.sqrt(other.weight / total)
        gap = other.mean - self.mean
        deviation = math.hypot(mine * self.deviation, theirs * other.deviation, mine * theirs * gap)
        return Moments(total, self.mean + gap * (other.weight / total), deviation)
