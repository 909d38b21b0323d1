"""Specs, oracles and data that many tests share."""

import io
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import hopfit

ROOT = Path(__file__).parents[1]
DATA = ROOT.parent / "shared" / "data"
needs_data = pytest.mark.skipif(
    not DATA.is_dir(), reason="the public data is not in ../shared/data"
)

CONSTANT = {"type": "constant"}
BASE = {"t": [0, 1, 2, 3], "y": [1, 3, 5, 7]}
BASE_Q = np.array([36, 74]) / 39
BASE_P = np.array([[15, -6], [-6, 5]]) / 39


def polynomial(degree, of="t", **more):
    return {"type": "polynomial", "of": of, "degree": degree, **more}


def harmonic(*periods, of="t", **more):
    return {"type": "harmonic", "of": of, "periods": list(periods), **more}


def linear(*names):
    return {"type": "linear", "of": list(names)}


def spec(*basis, time="t", loss=None, ridge=None, **more):
    """One output, y."""
    result = {"basis": list(basis), "outputs": {"y": {"loss": loss} if loss else {}}}
    result |= {"time": time} if time else {}
    result |= {"prior": {"ridge": ridge}} if ridge is not None else {}
    return result | more


BASE_SPEC = spec(polynomial(1), ridge=1)
DATETIMES = {"column": "t", "kind": "datetime"}


def split(table, size):
    count = len(next(iter(table.values())))
    for start in range(0, count, size):
        yield {name: column[start : start + size] for name, column in table.items()}


def arrow(columns):
    """The body of an Arrow IPC stream."""
    table, sink = pa.table(columns), io.BytesIO()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue()


def fitted(model_spec, *tables):
    model = hopfit.Model(model_spec)
    for table in tables:
        model.update(table)
    return model


def values(model, name="y"):
    return model.coefficients()[name].values


def batch_fit(design, y, weights=1.0, ridge=0.0):
    """Coefficients by NumPy's SVD, and P by inversion."""
    root = np.sqrt(np.broadcast_to(weights, len(y)))
    rows = np.vstack((design * root[:, None], np.sqrt(ridge) * np.eye(design.shape[1])))
    target = np.concatenate((y * root, np.zeros(design.shape[1])))
    return np.linalg.lstsq(rows, target)[0], np.linalg.inv(rows.T @ rows)


def waves(t, period, order):
    angles = 2 * np.pi * np.outer(t, np.arange(1, order + 1)) / period
    return np.stack((np.cos(angles), np.sin(angles)), axis=2).reshape(len(t), -1)


def assert_close(actual, expected, tolerance=1e-12):
    """Relative to the largest expected value."""
    expected = np.asarray(expected, float)
    atol = tolerance * np.nanmax(np.abs(expected))
    np.testing.assert_allclose(np.asarray(actual, float), expected, rtol=0, atol=atol, strict=False)
