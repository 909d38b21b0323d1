"""NIST's certified linear least-squares problems."""

import re

import numpy as np
import pytest

from tests.helpers import CONSTANT, DATA, fitted, linear, needs_data, polynomial, spec, split

pytestmark = needs_data

CHUNK_SIZES = [1, 5, 1000]
BASES = {
    "Norris": [polynomial(1, "x1")],
    "Pontius": [polynomial(2, "x1")],
    "NoInt1": [linear("x1")],
    "NoInt2": [linear("x1")],
    "Filip": [polynomial(10, "x1")],
    "Longley": [CONSTANT, linear("x1", "x2", "x3", "x4", "x5", "x6")],
    **{f"Wampler{k}": [polynomial(5, "x1")] for k in range(1, 6)},
}


def load(name):
    text = (DATA / "nist" / f"{name}.dat").read_text()
    certified = np.array(re.findall(r"^\s+B\d+\s+(\S+)\s+(\S+)", text, re.MULTILINE), float)
    deviation = float(re.search(r"Residual\s+Standard Deviation\s+(\S+)", text)[1])
    y, *inputs = np.loadtxt(text.splitlines()[60:]).T
    return {"y": y} | {f"x{k}": x for k, x in enumerate(inputs, 1)}, *certified.T, deviation


def digits(actual, certified):
    """The log relative error, which NIST makes absolute where the certified value is zero."""
    error = np.abs(actual - certified) / np.where(certified == 0, 1, np.abs(certified))
    return -np.log10(np.max(error) + 1e-16)


def kept_digits(name, size):
    """In the coefficients, their standard errors and the residual deviation."""
    table, estimates, errors, deviation = load(name)
    model = fitted(spec(*BASES[name], time=None), *split(table, size))
    result = model.coefficients()["y"]
    return (
        digits(result.values, estimates),
        digits(result.std_errors, errors),
        digits(model.statistics()["y"].residual_std, np.array(deviation)),
    )


@pytest.mark.parametrize("size", CHUNK_SIZES)
@pytest.mark.parametrize("name", BASES)
def test_certified_digits(name, size):
    in_values, in_errors, in_deviation = kept_digits(name, size)
    assert in_values >= (5.5 if name == "Wampler5" else 6)
    assert in_errors >= 6
    assert in_deviation >= 6
