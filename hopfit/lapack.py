"""The LAPACK routines that can run long, called so that other threads keep running.

SciPy's Python wrappers hold the interpreter lock, which would stall a server's event loop for a
whole solve. These are the same routines, through the table that SciPy exports for Cython.
Matrices are float64 and stored by column.
"""

import ctypes
from functools import cache
from typing import Any

import numpy as np
import scipy
from scipy.linalg import bandwidth, cython_lapack

from hopfit.arrays import Floats, Ints

_BLOCK = 16  # Reflectors applied together. Near the best from 100 to 1,000 columns.

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


@cache
def _integer() -> Any:
    is_wide = scipy.show_config("dicts")["Build Dependencies"]["blas"]["cython blas ilp64"]
    return ctypes.c_int64 if is_wide else ctypes.c_int


@cache
def _routine(name: str, arguments: int) -> Any:
    capsule = cython_lapack.__pyx_capi__[name]
    signature = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * arguments)
    return signature(_capsule_pointer(capsule, _capsule_name(capsule)))


def _call(name: str, *arguments: bytes | int | Floats | Ints) -> None:
    integer = _integer()
    info = integer()
    pointers: list[object] = []
    for argument in arguments:
        if isinstance(argument, np.ndarray):
            pointers.append(argument.ctypes.data)
        else:
            is_flag = isinstance(argument, bytes)
            pointers.append(argument if is_flag else ctypes.byref(integer(argument)))
    _routine(name, len(pointers) + 1)(*pointers, ctypes.byref(info))
    if info.value:
        raise np.linalg.LinAlgError(f"{name} failed with code {info.value}")


def _copy(matrix: Floats) -> Floats:
    return np.array(matrix, dtype=np.float64, order="F")


def add_rows(triangle: Floats, rows: Floats) -> Floats:
    """The upper triangle R' with R'ᵀR' = RᵀR + rowsᵀrows, by Householder reflections."""
    m, n = rows.shape
    if triangle.shape != (n, n):
        raise ValueError(f"rows of {n} columns cannot join a {triangle.shape} triangle")
    result = _copy(triangle)
    if m:
        block = min(_BLOCK, n)
        reflectors, work = np.empty((2, block * n))
        # Rows that end in a triangle of their own take a third of the work.
        tail = n if m >= n > block and not bandwidth(rows[-n:])[0] else 0
        _call("dtpqrt", m, n, tail, block, result, n, _copy(rows), m, reflectors, block, work)
    return result


def invert_triangle(triangle: Floats) -> Floats:
    inverse = _copy(triangle)
    if n := len(inverse):
        _call("dtrtri", b"U", b"N", n, inverse, n)
    return inverse


def pivoted_qr(matrix: Floats, target: Floats) -> tuple[Floats, Floats, Ints]:
    """R, Qᵀ target and the column order, where matrix[:, order] = QR."""
    m, n = matrix.shape
    factored, rotated, k = _copy(matrix), _copy(target), min(m, n)
    if not k:
        return factored, rotated, np.arange(n)
    order = np.zeros(n, _integer())
    scales, work = np.empty(k), np.empty(64 * (n + 1) + 8192)
    _call("dgeqp3", m, n, factored, m, order, scales, work, len(work))
    _call("dormqr", b"L", b"T", m, 1, k, factored, m, scales, rotated, m, work, len(work))
    return np.triu(factored[:k]), rotated[:k], order.astype(np.intp) - 1
