"""What reading numbers and reading datetimes share: missing values, and naming a bad cell."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
lazy import pyarrow as pa
lazy import pyarrow.compute as pc

from hopfit.errors import InvalidData, quoted
from hopfit.tables.table import Column

_MISSING_WORDS = ("", "nan", "-nan", "na", "-", "null", "unavailable", "unknown")


@dataclass(frozen=True, slots=True)
class Markers:
    """The values that mean a cell is missing."""

    words: Sequence[str] = _MISSING_WORDS
    numbers: Sequence[float] = ()

    @classmethod
    def including(cls, extra: Sequence[float | str]) -> Self:
        words, numbers = list(_MISSING_WORDS), []
        for marker in extra:
            try:
                numbers.append(float(marker))
            except ValueError:
                words.append(str(marker).strip().lower())
        return cls(words, numbers)


def bad_cell(name: str, row: int, value: object, reason: str) -> InvalidData:
    return InvalidData(f"Row {row + 1}, column {quoted(name)}: {quoted(value)} {reason}")


def as_text(column: Column, name: str, markers: Markers) -> Column:
    """The cells as trimmed text, null where missing."""
    if isinstance(column, np.ndarray):
        column = pa.array(column, from_pandas=True)
        # As floats, whole numbers such as 202401311200 would get an exponent.
        if pa.types.is_floating(column.type):
            column = try_cast(column, pa.int64()) or column
    try:
        text = pc.utf8_trim_whitespace(column.cast(pa.large_string()))
    except pa.ArrowException:
        raise InvalidData(
            f"Column {quoted(name)} holds {column.type}, not numbers, datetimes or text."
        ) from None
    missing = pc.is_in(pc.utf8_lower(text), pa.array(markers.words, pa.large_string()))
    return pc.if_else(missing, None, text) if missing.true_count else text


def try_cast(column: Column, target: Any) -> Column | None:
    try:
        # Arrow builds a message for every cell that fails, so a long column is sampled first.
        if len(column) > 64:
            column[:8].cast(target)
        return column.cast(target)
    except pa.ArrowInvalid, pa.ArrowNotImplementedError:
        return None


def cast(column: Column, target: Any, name: str, reason: str) -> Column:
    """Casts, or names the first cell that will not."""
    if (result := try_cast(column, target)) is not None:
        return result
    low, high = 0, len(column)
    while high - low > 1:
        middle = (low + high) // 2
        if try_cast(column[low:middle], target) is None:
            high = middle
        else:
            low = middle
    raise bad_cell(name, low, column[low : low + 1].cast(pa.string())[0].as_py(), reason)
