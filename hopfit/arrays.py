"""The array types that the library passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[np.intp]
type Mask = NDArray[np.bool_]
# An input's values: float64, or for datetimes int64 nanoseconds since 1970 UTC.
type Ticks = NDArray[Any]
type Tick = int | float

EPSILON = 2.0**-52


def as_json(values: Ticks) -> Any:
    """An array as lists. Datetimes become ISO 8601 text, no longer than they need."""
    if values.dtype.kind != "M":
        return values.tolist()
    nanoseconds = values[~np.isnat(values)].view(np.int64)
    sizes: dict[Any, int] = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
    unit = next(unit for unit, size in sizes.items() if not (nanoseconds % size).any())
    text: Any = np.datetime_as_string(values, unit, timezone="UTC").astype(object)
    text[np.isnat(values)] = None
    return text.tolist()
