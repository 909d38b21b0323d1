"""What terms that are made of other terms share."""

from collections.abc import Callable, Iterable, Sequence

from hopfit.arrays import Floats, Mask
from hopfit.axes import Axis, Points
from hopfit.bases.term import Smoothness, Term


class Compound(Term):
    def __init__(self, parts: Sequence[Term], combine: Callable[[Iterable[float]], float]) -> None:
        """`combine` gives the whole's degree or bandwidth from those of the parts."""
        self.parts = parts
        self.inputs = list(dict.fromkeys(*part.inputs for part in parts))
        self.centred = list(dict.fromkeys(*part.centred for part in parts))
        self.awaits_origin = any(part.awaits_origin for part in parts)
        self.is_bounded = any(part.is_bounded for part in parts)
        known = [part.smoothness for part in parts if part.smoothness]
        if len(known) == len(parts):
            self.smoothness = Smoothness(
                degree=int(combine(part.degree for part in known)),
                bandwidth=combine(part.bandwidth for part in known),
            )

    def pieces(self, axis: Axis) -> list[Floats]:
        return [*part.pieces(axis) for part in self.parts]

    def outside(self, points: Points) -> dict[str, Mask]:
        beyond: dict[str, Mask] = {}
        for part in self.parts:
            for name, mask in part.outside(points).items():
                beyond[name] = mask | beyond.get(name, False)
        return beyond
