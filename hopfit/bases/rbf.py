"""Gaussian radial basis functions."""

import numpy as np

from hopfit.arrays import EPSILON, Floats
from hopfit.axes import Frame, Points
from hopfit.bases.term import Rulers, Smoothness, Term
from hopfit.errors import InvalidSpec
from hopfit.spec import terms

# A Gaussian's derivatives up to order 32 grow no faster than a wave's of this frequency × width.
_BANDWIDTH = 3.5


class Rbf(Term):
    def __init__(self, spec: terms.Rbf, rulers: Rulers) -> None:
        if any(len(centre) != len(spec.of) for centre in spec.centers):
            raise InvalidSpec(f"Each of the `centers` needs {len(spec.of)} value(s), as `of` has.")
        self.names = [f"rbf{k}({', '.join(spec.of)})" for k in range(len(spec.centers))]
        self.inputs = spec.of
        self._widths = [rulers(name).length(spec.width) for name in spec.of]
        self._centres = [
            [rulers(name).position(centre[index]) for centre in spec.centers]
            for index, name in enumerate(spec.of)
        ]
        self.smoothness = Smoothness(bandwidth=_BANDWIDTH / min(self._widths))

    def fill(self, points: Points, frame: Frame, out: Floats) -> None:
        out[:] = 0.0
        for name, centres, width in zip(self.inputs, self._centres, self._widths, strict=True):
            axis = points[name]
            distance = np.add.outer([float(axis.anchor - at) for at in centres], axis.offsets)
            distance /= width
            out -= np.square(distance, out=distance)
        # The floor keeps exp off its slow path for results that underflow.
        np.exp(np.maximum(out / 2, -50.0), out=out)
        # A centre that the data touch by less than rounding is not determined by them.
        out *= out > EPSILON / 16
