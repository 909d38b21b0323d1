"""CSV as loggers and spreadsheets save it."""

import csv
import io
import itertools
import re
from collections.abc import Collection
from functools import reduce
from typing import Any

lazy import pyarrow as pa
lazy import pyarrow.compute as pc
lazy from pyarrow import csv as arrow_csv

from hopfit.errors import InvalidData, quoted
from hopfit.tables.table import Column, Table, loosely

_SEPARATORS = ",;\t|"
# How far down the header may lie, below titles and comments.
_PREAMBLE_LINES = 500
_PREAMBLE_CHARACTERS = 2**20
_MAX_COLUMNS = 16_384
_FILLER = re.compile(r"""[\s,;|"]*|\s*#(\s.*)?""", re.DOTALL)
_DATA = re.compile(r'\s*"?[+-]?\d')
_DECIMAL_COMMA = r"^\s*[+-]?\d*,\d+([eE][+-]?\d+)?\s*$"
_DECIMAL_POINT = r"^\s*[+-]?\d*\.\d+([eE][+-]?\d+)?\s*$"
_THOUSANDS = r"^\s*[+-]?[1-9]\d{0,2},\d{3}\s*$"


def read_delimited(text: str, wanted: Collection[str]) -> Table:
    """The header is the line that names the most wanted columns, which also fixes the separator."""
    lines = io.StringIO(text[:_PREAMBLE_CHARACTERS], newline="")
    head = list(itertools.islice(lines, _PREAMBLE_LINES))
    names, separator, header_line = _find_header(head, {loosely(name) for name in wanted})
    # Header and rows may disagree about a separator at the end of the line.
    while names and not names[-1].strip():
        names.pop()
    first_row = next((line for line in head[header_line + 1 :] if not _FILLER.fullmatch(line)), "")
    width = max(len(names), len(_split(first_row, separator)))
    if width > _MAX_COLUMNS:
        raise InvalidData(f"The table has {width:,} columns, and the limit is {_MAX_COLUMNS:,}.")
    body = text[sum(map(len, head[: header_line + 1])) :]
    columns = _without_blank_rows(_read_cells(body, separator, width, header_line + 1))
    if any(not pc.all(_is_blank(column), min_count=0).as_py() for column in columns[len(names) :]):
        raise InvalidData(
            f"Rows have more cells than the header's {len(names)} names. Name every column; "
            "numbers with decimal commas need quotes, or semicolons between them."
        )
    table = Table(names, columns.__getitem__)
    if separator != "," or '"' in body:
        _read_decimal_commas(columns, table.find(wanted).values(), separator)
    return table


def _split(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []


def _find_header(lines: list[str], wanted: set[str]) -> tuple[list[str], str, int]:
    best: tuple[list[str], str, int] = ([], ",", 0)
    best_score = (-1, False)
    for index, line in enumerate(lines):
        if _FILLER.fullmatch(line) and "#" not in line:
            continue
        if best_score[0] > 0 and all(map(_DATA.match, lines[index : index + 4])):
            break
        # On a tie, the separator that splits the line into more names wins. NumPy writes its
        # header as a comment.
        splits = [(_split(line.removeprefix("# "), mark), mark) for mark in _SEPARATORS]
        names, separator = max(splits, key=lambda split: (_count(split[0], wanted), len(split[0])))
        score = (_count(names, wanted), not line.startswith("#"))
        if score > best_score:
            best, best_score = (names, separator, index), score
        if score == (len(wanted), True):
            break
    return best


def _count(names: list[str], wanted: set[str]) -> int:
    return len(wanted.intersection(map(loosely, names)))


def _read_cells(body: str, separator: str, width: int, lines_above: int) -> list[Column]:
    if not width or not body or body.isspace():
        return [pa.array([], pa.string())] * width
    ragged = []

    def on_ragged(row: Any) -> str:
        if _FILLER.fullmatch(row.text):
            return "skip"
        ragged.append(row)
        return "error"

    labels = list(map(str, range(width)))
    data = body.encode() + b"\n"
    if b' "' in data:  # Arrow takes a quote after a space for part of the cell.
        data = re.sub(rb'(%s) +"' % re.escape(separator.encode()), rb'\1"', data)
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(data),
            arrow_csv.ReadOptions(column_names=labels, use_threads=False, block_size=len(data) + 1),
            arrow_csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, invalid_row_handler=on_ragged
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(labels, pa.string())),
        )
    except pa.ArrowInvalid as error:
        if not ragged:
            raise InvalidData(f"The CSV text cannot be read: {error}.") from None
        row = ragged[0]
        raise InvalidData(
            f"Row {row.number} below the header on line {lines_above} has {row.actual_columns} "
            f"cell(s) where the table has {width}: {quoted(row.text)}. Mend or remove it."
        ) from None
    if len(table) and table[-1][-1].as_py().endswith("\n") and not body.rstrip().endswith('"'):
        raise InvalidData(f"Row {len(table)} opens a quote that is never closed. Close it.")
    return list(table.columns)


def _is_blank(column: Column) -> Column:
    return pc.equal(pc.utf8_trim_whitespace(column), "")


def _without_blank_rows(columns: list[Column]) -> list[Column]:
    if not columns or not pc.any(_is_blank(columns[0])).as_py():
        return columns
    filled = pc.invert(reduce(pc.and_, map(_is_blank, columns)))
    return [column.filter(filled) for column in columns]


def _read_decimal_commas(columns: list[Column], used: Collection[int], separator: str) -> None:
    """Rewrites 12,5 as 12.5, unless the commas could be separating thousands."""

    def count(pattern: str) -> int:
        matches = (pc.match_substring_regex(columns[index], pattern) for index in used)
        return sum(pc.sum(match, min_count=0).as_py() for match in matches)

    commas = count(_DECIMAL_COMMA)
    if not commas or count(_DECIMAL_POINT) or (separator != ";" and count(_THOUSANDS) == commas):
        return
    for index in used:
        column = columns[index]
        is_number = pc.match_substring_regex(column, _DECIMAL_COMMA)
        columns[index] = pc.if_else(is_number, pc.replace_substring(column, ",", "."), column)
