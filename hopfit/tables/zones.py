"""Local times to instants."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

import numpy as np

from hopfit.arrays import Ticks
from hopfit.errors import quoted
from hopfit.tables.cells import bad_cell

NO_TIME = np.iinfo(np.int64).min
_DAY = 86_400 * 10**9
_EPOCH = datetime(1970, 1, 1)


def _zone(name: str) -> tzinfo:
    if re.fullmatch(r"[+-]\d\d:\d\d", name):
        return datetime.strptime(name, "%z").tzinfo or UTC
    return ZoneInfo(name)


def check_zone(name: str) -> str:
    try:
        _zone(name)
    except ValueError, KeyError, OSError:
        raise ValueError(
            f'{quoted(name)} is not a time zone. Write a name such as "Europe/Berlin", or "-04:00"'
        ) from None
    return name


def to_utc(local: Ticks, zone_name: str, column: str) -> Ticks:
    """Arrow's own conversion is not used, as it drops daylight saving after 2037."""
    if zone_name == "UTC":
        return local
    zone = _zone(zone_name)

    def offsets(moment: int) -> set[int]:
        """Two, for a time that a clock change repeats or skips."""
        wall = _EPOCH + timedelta(microseconds=moment // 1000)
        choices = (zone.utcoffset(wall.replace(fold=fold)) or timedelta() for fold in (0, 1))
        return {offset // timedelta(microseconds=1) * 1000 for offset in choices}

    rows = np.flatnonzero(local != NO_TIME)
    days, day_of_row = np.unique(local[rows] // _DAY, return_inverse=True)
    daily = [offsets(day * _DAY) | offsets((day + 1) * _DAY) for day in days.tolist()]
    instants = local.copy()
    instants[rows] -= np.array([min(day) for day in daily], np.int64)[day_of_row]
    for row in rows[np.array([len(day) > 1 for day in daily], bool)[day_of_row]].tolist():
        offset, *others = offsets(int(local[row]))
        if others:
            raise bad_cell(
                column,
                row,
                str(np.datetime64(int(local[row]), "ns").astype("M8[s]")),
                f"is repeated or skipped by a clock change in {zone_name}. Write times with "
                'their offset, or give the logger\'s fixed offset as `timezone`, such as "+01:00".',
            )
        instants[row] = local[row] - offset
    return instants
