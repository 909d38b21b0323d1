"""A spec made ready to use: its basis, clock and learners, and what it asks of a table."""

from collections.abc import Mapping
from functools import reduce
from typing import Any, get_args

import numpy as np

from hopfit.arrays import Ticks, as_json
from hopfit.axes import Axis, Points
from hopfit.bases.basis import Basis
from hopfit.errors import InvalidData, InvalidInput, InvalidSpec, quoted
from hopfit.learners.learner import Learner
from hopfit.learners.rk4 import Rk4
from hopfit.learners.rk4_direct import Rk4Direct
from hopfit.prior import build_priors
from hopfit.rulers import Ruler
from hopfit.spec.session import Spec
from hopfit.tables.cells import bad_cell
from hopfit.tables.reader import Chunk, Columns, OverlapPolicy, Reader, lacking
from hopfit.tables.table import as_table
from hopfit.windows import Clock

# Results are checked for overflow and NaN where they matter, so NumPy need not warn of them.
quietly = np.errstate(all="ignore")


class Problem:
    """Immutable, and shared by any number of states and threads."""

    @quietly
    def __init__(self, spec: Spec | Mapping[str, Any] | str | bytes) -> None:
        self.spec = spec = Spec.parse(spec)
        self.clock = Clock(spec.time) if spec.time else None
        self.basis = Basis(spec.basis, self._ruler)
        self.reader = Reader(spec)
        time = [spec.time.column] if spec.time else []
        self.inputs = list(dict.fromkeys([*time, *self.basis.inputs]))
        self._needed = [*self.inputs, *([spec.row_weight] if spec.row_weight else [])]
        if clashes := [name for name in spec.outputs if name in self._needed]:
            raise InvalidSpec(f"{quoted(clashes[0])} is both an output and an input. Rename one.")
        # Every name that a table's column can usefully have.
        self.columns = [*self._needed, *self.reader.time_parts, *spec.outputs]

        default_loss = "integral" if spec.time and spec.time.step else "sum"
        self.losses = {name: output.loss or default_loss for name, output in spec.outputs.items()}
        if "integral" in self.losses.values() and not spec.time:
            raise InvalidSpec('"loss": "integral" integrates over time, so the spec needs `time`.')
        kind = Rk4 if spec.learner.integrator == "rk4" else Rk4Direct
        priors = build_priors(spec.prior, self.basis.size, len(spec.outputs))
        self.learners: dict[str, Learner] = {
            name: kind(self.basis, prior, output.weight)
            for (name, output), prior in zip(spec.outputs.items(), priors, strict=True)
        }

    def _ruler(self, name: str) -> Ruler:
        return self.clock.ruler if self.clock and name == self.clock.column else Ruler(name)

    def points(self, inputs: Mapping[str, Ticks]) -> Points:
        time = self.clock.column if self.clock else None
        return {
            name: Axis.of(inputs[name]) if name == time else Axis(0.0, inputs[name])
            for name in self.basis.inputs
        }

    @quietly
    def read_chunk(
        self,
        data: object,
        start: object = None,
        end: object = None,
        overlap: OverlapPolicy | None = None,
    ) -> Chunk:
        """Makes every check that needs no state."""
        if overlap is not None and overlap not in get_args(OverlapPolicy.__value__):
            raise InvalidInput(f'`overlap` must be "skip" or "allow", not {quoted(overlap)}.')
        edges = self.reader.edge(start, "start"), self.reader.edge(end, "end")
        table = as_table(data)
        columns = self.reader.read(table, self._needed, self.spec.outputs)
        outputs = [name for name in self.spec.outputs if name in columns.values]
        if not outputs:
            raise lacking(table, f"an output, such as {quoted(next(iter(self.spec.outputs)))}")
        if not columns.count:
            raise InvalidData("The table has no rows. Send at least one.")
        self.learners[outputs[0]].admit(columns.count * len(outputs))

        values = self._usable_rows(columns)
        if self.clock:
            is_integral = any(self.losses[name] == "integral" for name in outputs)
            self.clock.check(values[self.clock.column], *edges, is_integral)
        return Chunk(
            columns.count,
            {name: values[name] for name in self.inputs},
            {name: values[name] for name in outputs},
            values[self.spec.row_weight] if self.spec.row_weight else None,
            *edges,
            overlap,
            columns.ignored,
        )

    def _usable_rows(self, columns: Columns) -> dict[str, Ticks]:
        """The rows that have every input and some weight, in time order."""
        values = columns.values
        unusable = [columns.missing[name] for name in self._needed if name in columns.missing]
        if name := self.spec.row_weight:
            if (negative := values[name] < 0).any():
                row = int(negative.argmax())
                raise bad_cell(name, row, float(values[name][row]), "is a negative weight.")
            unusable.append(values[name] == 0)
        rows = None
        if unusable and (dropped := reduce(np.logical_or, unusable)).any():
            rows = np.flatnonzero(~dropped)
            values = {name: column[rows] for name, column in values.items()}
        if self.basis.is_bounded:
            for name, beyond in self.basis.outside(self.points(values)).items():
                if beyond.any():
                    row = int(beyond.argmax() if rows is None else rows[beyond.argmax()])
                    reason = "is outside the B-spline's `domain`. Leave the row out."
                    raise bad_cell(name, row, self.show(name, columns.values[name][row]), reason)
        if self.clock and ((times := values[self.clock.column])[1:] < times[:-1]).any():
            order = times.argsort(kind="stable")
            values = {name: column[order] for name, column in values.items()}
        return values

    def public(self, name: str, ticks: Ticks) -> Ticks:
        """An input's values as users know them."""
        return ticks.astype("M8[ns]") if self._ruler(name).is_datetime else ticks

    def show(self, name: str, tick: Any) -> float | str:
        value: float | str = as_json(self.public(name, np.array([tick])))[0]
        return value
