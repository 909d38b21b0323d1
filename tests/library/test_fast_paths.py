"""Panels and Cholesky, with plain QR as their oracle."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hopfit.axes import Frame
from hopfit.bases.term import Smoothness
from hopfit.problem import Problem, quietly
from hopfit.reduction.gram import compress
from hopfit.reduction.panels import panel_rows
from hopfit.reduction.samples import Samples
from tests.helpers import CONSTANT, fitted, harmonic, linear, polynomial, spec

DOMAIN = {"of": "t", "domain": [0, 100]}
BASES = {
    "harmonic": [CONSTANT, harmonic(100, order=30)],
    "tides": [polynomial(2), harmonic(12.42, 12, 23.93, 25.82, order=2, power=-1)],
    "polynomial": [polynomial(9)],
    "sine": [{"type": "sine", "order": 40, **DOMAIN}],
    "chebyshev": [{"type": "chebyshev", "degree": 15, **DOMAIN}],
    "high chebyshev": [{"type": "chebyshev", "degree": 60, **DOMAIN}],
    "bspline": [{"type": "bspline", "intervals": 37, **DOMAIN}],
    "periodic": [
        {"type": "bspline", "of": "t", "domain": [3, 40], "intervals": 20, "periodic": True}
    ],
    "rbf": [{"type": "rbf", "of": "t", "centers": list(range(0, 101, 3)), "width": 4}],
    "product": [
        {
            "type": "product",
            "factors": [{"type": "bspline", "intervals": 5, **DOMAIN}, harmonic(17)],
        }
    ],
}
SPACINGS = {
    "even": lambda rng, count: np.linspace(0, 100, count),
    "random": lambda rng, count: rng.uniform(0, 100, count),
    "bursts": lambda rng, count: rng.choice([0, 7, 50, 51, 97], count) + rng.uniform(0, 0.5, count),
    "repeated": lambda rng, count: rng.integers(0, 101, count).astype(float),
    "thinning": lambda rng, count: 100 * rng.random(count) ** 6,
}


@quietly
def reduced(problem, t, y, weights=None):
    """The fast path's rows, and the plain ones."""
    samples = Samples(problem.points({"t": t}), y, weights)
    frame = Frame({"t": 50})
    plain = samples.rows(problem.basis, frame)
    plain *= 1 if weights is None else np.sqrt(weights)[:, None]
    return np.concatenate(list(panel_rows(problem.basis, samples, frame))), plain


def assert_equivalent(rows, plain):
    triangle = np.linalg.qr(plain, mode="r")
    # A column that the samples barely touch is right in absolute terms only.
    scale = np.maximum(np.linalg.norm(triangle, axis=0), 1)
    error = (rows.T @ rows - triangle.T @ triangle) / np.outer(scale, scale)
    assert np.abs(error).max() < 1e-11


@given(
    st.integers(0, 2**32),
    st.sampled_from(list(BASES)),
    st.sampled_from(list(SPACINGS)),
    st.integers(500, 30_000),
    st.booleans(),
)
def test_panels_equal_plain_qr(seed, basis, spacing, count, weighted):
    rng = np.random.default_rng(seed)
    t = SPACINGS[spacing](rng, count)
    weights = rng.lognormal(size=count) if weighted else None
    problem = Problem(spec(*BASES[basis]))
    assert_equivalent(*reduced(problem, t, np.sin(t) + rng.normal(size=count), weights))


@pytest.mark.parametrize("spacing", ["random", "bursts"])
@pytest.mark.parametrize("basis", BASES)
def test_dense_samples_take_panels(basis, spacing, rng):
    t = SPACINGS[spacing](rng, 60_000)
    rows, plain = reduced(Problem(spec(*BASES[basis])), t, rng.normal(size=len(t)))
    assert len(rows) < len(t) / 10
    assert_equivalent(rows, plain)


@pytest.mark.parametrize(
    "term",
    [
        harmonic(100, order=400),
        {"type": "sine", "order": 800, **DOMAIN},
        {"type": "chebyshev", "degree": 800, **DOMAIN},
        {"type": "bspline", "intervals": 800, **DOMAIN},
    ],
)
def test_rounding_in_high_orders_does_not_fail_the_check(term, rng):
    rows, plain = reduced(Problem(spec(term)), rng.uniform(96, 97, 6000), rng.normal(size=6000))
    assert len(rows) < 300
    assert_equivalent(rows, plain)


def test_a_panel_that_fails_its_check_gives_way_to_plain_rows(rng):
    problem = Problem(spec(harmonic(3, order=10)))
    problem.basis.smoothness = Smoothness(bandwidth=problem.basis.smoothness.bandwidth / 10)
    rows, plain = reduced(problem, rng.uniform(0, 100, 30_000), rng.normal(size=30_000))
    assert len(rows) >= len(plain)
    assert_equivalent(rows, plain)


@given(st.integers(0, 2**32), st.integers(1, 40), st.floats(0, 8), st.booleans())
def test_cholesky_equals_qr_or_declines(seed, size, collinearity, has_empty_column):
    rng = np.random.default_rng(seed)
    design = rng.normal(size=(600, size)) + 10**collinearity * rng.normal(size=(600, 1))
    design *= 10 ** rng.uniform(-8, 8, size)
    rows = np.column_stack((design, rng.normal(size=600)))
    padded = np.insert(rows, 0, 0.0, axis=1) if has_empty_column else rows
    short = quietly(compress)(np.asfortranarray(padded))
    if short is None:
        assert collinearity > 0.5
        return
    expected = np.linalg.qr(rows, mode="r")
    expected *= np.sign(expected.diagonal())[:, None]
    # Each row against its own pivot, so that the weakest direction counts too.
    scale = np.linalg.norm(expected, axis=0)
    error = (short[:, has_empty_column:] - expected) / scale
    assert np.abs(error / (expected.diagonal() / scale)[:, None]).max() < 1e-10


@pytest.mark.parametrize(("level", "noise"), [(1e7, 0.01), (101325, 0.001), (5, 0)])
@pytest.mark.parametrize("count", [10**4, 10**5])
@pytest.mark.parametrize(
    "basis",
    [[polynomial(1)], [CONSTANT, linear("x")], [CONSTANT, linear("x", "z")]],
    ids=["polynomial", "one feature", "two features"],
)
def test_a_large_offset_does_not_hide_the_noise(basis, count, level, noise, rng):
    t = np.linspace(0, 1, count)
    y = level + 2 * t + noise * (-1.0) ** np.arange(count)
    model = fitted(spec(*basis), {"t": t, "x": t, "z": rng.normal(size=count), "y": y})
    assert model.statistics()["y"].residual_std == pytest.approx(noise, rel=1e-3, abs=1e-12)
