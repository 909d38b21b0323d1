"""With independent noise, 95% intervals hold 95%."""

import numpy as np
import pytest

from tests.helpers import fitted, harmonic, polynomial, spec, split

TRIALS = 1500  # A standard error of 0.56 points.


SETTINGS = [("sum", 1, None, 1), ("integral", 0.01, None, 50), ("integral", 60, 1e-3, 1)]


def coverage(loss, step, ridge, weight, rng):
    """For four coefficients, a fitted value and a new reading."""

    def truth(t):
        return 1 + 0.05 * t / step + 2 * np.cos(2 * np.pi * t / (17 * step))

    model_spec = spec(polynomial(1), harmonic(17 * step), ridge=ridge)
    model_spec["outputs"]["y"] = {"loss": loss, "weight": weight}
    t, ahead = np.arange(120) * step, 150 * step
    hits = []
    for _ in range(TRIALS):
        model = fitted(model_spec, *split({"t": t, "y": truth(t) + rng.normal(0, 0.4, 120)}, 60))
        fit, forecast = model.coefficients()["y"], model.predict({"t": ahead})["y"]
        misses = np.abs(fit.values - [1, 0.05 / step, 2, 0]) / fit.std_errors
        reading = truth(ahead) + rng.normal(0, 0.4)
        hits.append(
            [
                *(misses < 1.98),
                abs(forecast.mean[0] - truth(ahead)) < 1.98 * forecast.std[0],
                forecast.lower[0] < reading < forecast.upper[0],
            ]
        )
    return np.mean(hits, axis=0)


@pytest.mark.parametrize("setting", SETTINGS)
def test_coverage(setting, rng):
    shares = coverage(*setting, rng)
    assert ((shares >= 0.93) & (shares <= 0.97)).all(), shares


def test_with_no_spare_rows_the_noise_is_unknown():
    result = fitted(spec(polynomial(1)), {"t": [0, 1], "y": [1, 3]}).predict({"t": 2})
    assert result["y"].mean[0] == pytest.approx(5)
    assert np.isnan([result["y"].std, result["y"].lower]).all()
    assert "noise is unknown" in result.notes[0]
