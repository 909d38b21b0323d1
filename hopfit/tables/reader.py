"""Finding a model's columns in a table, and checking them."""

from collections.abc import Collection, Sequence
from typing import Literal

import msgspec
import numpy as np

from hopfit.arrays import Floats, Mask, Tick, Ticks
from hopfit.errors import InvalidData, InvalidInput, quoted
from hopfit.spec.session import Spec
from hopfit.tables.cells import Markers
from hopfit.tables.datetimes import read_datetime, read_datetimes
from hopfit.tables.numbers import read_numbers
from hopfit.tables.table import Table, as_table
from hopfit.tables.zones import NO_TIME

type OverlapPolicy = Literal["skip", "allow"]


class Chunk(msgspec.Struct, frozen=True):
    """Checked rows, in time order. Rows that lacked an input are gone; outputs may hold NaN."""

    sent: int
    inputs: dict[str, Ticks]
    outputs: dict[str, Floats]
    row_weights: Floats | None = None
    start: int | float | None = None
    end: int | float | None = None
    overlap: OverlapPolicy | None = None
    ignored: list[str] = []


class Columns(msgspec.Struct, frozen=True):
    values: dict[str, Ticks]
    count: int
    # For each column that has missing cells, where they are.
    missing: dict[str, Mask]
    ignored: list[str]


class Reader:
    def __init__(self, spec: Spec) -> None:
        self._time = time = spec.time
        self._markers = Markers.including(spec.missing)
        self._datetime = time.column if time and time.kind == "datetime" else None
        self.time_parts = (time.parts or []) if time else []

    def read(
        self,
        table: Table,
        needed: Sequence[str],
        optional: Collection[str],
        *,
        repeat: bool = False,
    ) -> Columns:
        """With `repeat`, a column of one value serves every row."""
        found = table.find(dict.fromkeys([*needed, *optional, *self.time_parts]))
        sources = {name: [found[name]] for name in (*needed, *optional) if name in found}
        if self._datetime and self.time_parts and found.keys() >= set(self.time_parts):
            sources[self._datetime] = [found[part] for part in self.time_parts]
        if absent := [name for name in needed if name not in sources]:
            if absent[0] == self._datetime and self.time_parts:
                absent = [part for part in self.time_parts if part not in found]
            raise lacking(table, f"the column {quoted(absent[0])}")
        raw = {}
        for index in (*indices for indices in sources.values()):
            raw[index] = table.column(index)
            table.check_size(len(raw[index]) * len(sources))
        count = max(map(len, raw.values()), default=0)
        for index, column in raw.items():
            if len(column) != count and not (repeat and len(column) == 1):
                raise InvalidData(
                    f"Column {quoted(table.names[index])} has {len(column)} value(s) where "
                    f"another has {count}. Give each a value in every row, null if it is missing."
                )
        values: dict[str, Ticks] = {}
        missing = {}
        for name, indices in sources.items():
            if self._time and name == self._datetime:
                parts = [raw[index] for index in indices]
                zone, pattern = self._time.timezone, self._time.format
                ticks = read_datetimes(parts, name, zone, pattern, self._markers)
                complete = not len(ticks) or ticks.min() != NO_TIME
            else:
                ticks, complete = read_numbers(raw[indices[0]], name, self._markers)
            values[name] = ticks = ticks if len(ticks) == count else ticks.repeat(count)
            if not complete:
                missing[name] = ticks == NO_TIME if name == self._datetime else np.isnan(ticks)
        ignored = [name for index, name in enumerate(table.names) if index not in raw]
        return Columns(values, count, missing, ignored)

    def edge(self, value: object, name: str) -> Tick | None:
        """A window's `start` or `end`."""
        if value is None:
            return None
        if self._time is None:
            raise InvalidInput(f"`{name}` is a time, and this spec has no `time`. Leave it out.")
        try:
            if self._datetime:
                return read_datetime(value, name, self._time.timezone)
            (number,), complete = read_numbers(as_table({name: value}).column(0), name, Markers())
        except ValueError:
            complete = False
        if not complete:
            kind = "an ISO 8601 datetime or Unix seconds" if self._datetime else "a number"
            raise InvalidInput(f"`{name}` must be {kind}, not {quoted(value)}.")
        return float(number)


def lacking(table: Table, what: str) -> InvalidData:
    names = ", ".join(map(quoted, table.names[:12])) + (", ..." if len(table.names) > 12 else "")
    return InvalidData(f"The table needs {what}. Its columns are: {names or 'none'}.")
