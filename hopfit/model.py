"""The engine with no server."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from hopfit.errors import InvalidInput, quoted
from hopfit.fit import Fit
from hopfit.problem import Problem
from hopfit.results import (
    DEFAULT_LEVEL,
    ByName,
    Coefficients,
    Predictions,
    RiccatiState,
    Statistics,
)
from hopfit.spec.session import Spec
from hopfit.tables.reader import OverlapPolicy
from hopfit.update import OutputChange, empty_state, update


@dataclass(frozen=True)
class OutputReceipt:
    """What one output took from a chunk."""

    rows: int
    missing: int
    overlapping: int
    _name: str = field(repr=False)
    _change: OutputChange = field(repr=False)
    _before: Fit = field(repr=False)

    @property
    def rmse(self) -> float:
        """The error of the model from before this chunk, which is solved only if this is read."""
        return self._before.score(self._name, self._change)


@dataclass(frozen=True, slots=True)
class Receipt:
    version: int
    rows: int
    skipped: int
    ignored_columns: list[str]
    outputs: dict[str, OutputReceipt]


class Model:
    """A least-squares fit that learns from chunks and keeps none of them.

    A table is a dict of columns, one row, a list of rows, or any data frame. A refused table
    raises a `HopfitError` and changes nothing. Threads may share a model.
    """

    def __init__(self, spec: Spec | Mapping[str, Any] | str) -> None:
        problem = Problem(spec)
        self._fit = Fit(problem, empty_state(problem))
        self._is_settled = True
        self._changing = threading.Lock()

    @property
    def spec(self) -> dict[str, Any]:
        """With defaults, and any origin that the first chunk set."""
        return self._fit.spec.to_dict()

    @property
    def version(self) -> int:
        """The number of chunks learned."""
        return self._fit.state.version

    @property
    def rows(self) -> int:
        return self._fit.state.rows

    def update(
        self,
        data: object,
        *,
        start: object = None,
        end: object = None,
        overlap: OverlapPolicy | None = None,
    ) -> Receipt:
        """Learns from a table. `start` and `end` are the outer edges of its time window."""
        problem = self._fit.problem
        chunk = problem.read_chunk(data, start, end, overlap)
        with self._changing:
            before = self._fit
            change = update(problem, before.state, chunk)
            self._fit, self._is_settled = Fit(problem, change.state), False
        outputs = {
            name: OutputReceipt(part.rows, part.missing, part.overlapping, name, part, before)
            for name, part in change.outputs.items()
        }
        version = change.state.version
        return Receipt(version, change.rows, change.skipped, change.ignored_columns, outputs)

    def predict(
        self,
        data: object,
        *,
        level: float = DEFAULT_LEVEL,
        errors: Literal["independent"] = "independent",
    ) -> Predictions:
        """Each output at each row of inputs, with an interval for `level` of new readings."""
        return self._read(errors).predict(data, level)

    def coefficients(
        self, *, errors: Literal["independent"] = "independent"
    ) -> ByName[Coefficients]:
        return self._read(errors).coefficients()

    def statistics(self) -> ByName[Statistics]:
        return self._read().statistics()

    def state(self) -> RiccatiState:
        """(P, q, r) of the value function S(x) = ½xᵀPx + qᵀx + r."""
        return self._read().riccati()

    def _read(self, errors: str = "independent") -> Fit:
        if errors != "independent":
            raise InvalidInput(f'`errors` must be "independent", not {quoted(errors)}.')
        with self._changing:
            if not self._is_settled:
                self._fit = Fit(self._fit.problem, self._fit.state.settled())
                self._is_settled = True
            return self._fit
