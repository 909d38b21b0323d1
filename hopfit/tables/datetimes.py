"""Reading a column as datetimes: int64 nanoseconds since 1970 UTC, `NO_TIME` where missing."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np
lazy import pyarrow as pa
lazy import pyarrow.compute as pc

from hopfit.arrays import Floats, Ticks
from hopfit.tables.cells import Markers, as_text, bad_cell, cast, try_cast
from hopfit.tables.numbers import read_numbers
from hopfit.tables.table import Column, as_table
from hopfit.tables.zones import NO_TIME, to_utc

_MAX_SECONDS = 9.2e9
_NOT_ISO = (
    "is not an ISO 8601 datetime in the years 1678 to 2261, such as 2024-01-31T14:00:00Z. The "
    'order of day and month is never guessed: give `time.format`, such as "%d/%m/%Y %H:%M".'
)
_MONTHS = "JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"
_NAMED_MONTHS = (
    (r"^(\d\d?)[ -]([A-Z]{3})[A-Z]*[ -](\d{4})", r"\3-\2-\1"),
    (r"^([A-Z]{3})[A-Z]* (\d\d?),? (\d{4}),?", r"\3-\1-\2"),
    *((f"-{month}-", f"-{number}-") for number, month in enumerate(_MONTHS, 1)),
)
# Other spellings that can only mean one thing.
_RESPELLINGS = (
    (r"^(\d{4})[/.](\d\d?)[/.](\d)", r"\1-\2-\3"),
    (r"^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)", r"\1-\2-\3T\4:\5:\6"),
    (r"^(\d{4})-(\d)-", r"\1-0\2-"),
    (r"^(\d{4}-\d\d)-(\d)($|[ T])", r"\1-0\2\3"),
    (r"^(.{10}[ T])(\d):", r"\10\2:"),
    (r"(:\d\d),(\d)", r"\1.\2"),
    (r" ?(UTC|GMT)$", "Z"),
    (r" ([+-]\d\d(:?\d\d)?)$", r"\1"),
)
_HAS_ZONE = r"[ T][\d:.]+(Z|[+-]\d\d(:?\d\d)?)$"
# As Unix seconds these would be odd moments of 1970.
_DATE_LOOKALIKES = (
    (25_000, 73_000, "spreadsheet serial numbers"),
    (19_000_101, 21_001_231, 'dates that need "format": "%Y%m%d"'),
)


def read_datetimes(
    parts: Sequence[Column], name: str, zone: str, pattern: str | None, markers: Markers
) -> Ticks:
    """`parts` are columns that join, with a space, into the time. `pattern` is for strptime."""
    column = parts[0]
    if len(parts) > 1:
        space = pa.scalar(" ", pa.large_string())
        column = pc.binary_join_element_wise(*(as_text(p, name, markers) for p in parts), space)
    if isinstance(column, np.ndarray):
        if column.dtype.kind == "M":
            return _from_timestamps(column, name, zone)
        if pattern is None or not _fits(column, name, pattern, markers):
            return _from_seconds(read_numbers(column, name, markers)[0], name)
    elif pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        is_local = pa.types.is_date(column.type) or column.type == pa.timestamp(column.type.unit)
        stamps = column.to_numpy(zero_copy_only=False)
        return _from_timestamps(stamps, name, zone if is_local else "UTC")
    text = as_text(column, name, markers)
    if pattern is not None:
        text = _by_pattern(text, name, pattern)
    elif (numbers := try_cast(text, pa.float64())) is not None:
        seconds, _ = read_numbers(numbers.to_numpy(zero_copy_only=False), name, markers)
        _refuse_lookalikes(seconds, name)
        return _from_seconds(seconds, name)
    return _from_iso(text, name, zone)


def read_datetime(value: object, name: str, zone: str) -> int:
    """One position in a spec or a request."""
    column = as_table({name: value}).column(0)
    (moment,) = read_datetimes([column], name, zone, None, Markers())
    if moment == NO_TIME:
        raise bad_cell(name, 0, value, _NOT_ISO)
    return int(moment)


def _from_timestamps(stamps: Column, name: str, zone: str) -> Ticks:
    if stamps.dtype != "M8[ns]":
        seconds = stamps.astype("M8[s]").view(np.int64)
        if (beyond := (np.abs(seconds) > _MAX_SECONDS) & ~np.isnat(stamps)).any():
            row = int(beyond.argmax())
            raise bad_cell(name, row, str(stamps[row]), "is not in the years 1678 to 2261.")
    return to_utc(stamps.astype("M8[ns]", copy=False).view(np.int64), zone, name)


def _from_seconds(seconds: Floats, name: str) -> Ticks:
    if (beyond := np.abs(seconds) > _MAX_SECONDS).any():
        row = int(beyond.argmax())
        reason = "is too large for Unix seconds. If it counts milliseconds, divide it by 1000."
        raise bad_cell(name, row, float(seconds[row]), reason)
    missing = np.isnan(seconds)
    known = np.where(missing, 0.0, seconds)
    whole = np.floor(known)
    # A float holds 1700000000.1 only roughly; the microsecond that it stands for is exact.
    micros = np.rint((known - whole) * 1e6)
    nanos = np.where(whole + micros / 1e6 == known, micros * 1e3, np.rint((known - whole) * 1e9))
    return np.where(missing, NO_TIME, whole.astype(np.int64) * 10**9 + nanos.astype(np.int64))


def _refuse_lookalikes(seconds: Floats, name: str) -> None:
    rows = np.flatnonzero(~np.isnan(seconds))
    for low, high, meaning in _DATE_LOOKALIKES:
        if len(rows) and low <= seconds[rows].min() and seconds[rows].max() <= high:
            reason = f"and the rest could be Unix seconds in 1970, or {meaning}. Write ISO 8601."
            raise bad_cell(name, int(rows[0]), float(seconds[rows[0]]), reason)


def _fits(numbers: Column, name: str, pattern: str, markers: Markers) -> bool:
    """Whether numbers such as 20240131 are dates in this pattern, rather than Unix seconds."""
    try:
        for cell in as_text(numbers, name, markers).drop_null()[:1].to_pylist():
            datetime.strptime(cell, pattern)
    except ValueError:
        return False
    return True


def _by_pattern(text: Column, name: str, pattern: str) -> Column:
    """Python's strptime, as Arrow's has no %f and takes 30 February for a day in March."""
    cells = text.to_pylist()
    for row, cell in enumerate(cells):
        if cell is None:
            continue
        try:
            cells[row] = datetime.strptime(cell, pattern).isoformat()
        except ValueError:
            # The format is for files; programs and queries still write ISO 8601.
            if cell[4:5] + cell[7:8] != "--" or pattern.startswith("%Y-%d"):
                raise bad_cell(name, row, cell, f"does not match the format {pattern}.") from None
    return pa.array(cells, pa.large_string())


def _from_iso(text: Column, name: str, zone: str) -> Ticks:
    aware, naive = pa.timestamp("ns", "UTC"), pa.timestamp("ns")
    for target, its_zone in ((aware, "UTC"), (naive, zone)):
        if (stamps := try_cast(text, target)) is not None:
            return to_utc(_ticks(stamps), its_zone, name)
    text = pc.ascii_upper(text)
    has_names = pc.match_substring_regex(text, "[A-Z]{3}").true_count
    for spelling, standard in (*(_NAMED_MONTHS if has_names else ()), *_RESPELLINGS):
        text = pc.replace_substring_regex(text, spelling, standard)
    has_zone = pc.match_substring_regex(text, _HAS_ZONE)
    instants = _ticks(cast(pc.if_else(has_zone, text, None), aware, name, _NOT_ISO))
    local = _ticks(cast(pc.if_else(has_zone, None, text), naive, name, _NOT_ISO))
    return np.maximum(instants, to_utc(local, zone, name))


def _ticks(stamps: Column) -> Ticks:
    ticks: Ticks = stamps.to_numpy(zero_copy_only=False).view(np.int64)
    return ticks
