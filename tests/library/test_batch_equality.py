"""The streamed fit against batch solves."""

import mpmath
import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st

import hopfit
from tests.helpers import (
    CONSTANT,
    assert_close,
    batch_fit,
    fitted,
    harmonic,
    linear,
    polynomial,
    spec,
    split,
    values,
    waves,
)

seeds = st.integers(0, 2**32)


@given(seeds, st.integers(40, 1500), st.integers(1, 30), st.sampled_from([0.0, 0.1, 30.0]))
def test_any_chunking_and_order(seed, count, chunks, ridge):
    rng = np.random.default_rng(seed)
    t, x, w = rng.uniform(-2, 3, count), rng.normal(size=count), rng.uniform(0.2, 5, count)
    y = np.where(rng.random(count) < 0.1, np.nan, t + rng.normal(size=count))
    basis = polynomial(2), harmonic(1.3, order=2), linear("x")
    model = hopfit.Model(spec(*basis, ridge=ridge, row_weight="w", outputs={"y": {"weight": 3}}))
    cuts = np.sort(rng.choice(np.arange(1, count), chunks - 1, replace=False))
    for rows in np.split(rng.permutation(count), cuts):
        model.update({"t": t[rows], "x": x[rows], "y": y[rows], "w": w[rows]})
        if rng.random() < 0.2:
            model.coefficients()
    seen = ~np.isnan(y)
    design = np.column_stack((np.vander(t, 3, increasing=True), waves(t, 1.3, 2), x))[seen]
    q, p = batch_fit(design, y[seen], 3 * w[seen], ridge)
    state = model.state()
    assert_close(state.q, q, 1e-10)
    assert_close(state.P, p, 1e-10)
    assert_close(state.r, -(3 * w[seen] @ (design @ q - y[seen]) ** 2 + ridge * q @ q) / 2, 1e-10)
    assert model.rows == seen.sum()


def test_errors_intervals_and_statistics_match_statsmodels(rng):
    x, w = rng.normal(size=(2, 60)), rng.uniform(0.5, 4, 60)
    y = 1 + x[0] - 2 * x[1] + rng.normal(size=60) / np.sqrt(w)
    model_spec = spec(CONSTANT, linear("a", "b"), time=None, row_weight="w")
    model_spec["outputs"]["y"]["weight"] = 7
    model = fitted(model_spec, *split({"a": x[0], "b": x[1], "w": w, "y": y}, 11))
    reference = sm.WLS(y, sm.add_constant(x.T), w).fit()
    assert_close(model.coefficients()["y"].std_errors, reference.bse)
    statistics = model.statistics()["y"]
    assert_close(statistics.r_squared, reference.rsquared)
    assert_close(statistics.residual_std, reference.scale**0.5)
    assert statistics.degrees_of_freedom == reference.df_resid
    ours = model.predict({"a": [0.5, 3], "b": [1, -1]}, level=0.9)["y"]
    theirs = reference.get_prediction([[1, 0.5, 1], [1, 3, -1]], weights=1).summary_frame(0.1)
    assert_close(
        [ours.mean, ours.std, ours.lower, ours.upper],
        theirs[["mean", "mean_se", "obs_ci_lower", "obs_ci_upper"]].T,
    )


@pytest.mark.parametrize("integrator", ["rk4", "rk4-direct"])
@pytest.mark.parametrize("form", ["matrix", "ridge"])
def test_priors_against_the_normal_equations(form, integrator, rng):
    a, b = rng.normal(size=(4, 3)), rng.normal(size=4)
    prior = {"A": a, "b": b}
    if form == "ridge":
        prior = {"ridge": [1, 4, 9], "mean": [1, -2, 3]}
        a, b = np.diag([1.0, 2, 3]), np.array([1.0, -4, 9])
    model = hopfit.Model(spec(polynomial(2), prior=prior, learner={"integrator": integrator}))
    assert_close(model.state().q, np.linalg.lstsq(a, b)[0])
    t, y = rng.uniform(2, 5, 30), rng.normal(size=30)
    model.update({"t": t, "y": y})
    design = np.vander(t, 3, increasing=True)
    p = np.linalg.inv(design.T @ design + a.T @ a)
    q = p @ (design.T @ y + a.T @ b)
    tolerance = 1e-10 if integrator == "rk4" else 1e-7
    assert_close(model.state().P, p, tolerance)
    assert_close(model.state().q, q, tolerance)
    # The Hopf formula at x = 0.
    r = b @ (a @ q) - np.sum((a @ q) ** 2) / 2 - np.sum((design @ q - y) ** 2) / 2
    assert_close(model.state().r, r, tolerance)


def exact_polynomial(t, y, ridge):
    """q, the roots of P's diagonal and the fitted values, from 300-digit arithmetic."""
    with mpmath.workdps(300):
        design = mpmath.matrix([[mpmath.mpf(x) ** k for k in range(len(ridge))] for x in t])
        p = (design.T * design + mpmath.diag(ridge)) ** -1
        q = p * design.T * mpmath.matrix(y)
        spreads = [mpmath.sqrt(p[k, k]) for k in range(len(ridge))]
        return [np.array(list(column), float) for column in (q, spreads, design * q)]


