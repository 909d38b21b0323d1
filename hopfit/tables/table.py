"""A table of raw columns, from whatever holds them in memory."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import pyarrow as pa

from hopfit.errors import InvalidData, TooLarge, quoted

# A NumPy array of numbers or datetimes, or an Arrow array of anything.
type Column = Any

_PLAIN_NUMBERS = frozenset({float, int, type(None)})
_PLAIN_TEXT = frozenset({str, type(None)})


def loosely(name: str) -> str:
    return name.strip().casefold()


@dataclass(frozen=True, slots=True)
class Table:
    """Columns are converted only when asked for, so unused ones may hold anything."""

    names: Sequence[str]
    fetch: Callable[[int], object]
    # For tables from outside the process, where a few bytes can stand for many cells.
    max_cells: int | None = None

    def check_size(self, cells: int) -> None:
        if self.max_cells is not None and cells > self.max_cells:
            raise TooLarge(
                f"This makes {cells:,} values, and the limit is {self.max_cells:,}. "
                "Send the rows in several requests."
            )

    def find(self, wanted: Collection[str]) -> dict[str, int]:
        """Where each wanted name is, if anywhere: exactly, or else ignoring case and spaces."""
        exact = {name: index for index, name in enumerate(self.names)}
        found = {name: exact[name] for name in wanted if name in exact}
        if len(found) == len(wanted) and len(exact) == len(self.names):
            return found
        similar: dict[str, list[int]] = {}
        for index, name in enumerate(self.names):
            similar.setdefault(name if name in wanted else loosely(name) + "\0", []).append(index)
        for name in wanted:
            matches = similar.get(name) or similar.get(loosely(name) + "\0", [])
            if len(matches) > 1:
                raise InvalidData(
                    f"{len(matches)} columns match {quoted(name)}. Rename or remove all but one."
                )
            if matches:
                found[name] = matches[0]
        if len(set(found.values())) < len(found):
            raise InvalidData(
                "The spec has names that differ only in case or spaces, and one column matches "
                "both. Spell the columns exactly as the spec does."
            )
        return found

    def column(self, index: int) -> Column:
        return _as_column(self.fetch(index), self.names[index])


def as_table(data: object) -> Table:
    """From a mapping of columns, one row, a list of rows, a record array or a data frame."""
    match data:
        case Table():
            return data
        case Mapping():
            return Table(list(map(str, data)), list(data.values()).__getitem__)
        case list() | tuple():
            return _from_rows(data)
        case np.ndarray() if data.dtype.names:
            return as_table({name: data[name] for name in data.dtype.names})
    frame: Any = data
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        # pandas, where the time is often the index.
        levels = [name for name in frame.index.names if name and name not in frame.columns]
        width = len(frame.columns)
        return Table(
            [*map(str, frame.columns), *map(str, levels)],
            lambda i: (
                frame.iloc[:, i] if i < width else frame.index.get_level_values(levels[i - width])
            ),
        )
    if hasattr(frame, "__arrow_c_stream__"):
        arrow = pa.table(frame)
        return Table(arrow.column_names, arrow.column)
    raise InvalidData(
        f"A table is an object of columns, a list of rows or a data frame, not {quoted(data)}."
    )


def _from_rows(rows: Sequence[Any]) -> Table:
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict | Mapping):
            raise InvalidData(f'Row {number} must name its values, as in {{"t": 1, "y": 2}}.')
    keys = list(dict.fromkeys(*row for row in rows))
    return Table(list(map(str, keys)), lambda index: [row.get(keys[index]) for row in rows])


def _as_column(values: Any, name: str) -> Column:
    if type(values) is float:
        return np.array([values])
    if type(values) is np.ndarray and values.ndim == 1 and values.dtype.kind == "f":
        return values
    if isinstance(values, list):
        return _from_cells(values)
    if isinstance(values, np.ma.MaskedArray):
        return _from_cells(np.atleast_1d(values).tolist())
    if isinstance(getattr(values, "dtype", None), np.dtype):
        array = np.atleast_1d(np.asarray(values))
        if array.ndim > 1:
            raise InvalidData(f"Column {quoted(name)} has {array.ndim} dimensions, and needs one.")
        return array if array.dtype.kind in "fiuM" else _from_cells(list(array))
    if hasattr(values, "__arrow_c_stream__"):
        return _plain_arrow(pa.chunked_array(values).combine_chunks())
    if hasattr(values, "__arrow_c_array__") or hasattr(values, "__array__"):
        return _plain_arrow(pa.array(values))
    is_cell = isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable)
    return _from_cells([values] if is_cell else list(values))


def _from_cells(cells: list[Any]) -> Column:
    kinds = set(map(type, cells))
    if kinds <= _PLAIN_NUMBERS:
        try:
            return np.array(cells, dtype=np.float64)
        except OverflowError:  # As text, the huge integer is refused with its row.
            pass
    if not kinds <= _PLAIN_TEXT:
        texts = ("" if cell is None else str(cell) for cell in cells)
        cells = ["" if text in ("<NA>", "NaT") else text for text in texts]
    return pa.array(cells, pa.large_string())


def _plain_arrow(array: Any) -> Column:
    if pa.types.is_dictionary(array.type):
        return _plain_arrow(array.cast(array.type.value_type))
    if pa.types.is_floating(array.type) or pa.types.is_integer(array.type):
        return array.to_numpy(zero_copy_only=False)
    return array
