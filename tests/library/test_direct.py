"""The paper's literal RK4 on (P, q, r)."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp

import hopfit
from hopfit.learners import rk4_direct
from tests.helpers import (
    BASE,
    BASE_P,
    BASE_Q,
    BASE_SPEC,
    CONSTANT,
    assert_close,
    fitted,
    harmonic,
    polynomial,
    spec,
    split,
)

DIRECT = {"learner": {"integrator": "rk4-direct"}}


def flat(model):
    state = model.state()
    return np.array([*state.P.ravel(), *state.q, state.r])


def test_rows_under_sum():
    state = fitted(BASE_SPEC | DIRECT, BASE).state()
    assert_close(state.q, BASE_Q, 1e-8)
    assert_close(state.P, BASE_P, 1e-8)


def test_both_integrators_converge_to_the_riccati_flow(monkeypatch):
    def flow(s, state):
        p, q, g = state[:4].reshape(2, 2), state[4:6], np.array([1, s])
        error = g @ q - np.sin(3 * s)
        return [*-np.outer(p @ g, p @ g).ravel(), *(-error * p @ g), -(error**2) / 2]

    start = [0.01, 0, 0, 0.01, 0, 0, 0]
    exact = solve_ivp(flow, (0, 1), start, "DOP853", rtol=1e-13, atol=1e-16).y[:, -1]
    steps, step = [], rk4_direct._step_across
    monkeypatch.setattr(rk4_direct, "_step_across", lambda *a: steps.append(1) or step(*a))

    def error(count, learner):
        model = hopfit.Model(spec(polynomial(1), loss="integral", ridge=100) | learner)
        t = np.linspace(0, 1, count + 1)
        model.update({"t": t, "y": np.sin(3 * t)}, start=0, end=1)
        return np.abs(flat(model) - exact).max()

    for learner in ({}, DIRECT):
        coarse, fine = error(256, learner), error(1024, learner)
        assert fine < min(coarse / 150, 1e-12)
    assert len(steps) > 300


@pytest.mark.parametrize("loss", ["integral", "sum"])
def test_a_stiff_problem_stays_finite_and_right(loss, rng):
    t = np.arange(3000) / 30
    table = {"t": t, "y": np.sin(t) + rng.normal(0, 0.3, 3000)}
    stiff = spec(CONSTANT, harmonic(40, order=8, power=1), ridge=1e-3)
    stiff["outputs"]["y"] = {"loss": loss, "weight": 100}
    direct, default = (fitted(s, *split(table, 1000)) for s in (stiff | DIRECT, stiff))
    assert_close(direct.state().q, default.state().q, 1e-6)
    assert_close(direct.state().P, default.state().P, 1e-6)
    assert_close(direct.state().r, default.state().r, 1e-6)
    assert_close(
        direct.coefficients()["y"].std_errors, default.coefficients()["y"].std_errors, 1e-6
    )


def test_uneven_weighted_samples_with_outages(rng):
    t = np.concatenate((np.arange(500.0), 600 + rng.exponential(size=300).cumsum()))
    table = {"t": t, "y": rng.normal(size=800), "w": rng.uniform(1, 2, 800)}
    mild = spec(CONSTANT, harmonic(90), loss="integral", ridge=1e4, row_weight="w")
    direct, default = fitted(mild | DIRECT, table).state(), fitted(mild, table).state()
    # Noise is not smooth, so a literal step is off by a fraction of hλGPGᵀ, here up to 4e-4.
    for part in "Pqr":
        assert_close(getattr(direct, part), getattr(default, part), 1e-4)


def test_refusals_change_nothing():
    model = fitted(BASE_SPEC | DIRECT, BASE)
    before = flat(model)
    with pytest.raises(hopfit.TooStiff, match="too long"):
        model.update({"t": np.arange(10**6), "y": np.zeros(10**6)})
    with pytest.raises(hopfit.TooStiff, match="rounding"):
        model.update({"t": [4, 1e12], "y": [1, 1]})
    assert (flat(model) == before).all()


@pytest.mark.parametrize("ridge", [None, [0, 1]])
def test_it_needs_a_prior_on_every_coefficient(ridge):
    with pytest.raises(hopfit.InvalidSpec, match=r"P\(0\)"):
        hopfit.Model(spec(polynomial(1), ridge=ridge) | DIRECT)
