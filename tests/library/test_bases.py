"""Each basis against its definition, evaluated another way."""

import numpy as np
import pytest
from scipy.interpolate import BSpline

import hopfit
from tests.helpers import (
    CONSTANT,
    DATETIMES,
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

SPLINE = {"type": "bspline", "of": "t", "domain": [1, 9], "intervals": 4}


def periodic_cubic(t):
    bump = BSpline.basis_element(np.arange(5), extrapolate=False)
    return np.column_stack([bump(((t - 1) / 2 + 3 - k) % 4) for k in range(4)])


DEFINITIONS = {
    "constant": (CONSTANT, lambda t, x: np.ones((len(t), 1))),
    "linear": (linear("x", "t"), lambda t, x: np.column_stack((x, t))),
    "polynomial": (polynomial(3, origin=2), lambda t, x: np.vander(t - 2, 4, increasing=True)),
    "harmonic": (
        harmonic(7, 2.2, order=3, power=1),
        lambda t, x: np.hstack([waves(t, p, 3) * [1, 1, 2, 2, 3, 3] for p in (7, 2.2)]),
    ),
    "sine": (
        {"type": "sine", "of": "t", "domain": [1, 9], "order": 5},
        lambda t, x: np.sin(np.outer(t - 1, np.arange(1, 6)) * np.pi / 8),
    ),
    "chebyshev": (
        {"type": "chebyshev", "of": "t", "domain": [1, 9], "degree": 9},
        lambda t, x: np.polynomial.chebyshev.chebvander((t - 5) / 4, 9),
    ),
    "bspline": (
        SPLINE,
        lambda t, x: BSpline([1, 1, 1, 1, 3, 5, 7, 9, 9, 9, 9], np.eye(7), 3)(t),
    ),
    "periodic": (SPLINE | {"periodic": True}, lambda t, x: periodic_cubic(t)),
    "steps": (SPLINE | {"degree": 0}, lambda t, x: np.eye(4)[((t - 1) // 2).astype(int)]),
    "rbf": (
        {"type": "rbf", "of": ["t", "x"], "centers": [[2, 0], [6, 1]], "width": 1.5},
        lambda t, x: np.exp(-((t[:, None] - [2, 6]) ** 2 + (x[:, None] - [0, 1]) ** 2) / 4.5),
    ),
    "expression": (
        {"type": "expression", "terms": ["exp(-t/30)", "t*x", "-x^2 + 1", "max(x, 0)*sin(pi*t)"]},
        lambda t, x: np.column_stack(
            (np.exp(-t / 30), t * x, 1 - x**2, np.maximum(x, 0) * np.sin(np.pi * t))
        ),
    ),
    "product": (
        {"type": "product", "factors": [polynomial(1), polynomial(2, "x")]},
        lambda t, x: np.column_stack([t**i * x**j for i in range(2) for j in range(3)]),
    ),
}


@pytest.mark.parametrize("kind", DEFINITIONS)
def test_fit_and_predictions_match_the_definition(kind, rng):
    term, definition = DEFINITIONS[kind]
    t, x, y = rng.uniform(1, 9, 300), rng.normal(size=300), rng.normal(size=300)
    model = fitted(spec(term, ridge=0.5), *split({"t": t, "x": x, "y": y}, 70))
    q, p = batch_fit(definition(t, x), y, ridge=0.5)
    assert_close(model.state().q, q, 1e-10)
    assert_close(model.state().P, p, 1e-10)
    assert_close(model.predict({"t": t, "x": x})["y"].mean, definition(t, x) @ q, 1e-10)
    assert len(set(model.coefficients()["y"].names)) == len(q)


def test_amplitude_and_phase():
    t = np.arange(240.0)
    y = 3 * np.cos(2 * np.pi * t / 24 - np.radians(250)) + 0.5 * np.cos(4 * np.pi * t / 24 - 1)
    term = {"type": "harmonic", "of": "t", "periods": {"day": "1d"}, "order": 2, "power": 2}
    model = fitted(spec(CONSTANT, term, time={"column": "t", "unit": "1h"}), {"t": t, "y": y})
    first, second = model.coefficients()["y"].harmonics
    assert (first.name, first.period, second.name, second.period) == ("day", 24, "day/2", 12)
    assert_close([first.amplitude, second.amplitude], [3, 0.5])
    assert_close([first.phase, second.phase], [250, np.degrees(1)])


def test_errors_of_amplitude_and_phase_match_their_scatter(rng):
    t = rng.uniform(0, 3, 200)
    waves = []
    for _ in range(300):
        y = 2 * np.cos(2 * np.pi * t / 10 - 1) + rng.normal(0, 0.1, 200)
        waves += fitted(spec(harmonic(10)), {"t": t, "y": y}).coefficients()["y"].harmonics
    for field in ("amplitude", "phase"):
        stated = np.mean([getattr(wave, f"{field}_std_error") for wave in waves])
        assert np.std([getattr(wave, field) for wave in waves]) == pytest.approx(stated, rel=0.12)


@pytest.mark.parametrize("step", [1.0, 0.1])
def test_a_sine_that_the_samples_cannot_see_is_null(step):
    t = np.arange(5000) * step
    model = fitted(spec(harmonic(4 * step, order=2)), {"t": t, "y": np.cos(np.pi * t / step)})
    assert_close(values(model), [0, 0, 1, np.nan], 1e-9)


def test_a_period_that_repeats_a_harmonic_is_null(rng):
    t = rng.uniform(0, 1e7, 3000)
    model = fitted(spec(harmonic(12.42, 6.21, order=2)), {"t": t, "y": rng.normal(size=3000)})
    assert np.isnan(values(model)).tolist() == [False] * 2 + [True] * 4 + [False] * 2


def test_a_spline_that_only_rounding_touches_is_null():
    t = np.linspace(0, 0.1 * 3, 40)
    term = {"type": "bspline", "of": "t", "domain": [0, 1], "intervals": 10}
    result = values(fitted(spec(term), {"t": t, "y": np.ones(40)}))
    assert_close(result, [1] * 6 + [np.nan] * 7, 1e-9)


def test_outside_a_spline_data_is_refused_and_predictions_are_null():
    model = fitted(spec(SPLINE, ridge=1), {"t": [1, 9], "y": [2, 2]})
    with pytest.raises(hopfit.InvalidData, match=r"Row 3, column 't': 9.5 is outside"):
        model.update({"t": [None, 3, 9.5], "y": [1, 1, 1]})
    result = model.predict({"t": [9, 10]})
    assert_close(result["y"].mean, [1, np.nan])
    assert any("outside the `domain`" in note for note in result.notes)


def test_an_undefined_formula_refuses_the_chunk():
    model = fitted(spec({"type": "expression", "terms": ["log(t)"]}), {"t": [2], "y": [1]})
    with pytest.raises(hopfit.InvalidData, match=r"'log\(t\)'.*t = -1"):
        model.update({"t": [3, -1], "y": [1, 1]})
    assert model.rows == 1
    assert_close(model.predict({"t": [4, -1]})["y"].mean, [2, np.nan])


def test_datetimes_keep_their_nanoseconds():
    t = np.datetime64("2026-05-01T00:00:00.000000001") + np.arange(50).astype("m8[ns]")
    k = np.arange(50)
    y = 2 + 3 * k + np.cos(2 * np.pi * (k + 1) / 10)
    basis = polynomial(1), harmonic("10ns")
    model = fitted(spec(*basis, time=DATETIMES | {"unit": "1ns"}), *split({"t": t, "y": y}, 7))
    assert_close(values(model), [2, 3, 1, 0], 1e-11)
    assert model.spec["basis"][0]["origin"] == "2026-05-01T00:00:00.000000001Z"


def test_positions_and_lengths_on_a_datetime_axis(rng):
    hours = rng.uniform(0, 48, 200).round(2)
    y = rng.normal(size=200)

    def basis(start, middle, stop, width):
        return (
            polynomial(1, origin=middle),
            {"type": "sine", "of": "t", "domain": [start, stop], "order": 2},
            {"type": "rbf", "of": "t", "centers": [middle], "width": width},
        )

    plain = fitted(spec(*basis(0, 24, 48, 3)), {"t": hours, "y": y})
    time = DATETIMES | {"unit": "1h", "timezone": "+01:00"}
    dated = spec(*basis("2024-01-01T01:00", "2024-01-02T00:00Z", 1704240000, "3h"), time=time)
    assert_close(
        values(fitted(dated, {"t": 1704067200 + hours * 3600, "y": y})), values(plain), 1e-10
    )
