"""The integral loss: weights, edges, outages and covered time."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import simpson

import hopfit
from hopfit.limits import MAX_STRETCHES
from hopfit.problem import quietly
from hopfit.weights import Edges, quadrature, stretches
from tests.helpers import (
    CONSTANT,
    DATETIMES,
    assert_close,
    fitted,
    harmonic,
    polynomial,
    spec,
    split,
    values,
)

STEP = {"column": "t", "step": 1}


def weights(times, *edges, max_gap=4):
    gaps = np.diff(times).astype(float)
    return quietly(quadrature)(gaps, *stretches(gaps, max_gap), Edges(*edges))


def ones(times):
    return {"t": times, "y": np.ones(len(times))}


def covered(model):
    return model.statistics()["y"].covered.tolist()


@pytest.mark.parametrize("count", [10, 11, 100])
def test_even_samples_weigh_one_inside(count):
    inside = np.ones(count - 8)
    half, on_sample = np.array([26, 21, 25, 24]) / 24, np.array([17, 59, 43, 49]) / 48
    assert_close(weights(np.arange(count), 0.5), [*half, *inside, *half[::-1]])
    assert_close(weights(np.arange(count), 0.5, 0, 0), [*on_sample, *inside, *on_sample[::-1]])


def test_uneven_weights_are_the_mean_of_two_simpson_passes(rng):
    t = np.arange(21) + rng.uniform(-0.1, 0.1, 21)
    passes = simpson(np.eye(21), t), np.pad(simpson(np.eye(19), t[1:-1]), 1)
    assert_close(weights(t, 0.5)[4:-4], np.mean(passes, axis=0)[4:-4])


@given(st.lists(st.floats(1e-6, 9), max_size=60), st.floats(0, 4), st.floats(0, 4))
def test_weights_are_positive_and_add_up_to_the_window(gaps, start, end):
    t = np.cumsum([0, *gaps])
    result = weights(t, 0.5, start, end + 0.01)
    assert (result >= 0).all()
    assert (result[1:-1] > 0).all()
    inside = sum(gap if gap <= 4 * (1 + 1e-6) else 1 for gap in np.diff(t))
    assert result.sum() == pytest.approx(inside + start + end + 0.01)


@pytest.mark.parametrize("layout", ["midpoints", "end points", "stretched", "three a window"])
def test_error_falls_as_the_fourth_power_of_the_step(layout):
    def error(count):
        model = hopfit.Model(spec(CONSTANT, loss="integral", ridge=1))
        windows = count // 2 if layout == "three a window" else 2
        for edges in np.lib.stride_tricks.sliding_window_view(np.linspace(0, 2, windows + 1), 2):
            s = np.linspace(0, 1, 3 if layout == "three a window" else count + 1)
            s = {"midpoints": (s[1:] + s[:-1]) / 2, "stretched": (s + s**2 / 2) / 1.5}.get(
                layout, s
            )
            t = edges[0] + s * (edges[1] - edges[0])
            given_edges = {} if layout == "midpoints" else {"start": edges[0], "end": edges[1]}
            model.update({"t": t, "y": np.exp(t)}, **given_edges)
        return abs(values(model)[0] - (np.e**2 - 1) / 3)

    orders = -np.diff(np.log2([error(count) for count in (32, 64, 128)]))
    assert (orders > 3.8).all()


def test_a_fast_tone_does_not_alias():
    t = np.arange(2000.0)
    model = fitted(spec(harmonic(20), time=STEP), {"t": t, "y": np.cos(2 * np.pi * 0.45 * t)})
    assert model.coefficients()["y"].harmonics[0].amplitude < 1e-3


def test_time_is_weighed_in_its_unit():
    t = np.datetime64("2024-01-01") + np.arange(48).astype("m8[h]")
    model = fitted(spec(CONSTANT, time=DATETIMES | {"step": "1h", "unit": "1d"}, ridge=1), ones(t))
    assert_close(values(model), [2 / 3])


def test_samples_at_another_rate_than_the_step_tile_their_time():
    for interval in (0.05, 3):
        t = np.arange(100) * interval
        model = fitted(spec(CONSTANT, time=STEP), *split(ones(t), 10))
        assert model.statistics()["y"].weight == pytest.approx(100 * interval)


def test_rows_at_one_time_each_get_its_weight():
    model = fitted(spec(CONSTANT, loss="integral"), {"t": [0, 1, 1, 2], "y": [1, 2, 4, 5]})
    assert model.statistics()["y"].weight == 4
    assert_close(values(model), [3])


def test_one_reading_needs_a_step():
    with pytest.raises(hopfit.InvalidData, match=r"time\.step"):
        fitted(spec(CONSTANT, loss="integral"), ones([5]))
    assert fitted(spec(CONSTANT, time=STEP), ones([5])).statistics()["y"].weight == 1


@pytest.mark.parametrize(
    ("edges", "message"),
    [({"start": 1}, "beyond"), ({"end": 30}, "max_gap"), ({"start": "soon"}, "must be a number")],
)
def test_bad_edges(edges, message):
    with pytest.raises(hopfit.InvalidInput, match=message):
        hopfit.Model(spec(CONSTANT, time=STEP)).update(ones(np.arange(10)), **edges)


def test_an_output_that_is_missing_beside_an_edge_does_not_reach_it():
    model = hopfit.Model(spec(CONSTANT, time=STEP))
    model.update({"t": range(20), "y": [None] * 10 + [1] * 10}, start=0, end=20)
    assert model.statistics()["y"].weight == pytest.approx(10.5)


def test_overlap_under_integral():
    model = fitted(spec(CONSTANT, time=STEP), ones(np.arange(10)))
    with pytest.raises(hopfit.Overlap, match=r"4 sample\(s\) of 'y', the first at 5"):
        model.update(ones(np.arange(5, 15)))
    assert (model.version, model.rows) == (1, 10)
    receipt = model.update(ones(np.arange(5, 15)), overlap="skip")
    assert (receipt.rows, receipt.skipped, receipt.outputs["y"].overlapping) == (5, 5, 5)
    assert model.statistics()["y"].weight == pytest.approx(15)
    assert model.update(ones(np.arange(3)), overlap="skip").rows == 0
    assert model.update(ones(np.arange(3)), overlap="allow").rows == 3
    assert model.update(ones(np.arange(14, 20)), start=14, overlap="skip").rows == 6
    assert model.update(ones(np.arange(19, 25))).rows == 6
    assert covered(model) == [[0, 24]]


def test_overlap_under_sum_is_used_and_counted():
    receipt = fitted(spec(CONSTANT), ones([0, 4])).update(ones([2, 3, 9]))
    assert (receipt.rows, receipt.outputs["y"].overlapping) == (3, 2)


def test_an_outage_can_be_filled_later():
    model = fitted(spec(CONSTANT, time=STEP), ones([0, 1, 2, 10, 11]), ones([13, 14]))
    assert covered(model) == [[0, 2], [10, 11], [13, 14]]
    model.update(ones(np.arange(3, 10)))
    model.update(ones([12]))
    assert covered(model) == [[0, 14]]


@given(st.permutations(range(12)), st.integers(1, 9))
def test_windows_in_any_order_join_up(order, size):
    t = np.arange(12.0 * size)
    windows = list(split({"t": t, "y": np.sin(t)}, size))
    model = fitted(spec(polynomial(2), time=STEP), *(windows[index] for index in order))
    assert covered(model) == [[0, t[-1]]]
    assert_close(values(model), values(fitted(spec(polynomial(2), time=STEP), *windows)), 1e-10)


@pytest.mark.parametrize("time", ["t", STEP])
def test_jitter_does_not_fragment_coverage(time, rng):
    t = np.arange(4000) + rng.uniform(-0.01, 0.01, 4000)
    assert (
        len(covered(fitted(spec(CONSTANT, time=time, loss="integral"), *split(ones(t), 20)))) == 1
    )


@pytest.mark.parametrize(("count", "size"), [(10_000, 20), (400_000, 10_000)])
def test_poisson_times_are_never_refused_and_stay_bounded(count, size, rng):
    t = rng.exponential(size=count).cumsum()
    model = fitted(spec(CONSTANT, loss="integral"), *split(ones(t), size))
    stretches = np.array(covered(model))
    assert model.rows == count
    assert len(stretches) <= MAX_STRETCHES
    assert (t <= stretches[stretches[:, 0].searchsorted(t, "right") - 1, 1]).all()


def test_single_readings_under_sum_leave_no_list_of_their_times():
    assert len(covered(fitted(spec(CONSTANT), *split(ones(np.arange(300.0)), 1)))) <= 2


def test_centuries_apart():
    t = ["1700-01-01", "1700-01-02", "2200-01-01", "2200-01-02"]
    time = DATETIMES | {"step": "1d", "unit": "1d"}
    model = fitted(spec(polynomial(1), time=time), {"t": t, "y": [0, 1, 182_621, 182_622]})
    assert len(covered(model)) == 2
    np.testing.assert_allclose(values(model), [0, 1], atol=1e-9)
