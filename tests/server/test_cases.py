"""Inputs that break other tools, over HTTP on both stores."""

import math
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest

from tests.helpers import (
    BASE,
    BASE_P,
    BASE_Q,
    BASE_SPEC,
    CONSTANT,
    DATETIMES,
    assert_close,
    harmonic,
    linear,
    polynomial,
    spec,
    split,
)
from tests.server.session import refused

ROWS = list(split(BASE, 1))


@pytest.mark.parametrize("chunks", [[BASE], ROWS, ROWS[::-1]])
def test_the_result_does_not_depend_on_chunking(create, chunks):
    session = create(BASE_SPEC)
    session.send(*chunks)
    assert_close(session.q(), BASE_Q)
    assert_close(session.get("state")["P"], BASE_P)
    assert_close(session.mean(t=4), [332 / 39])


def test_p_stays_definite(create):
    session = create(spec(polynomial(1), ridge=1e-18))
    session.send(*split(BASE | {"y": [1.1, 2.8, 5.05, 7.3]}, 1))
    assert_close(session.q(), [0.935, 2.085])
    assert_close(session.get("state")["P"], [[0.7, -0.3], [-0.3, 0.2]])


@pytest.mark.parametrize("size", [1, 10])
@pytest.mark.parametrize("time", ["t", DATETIMES])
def test_large_times_keep_a_trend(create, time, size):
    session = create(spec(polynomial(3), time=time))
    table = {"t": [1.7e9 + k for k in range(10)], "y": [1 + 2 * k + k**3 for k in range(10)]}
    session.send(*split(table, size))
    assert_close(session.mean(t=1_700_000_010), [1021])


@pytest.mark.parametrize("missing", [None, math.nan])
def test_one_nan_is_skipped(create, missing):
    session = create(BASE_SPEC)
    assert session.send(BASE | {"y": [1, 3, missing, 7]})["skipped"] == 1
    assert_close(session.q(), [25 / 28, 13 / 7])


@pytest.mark.parametrize("huge", ["1e400", "1e200", "-Infinity"])
def test_overflow_is_refused(create, huge):
    session = create(BASE_SPEC)
    session.send(BASE)
    before = session.get("state")
    assert "Row 2, column 'y'" in refused(session.post(f'{{"t": [4, 5], "y": [1, {huge}]}}'), 422)
    assert session.get("state") == before


def test_columns_reordered_or_absent(create):
    session = create(spec(linear("a", "b"), time=None, ridge=1))
    session.send({"a": 1, "b": 2, "y": 3}, {"b": 2, "a": 1, "y": 3})
    assert "'b'" in refused(session.post({"a": 1, "y": 3}), 422)
    assert_close(session.q(), [6 / 11, 12 / 11])


@pytest.mark.parametrize("loss", ["sum", "integral"])
def test_equal_times(create, loss):
    session = create(spec(polynomial(1), ridge=1, loss=loss))
    session.send({"t": [0, 1, 1, 2], "y": [1, 2, 4, 5]})
    assert_close(session.q(), [20 / 19, 32 / 19])


def test_collinear_columns(create):
    table = {"a": [1, 2, 3], "b": [1, 2, 3], "y": [2, 4, 6]}
    ridged, bare = (create(spec(linear("a", "b"), time=None, ridge=r)) for r in (1, None))
    ridged.send(table)
    bare.send(table)
    assert_close(ridged.q(), [28 / 29] * 2)
    reply = bare.get("coefficients")
    assert reply["coefficients"]["y"]["values"] == [None, None]
    assert "only 1 of 2" in reply["notes"][0]
    assert bare.mean(a="4,4", b="4,0") == [pytest.approx(8), None]


@pytest.mark.parametrize(
    "spell",
    [
        lambda moment: moment.isoformat().replace("+00:00", "Z"),
        lambda moment: moment.astimezone(timezone(timedelta(hours=2))).isoformat(),
        datetime.timestamp,
    ],
)
def test_the_zone_does_not_shift_the_phase(create, spell):
    session = create(spec(harmonic("1d"), time=DATETIMES, ridge=1))
    times = [spell(datetime(2024, 6, 1, tzinfo=UTC) + timedelta(hours=h)) for h in range(48)]
    session.send({"t": times, "y": [math.cos(math.tau * h / 24) for h in range(48)]})
    assert_close(session.q(), [24 / 25, 0])


def test_an_outage_gets_no_weight(create):
    session = create(spec(CONSTANT, loss="integral"))
    session.send({"t": [*range(10), *range(1000, 1030)], "y": [1] * 10 + [3] * 30})
    assert_close(session.q(), [2.5])


@pytest.mark.parametrize(("level", "noise"), [(1e7, 0.01), (101325, 0.001), (5, 0)])
def test_a_large_offset_does_not_hide_the_noise(create, level, noise):
    session, k = create(spec(polynomial(1))), np.arange(10**4)
    session.send({"t": k.tolist(), "y": (level + noise * (-1.0) ** k).tolist()})
    assert session.get()["outputs"]["y"]["residual_std"] == pytest.approx(
        noise, rel=1e-3, abs=1e-12
    )


def test_jitter_does_not_fragment_coverage(create, rng):
    session, t = create(spec(CONSTANT, loss="integral")), np.arange(600) + rng.normal(0, 0.01, 600)
    session.send(*split({"t": t.tolist(), "y": [1] * 600}, 20))
    assert session.get()["outputs"]["y"]["covered"] == [[t[0], t[-1]]]


def test_no_update_is_lost(create):
    session = create(spec(CONSTANT, ridge=1))

    def send_and_read(t):
        version = session.send({"t": t, "y": 1})["version"]
        state = session.get("state")
        assert state["version"] >= version
        assert_close(state["q"], [state["version"] / (state["version"] + 1)])
        return version

    with ThreadPoolExecutor(20) as pool:
        assert sorted(pool.map(send_and_read, range(200))) == list(range(1, 201))
    assert session.get()["rows"] == 200
    assert_close(session.q(), [200 / 201])


def test_a_resend_counts_once(create):
    session, key = create(BASE_SPEC), {"Idempotency-Key": "one"}
    first = session.send(BASE, headers=key)
    assert session.send(BASE, headers=key) == first | {"duplicate": True}
    refused(session.post({"t": 9, "y": 9}, key), 409, "idempotency_key_reused")
    assert_close(session.q(), BASE_Q)
