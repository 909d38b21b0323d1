"""Structs to bytes and back, with a format version and a checksum.

The layout is b"hopfit", the format as 2 bytes, a CRC-32 as 4, then MessagePack. Stored data must
open in every later release: add fields only with defaults, and for any other change raise `FORMAT`
and migrate the older ones in `decode`.
"""

import struct
import zlib
from typing import Any

import msgspec
import numpy as np
from scipy.linalg import bandwidth, lapack

from hopfit.errors import Unreadable

FORMAT = 1
_MAGIC = b"hopfit"
_HEADER = struct.Struct("<6sHI")


def encode(value: msgspec.Struct) -> bytes:
    body = msgspec.msgpack.encode(value, enc_hook=_from_array)
    return _HEADER.pack(_MAGIC, FORMAT, zlib.crc32(body)) + body


def decode[T: msgspec.Struct](data: bytes, kind: type[T]) -> T:
    magic, version, checksum = _HEADER.unpack(data[: _HEADER.size].ljust(_HEADER.size))
    body = memoryview(data)[_HEADER.size :]
    if magic == _MAGIC and version > FORMAT:
        raise Unreadable(f"The data has format {version}, and this release reads up to {FORMAT}.")
    if magic != _MAGIC or version < 1 or zlib.crc32(body) != checksum:
        raise Unreadable("The stored data fails its checksum. Restore the store from a backup.")
    return msgspec.msgpack.decode(body, type=kind, dec_hook=_to_array)


def _from_array(array: Any) -> object:
    """[type, shape, bytes by row], or for an upper triangle its packed columns."""
    is_square = array.ndim == 2 and array.shape[0] == array.shape[1] > 2
    if is_square and bandwidth(array)[0] == 0:
        return "triangle", array.shape, lapack.dtrttp(array)[0].astype("<f8", copy=False).data
    kind = "<i8" if array.dtype.kind == "i" else "<f8"
    return kind, array.shape, np.ascontiguousarray(array, kind).ravel().data


def _to_array(_: type, stored: Any) -> object:
    kind, shape, data = stored
    if kind == "triangle":
        return lapack.dtpttr(shape[0], np.frombuffer(data, "<f8"))[0]
    return np.frombuffer(data, kind).reshape(shape)
