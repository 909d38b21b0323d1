"""Tables in requests."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from hopfit.errors import InvalidInput, quoted
from hopfit.problem import Problem
from hopfit.tables.formats import read_table
from hopfit.tables.table import Table, as_table

MAX_BODY_BYTES = 64 * 2**20
# Rows × used columns of a request, or numbers in a reply.
MAX_CELLS = 2**24

_LOST_PLUS = re.compile(r"(:\d\d(?:\.\d+)?) (\d\d(?::?\d\d)?)$")


@dataclass(frozen=True, slots=True)
class Body:
    content: bytes
    media_type: str

    def table(self, problem: Problem) -> Table:
        table = read_table(self.content, self.media_type, problem.columns)
        return replace(table, max_cells=MAX_CELLS)


@dataclass(frozen=True, slots=True)
class QueryTable:
    """Columns written as ?t=1,2,3."""

    parameters: Sequence[tuple[str, str]]

    def table(self, problem: Problem) -> Table:
        columns: dict[str, list[str]] = {}
        for name, cells in self.parameters:
            columns.setdefault(name, []).extend(map(restore_plus, cells.split(",")))
        table = as_table(columns)
        known = table.find(problem.columns).values()
        if unknown := [name for index, name in enumerate(table.names) if index not in known]:
            inputs = ", ".join(map(quoted, problem.inputs[:12])) or "none"
            raise InvalidInput(
                f"{quoted(unknown[0])} is neither an option nor an input. The inputs are: {inputs}."
            )
        return replace(table, max_cells=MAX_CELLS)


def restore_plus(time: str) -> str:
    """In a query, the + of an offset such as +02:00 arrives as a space."""
    return _LOST_PLUS.sub(r"\1+\2", time)
