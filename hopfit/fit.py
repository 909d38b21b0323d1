"""Everything that can be read from one state. Each function is solved when first needed."""

import math
import threading
from collections.abc import Collection, Iterator
from dataclasses import fields
from functools import reduce

import numpy as np

from hopfit.arrays import Mask
from hopfit.axes import Frame, Points, select
from hopfit.errors import InvalidInput, quoted
from hopfit.estimate import Estimate
from hopfit.problem import Problem, quietly
from hopfit.reduction.plain import block_length
from hopfit.results import (
    DEFAULT_LEVEL,
    ByName,
    Coefficients,
    Prediction,
    Predictions,
    RiccatiState,
    Statistics,
)
from hopfit.spec import terms
from hopfit.spec.session import Spec
from hopfit.state import State
from hopfit.tables.table import as_table
from hopfit.update import OutputChange

_FIELDS = tuple(field.name for field in fields(Prediction))


class Fit:
    def __init__(self, problem: Problem, state: State) -> None:
        self.problem, self.state = problem, state
        self._public = Frame(first_time=state.first_time or 0)
        self._estimates: dict[str, Estimate] = {}
        self._solving = threading.Lock()

    def _estimate(self, name: str) -> Estimate:
        with self._solving:
            if name not in self._estimates:
                learner, state = self.problem.learners[name], self.state.outputs[name]
                self._estimates[name] = Estimate(learner, state, self._public)
            return self._estimates[name]

    @quietly
    def solve(self, names: Collection[str]) -> bool:
        """Solves these functions now. False if that was already done."""
        unsolved = [name for name in names if name not in self._estimates]
        for name in unsolved:
            self._estimate(name)
        return bool(unsolved)

    def _each(self) -> Iterator[tuple[str, Estimate]]:
        return ((name, self._estimate(name)) for name in self.problem.learners)

    def _notes(self) -> Iterator[str]:
        size = self.problem.basis.size
        for name, estimate in self._each():
            if not self.state.outputs[name].tally.rows:
                yield f"{quoted(name)} has no data yet, so what its prior does not give is null."
                continue
            if (rank := estimate.solution.rank) < size:
                yield (
                    f"The data and prior of {quoted(name)} determine only {rank} of {size} "
                    "combinations of its coefficients, and values that depend on the rest are "
                    "null. Send more varied data, remove terms that repeat others, or add a prior."
                )
            if math.isnan(estimate.noise):
                yield (
                    f"{quoted(name)} has no more rows than fitted coefficients, so its noise is "
                    "unknown, and standard errors and intervals are null."
                )

    def _coefficient_notes(self) -> Iterator[str]:
        yield from self._notes()
        for name, estimate in self._each():
            if not estimate.solution.blindness and np.isnan(estimate.public[0]).any():
                yield (
                    f"Some coefficients of {quoted(name)} are lost to rounding about so distant an "
                    "origin, though predictions are not. Give the polynomial a nearer `origin`."
                )

    @property
    def spec(self) -> Spec:
        """With the origin that the first chunk gave to polynomials in datetimes."""
        spec, clock = self.problem.spec, self.problem.clock
        if self.state.first_time is None or clock is None:
            return spec
        origin = self.problem.show(clock.column, self.state.first_time)

        def recorded(term: terms.TermSpec) -> terms.TermSpec:
            match term:
                case terms.Polynomial(of=clock.column, origin=None):
                    return term.model_copy(update={"origin": origin})
                case terms.Product():
                    return term.model_copy(update={"factors": list(map(recorded, term.factors))})
            return term

        return spec.model_copy(update={"basis": list(map(recorded, spec.basis))})

    @quietly
    def coefficients(self) -> ByName[Coefficients]:
        results = {name: estimate.coefficients() for name, estimate in self._each()}
        return ByName(results, self.state.version, self._coefficient_notes())

    @quietly
    def statistics(self) -> ByName[Statistics]:
        results, clock = {}, self.problem.clock
        for name, estimate in self._each():
            state, residual = self.state.outputs[name], np.float64(estimate.solution.residual)
            spread = state.tally.values.deviation * math.sqrt(state.tally.values.weight)
            covered = state.coverage.copy()
            results[name] = Statistics(
                rows=state.tally.rows,
                covered=self.problem.public(clock.column, covered) if clock else covered,
                weight=float(state.tally.duration),
                rank=estimate.solution.rank,
                degrees_of_freedom=estimate.freedom,
                residual_std=estimate.noise,
                rmse=float(residual / math.sqrt(state.tally.duration)),
                r_squared=float(1 - (residual / spread) ** 2) if spread else math.nan,
            )
        return ByName(results, self.state.version, self._notes())

    @quietly
    def riccati(self) -> RiccatiState:
        """Functions follow one another in the order of the outputs."""
        basis, outputs = self.problem.basis, self.problem.learners
        matrix = np.zeros((basis.size * len(outputs),) * 2)
        q, r = np.empty(len(matrix)), 0.0
        for index, (name, estimate) in enumerate(self._each()):
            block = slice(index * basis.size, (index + 1) * basis.size)
            q[block], root = estimate.public
            matrix[block, block] = root @ root.T
            r += float(outputs[name].prior.target @ outputs[name].prior.target) / 2
            r -= estimate.solution.cost
        matrix[np.isnan(q)] = matrix[:, np.isnan(q)] = np.nan
        prefixes = [f"{name}: " for name in outputs] if len(outputs) > 1 else [""]
        names = [prefix + name for prefix in prefixes for name in basis.names]
        return RiccatiState(
            self.state.version, names, matrix, q, r, list(self._coefficient_notes())
        )

    @quietly
    def predict(self, data: object, level: float = DEFAULT_LEVEL) -> Predictions:
        if not 0 < level < 1:
            raise InvalidInput(f"`level` must lie between 0 and 1, such as 0.95, not {level}.")
        problem, basis, table = self.problem, self.problem.basis, as_table(data)
        columns = problem.reader.read(table, basis.inputs, problem.inputs, repeat=True)
        count = columns.count
        if not columns.values:  # A constant needs no inputs.
            count = len(table.column(0)) if table.names else 1
        table.check_size(count * len(problem.learners) * len(_FIELDS))
        notes = list(self._notes())

        usable: Mask = np.ones(count, bool)
        if lacking := [columns.missing[name] for name in basis.inputs if name in columns.missing]:
            usable = ~reduce(np.logical_or, lacking)
            notes.append("Rows that lack an input are null.")
        if basis.awaits_origin and self.state.first_time is None:
            usable[:] = False
            notes.append("The polynomial has no `origin` until the first chunk arrives.")
        rows = np.flatnonzero(usable)
        points = problem.points({name: columns.values[name][rows] for name in basis.inputs})
        inside = np.ones(len(rows), bool)
        for name, beyond in basis.outside(points).items():
            if beyond.any():
                inside &= ~beyond
                notes.append(f"Rows where {quoted(name)} is outside the `domain` are null.")
        if not inside.all():
            rows, points = rows[inside], select(points, inside)

        results = {name: np.full((len(_FIELDS), count), np.nan) for name in problem.learners}
        for start in range(0, len(rows), length := block_length(basis.size)):
            block = slice(start, start + length)
            for name, part in self._predict_block(select(points, block), len(rows[block]), level):
                results[name][:, rows[block]] = [getattr(part, field) for field in _FIELDS]
        if not notes and any(np.isnan(result[0]).any() for result in results.values()):
            notes.append("Rows where a basis function is undefined or overflows are null.")
        predictions = Predictions(
            {name: Prediction(*result) for name, result in results.items()},
            self.state.version,
            notes,
        )
        predictions.inputs = {name: problem.public(name, x) for name, x in columns.values.items()}
        return predictions

    def _predict_block(
        self, points: Points, count: int, level: float
    ) -> Iterator[tuple[str, Prediction]]:
        frame = design = None
        for name, estimate in self._each():
            if design is None or frame != estimate.solution.frame:
                frame = estimate.solution.frame
                design = self.problem.basis.design(points, count, frame)
            yield name, estimate.predict(design, level)

    @quietly
    def score(self, name: str, change: OutputChange) -> float:
        """The root mean square of this fit's errors on a chunk's samples, or NaN."""
        has_origin = not self.problem.basis.awaits_origin or self.state.first_time is not None
        if change.increment is None or not has_origin:
            return math.nan
        return self._estimate(name).misfit(change.increment) / math.sqrt(change.duration)
