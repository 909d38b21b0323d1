"""Reading a column as numbers."""

import numpy as np
lazy import pyarrow as pa
lazy import pyarrow.compute as pc

from hopfit.arrays import Floats
from hopfit.errors import InvalidData, quoted
from hopfit.limits import MAX_MAGNITUDE
from hopfit.tables.cells import Markers, as_text, bad_cell, cast, try_cast
from hopfit.tables.table import Column

_NOT_A_NUMBER = (
    "is not a number. Write numbers as in -1234.5, with no thousands separator, unit or mix of "
    "decimal marks. If it marks a missing value, list it under `missing` in the spec."
)


def read_numbers(column: Column, name: str, markers: Markers) -> tuple[Floats, bool]:
    """The values, NaN where missing, and whether none is missing."""
    if not isinstance(column, np.ndarray):
        column = _from_arrow(column, name, markers)
    if column.dtype.kind == "M":
        raise InvalidData(
            f'Column {quoted(name)} holds datetimes. Name it in `time`, with "kind": "datetime".'
        )
    values = np.ascontiguousarray(column, dtype=np.float64)
    for marker in markers.numbers:
        # Compared in the column's own precision, where -999.99 is another number.
        values = np.where(column == marker, np.nan, values)
    if values @ values < MAX_MAGNITUDE**2 / 2:
        return values, True
    if (huge := np.abs(values) >= MAX_MAGNITUDE).any():
        row = int(huge.argmax())
        raise bad_cell(name, row, float(values[row]), "is not a number below 1e150 in size.")
    return values, not np.isnan(values).any()


def _from_arrow(column: Column, name: str, markers: Markers) -> Column:
    numbers = try_cast(column, pa.float64()) if _is_text(column) else None
    if numbers is None:
        text = pc.replace_substring(as_text(column, name, markers), "−", "-")
        numbers = cast(text, pa.float64(), name, _NOT_A_NUMBER)
    return numbers.to_numpy(zero_copy_only=False)


def _is_text(column: Column) -> bool:
    return column.type in (pa.string(), pa.large_string())