@pytest.mark.parametrize("ridge", [[1] * 4, [1e-9] * 4, [0, 1, 1, 1], [0, 0, 0, 1]])
@pytest.mark.parametrize("start", [2000.0, 1.7e9])
def test_a_prior_about_a_distant_origin_against_exact_arithmetic(start, ridge, rng):
    t, y = start + np.arange(30.0), rng.normal(size=30) + np.arange(30.0)
    model = fitted(spec(polynomial(3), ridge=ridge), *split({"t": t, "y": y}, 4))
    *_, expected = exact_polynomial(t, y, ridge)
    assert_close(model.predict({"t": t})["y"].mean, expected, 1e-9)
    assert np.isfinite(values(model)).all()


@pytest.mark.parametrize("ridge", [1e-9, 1, 1e6])
def test_coefficients_about_a_distant_origin_are_right_or_null(ridge, rng):
    t, y = 1.7e9 + np.arange(30.0), rng.normal(size=30) + np.arange(30.0)
    result = fitted(spec(polynomial(5), ridge=ridge), {"t": t, "y": y}).coefficients()
    q, spreads, _ = exact_polynomial(t, y, [ridge] * 6)
    known = ~np.isnan(result["y"].values)
    assert known[1:].any()
    assert (np.abs(result["y"].values - q) < 1e-3 * np.maximum(spreads, np.abs(q)))[known].all()
    assert not known.all()
    assert "nearer `origin`" in result.notes[0]


def test_the_centre_follows_the_data_away_from_a_stray_first_row():
    t = np.concatenate(([0.0], 1e6 + np.arange(2000.0)))
    y = np.concatenate(([0.0], np.sin(np.arange(2000.0))))
    model = fitted(spec(polynomial(2)), *split({"t": t, "y": y}, 1))
    expected = np.polynomial.Polynomial.fit(t, y, 2)(t)
    np.testing.assert_allclose(model.predict({"t": t})["y"].mean, expected, atol=1e-9)


def test_a_weak_ridge_splits_collinear_columns_evenly(rng):
    a = rng.normal(size=500)
    y = 2 * a + rng.normal(size=500)
    model = fitted(spec(linear("a", "b"), time=None, ridge=1e-18), {"a": a, "b": a, "y": y})
    assert_close(values(model), [a @ y / (a @ a) / 2] * 2, 1e-9)


def test_only_what_repeated_terms_leave_open_is_null(rng):
    t, y = rng.uniform(0, 9, 3000), rng.normal(size=3000)
    model = fitted(spec(CONSTANT, polynomial(2)), *split({"t": t, "y": y}, 1))
    reference = sm.OLS(y, np.vander(t, 3, increasing=True)).fit()
    result = model.coefficients()
    assert_close(result["y"].values, [np.nan, np.nan, *reference.params[1:]], 1e-10)
    assert_close(result["y"].std_errors, [np.nan, np.nan, *reference.bse[1:]], 1e-10)
    assert_close(model.predict({"t": t})["y"].mean, reference.fittedvalues, 1e-10)
    assert "only 3 of 4" in result.notes[0]


def test_outputs_are_fitted_apart(rng):
    t, u, v = np.arange(40.0), *rng.normal(size=(2, 40))
    outputs = {"u": {}, "v": {"weight": 5}}
    model = hopfit.Model(spec(polynomial(1), outputs=outputs, ridge=[1, 1, 2, 2]))
    model.update({"t": t[:25], "u": u[:25], "v": v[:25]})
    receipt = model.update({"t": t[25:], "u": u[25:]})
    assert list(receipt.outputs) == ["u"]
    design = np.vander(t, 2, increasing=True)
    first, second = batch_fit(design, u, 1, 1), batch_fit(design[:25], v[:25], 5, 2)
    state = model.state()
    assert state.names == ["u: 1", "u: t", "v: 1", "v: t"]
    assert_close(state.q, [*first[0], *second[0]])
    assert_close(state.P, np.block([[first[1], np.zeros((2, 2))], [np.zeros((2, 2)), second[1]]]))
    assert_close(model.predict({"t": t})["v"].mean, design @ second[0])


@pytest.mark.parametrize("scale", [1e-140, 1e140])
@pytest.mark.parametrize("count", [20, 20_000])
def test_extreme_units(scale, count, rng):
    x, y = rng.normal(size=(2, count))
    model = fitted(spec(CONSTANT, linear("x"), time=None), {"x": x * scale, "y": y * scale})
    reference = sm.OLS(y, sm.add_constant(x)).fit()
    assert_close(values(model) / [scale, 1], reference.params, 1e-10)
    assert_close(model.coefficients()["y"].std_errors / [scale, 1], reference.bse, 1e-10)


def test_a_chunk_that_would_overflow_changes_nothing():
    model = fitted(spec(polynomial(3)), {"t": np.arange(9.0), "y": np.arange(9.0)})
    for t in ([1e120], [1, 1e120]):
        with pytest.raises(hopfit.InvalidData, match="rescale the input"):
            model.update({"t": t, "y": np.ones(len(t))})
    assert_close(values(model), [0, 1, 0, 0])


def test_a_receipt_scores_the_model_from_before_the_chunk(rng):
    t, y = np.arange(9000.0), rng.normal(size=9000)
    model = hopfit.Model(spec(polynomial(1), harmonic(5000, order=4)))
    assert np.isnan(model.update({"t": t[:6000], "y": y[:6000]}).outputs["y"].rmse)
    forecast = model.predict({"t": t[6000:]})["y"].mean
    receipt = model.update({"t": t[6000:], "y": y[6000:]})
    assert_close(receipt.outputs["y"].rmse, np.sqrt(np.mean((forecast - y[6000:]) ** 2)))
