"""Tables from bytes, by media type."""

import codecs
from collections.abc import Collection

import pydantic_core
lazy import pyarrow as pa

from hopfit.errors import InvalidData, UnsupportedFormat, quoted
from hopfit.tables.delimited import read_delimited
from hopfit.tables.table import Table, as_table

JSON = "application/json"
NDJSON = "application/x-ndjson"
CSV = "text/csv"
ARROW = "application/vnd.apache.arrow.stream"


def read_table(body: bytes, media_type: str, wanted: Collection[str]) -> Table:
    """`wanted` names the columns that the model can use."""
    if media_type not in (JSON, NDJSON, CSV, ARROW):
        raise UnsupportedFormat(
            f"Tables cannot be read from {quoted(media_type)}. "
            f"Set Content-Type to {JSON}, {NDJSON}, {CSV} or {ARROW}."
        )
    if media_type == ARROW:
        return _read_arrow(body)
    body = body.removeprefix(codecs.BOM_UTF8)
    if not body or body.isspace():
        raise InvalidData("The body is empty. Send a table with at least one row.")
    if media_type == JSON:
        return as_table(_read_json(body, "The body"))
    if media_type == NDJSON:
        lines = enumerate(body.splitlines(), 1)
        return as_table([_read_json(line, f"Line {n}") for n, line in lines if line.strip()])
    try:
        return read_delimited(body.decode(), wanted)
    except UnicodeDecodeError as error:
        raise InvalidData(f"Byte {error.start + 1} is not UTF-8. Save the file as UTF-8.") from None


def _read_json(text: bytes, place: str) -> object:
    try:
        # Python's own json module writes missing values as NaN.
        return pydantic_core.from_json(text, allow_inf_nan=True, cache_strings="keys")
    except ValueError as error:
        raise InvalidData(
            f"{place} is not valid JSON: {error}. If it is another format, set Content-Type."
        ) from None


def _read_arrow(body: bytes) -> Table:
    try:
        table = pa.ipc.open_stream(body).read_all()
        table.validate(full=True)
        return Table(table.column_names, table.column)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InvalidData(f"The body is not a valid Arrow IPC stream: {error}.") from None
