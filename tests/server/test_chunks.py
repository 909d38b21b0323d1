import json
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest

from hopfit.tables.formats import ARROW, CSV, JSON, NDJSON
from tests.helpers import BASE, BASE_Q, BASE_SPEC, CONSTANT, DATETIMES, arrow, assert_close, spec
from tests.processes import eventually
from tests.server.session import ok, refused

WINDOWS = spec(CONSTANT, time={"column": "t", "step": 1})
ASYNC = {"Prefer": "respond-async"}


def ones(start, stop):
    return {"t": list(range(start, stop)), "y": [1] * (stop - start)}


BODIES = {
    JSON: json.dumps(BASE),
    "application/x-www-form-urlencoded": json.dumps([{"t": t, "y": 1 + 2 * t} for t in range(4)]),
    NDJSON: "".join(f'{{"t": {t}, "y": {1 + 2 * t}}}\n' for t in range(4)),
    f"{CSV}; charset=utf-8": "y;T\n1;0\n3;1\n5;2\n7;3\n",
    ARROW: arrow(BASE),
}


@pytest.mark.parametrize("media_type", BODIES)
def test_every_format_is_the_same_content(create, media_type):
    session = create(BASE_SPEC)
    assert not session.send(BODIES[media_type], headers={"Content-Type": media_type})["duplicate"]
    assert session.send(BASE)["duplicate"]
    assert_close(session.q(), BASE_Q)


def test_a_receipt(create):
    session = create(BASE_SPEC)
    session.send(BASE)
    response = session.post({"t": [3, 3, 2, 3, 9], "y": [7, 7, 5, 7, None], "note": "a"})
    receipt = ok(response)
    errors = [7 - 258 / 39] * 3 + [5 - 184 / 39]
    rmse = pytest.approx((sum(error**2 for error in errors) / 4) ** 0.5)
    assert receipt == {
        "id": receipt["id"],
        "status": "applied",
        "version": 2,
        "duplicate": False,
        "rows": 4,
        "skipped": 1,
        "ignored_columns": ["note"],
        "outputs": {"y": {"rows": 4, "missing": 1, "overlapping": 1, "rmse": rmse}},
        "scored_version": 1,
        "error": None,
    }
    assert ok(session.client.get(response.headers["location"])) == receipt
    refused(session.client.get(f"{session.path}/chunks/nothing"), 404)


def test_the_score_of_one_reading_is_returned_but_not_stored(create):
    session = create(BASE_SPEC)
    receipt = session.send({"t": 0, "y": 5})
    assert receipt["outputs"]["y"]["rmse"] == pytest.approx(5)
    assert session.get(f"chunks/{receipt['id']}")["outputs"]["y"]["rmse"] is None


def test_keys_and_content(create):
    session = create(BASE_SPEC)
    session.send(BASE, headers={"Idempotency-Key": "a"})
    assert session.send(BASE)["duplicate"]
    assert not session.send(BASE, headers={"Idempotency-Key": "b"})["duplicate"]
    assert session.get()["rows"] == 8


def test_equal_readings_from_two_devices_both_count(create):
    session = create(BASE_SPEC)
    receipts = [session.send({"t": 1, "y": 20, "device": device}) for device in "aba"]
    assert [receipt["duplicate"] for receipt in receipts] == [False, False, True]


def test_rows_with_no_time_are_never_duplicates_by_content(create):
    session = create(spec(CONSTANT, time=None))
    assert session.send({"y": 1}, {"y": 1})["version"] == 2


def test_simultaneous_resends_count_once(create):
    session = create(BASE_SPEC)
    with ThreadPoolExecutor(12) as pool:
        receipts = list(pool.map(session.send, [BASE] * 24))
    assert len({receipt["id"] for receipt in receipts}) == 1
    assert sum(not receipt["duplicate"] for receipt in receipts) == 1
    assert_close(session.q(), BASE_Q)


def test_a_rejected_chunk_changes_nothing_and_can_be_sent_again(create):
    session, key = create(WINDOWS), {"Idempotency-Key": "k"}
    session.send(ones(0, 10))
    before = session.get()
    assert "overlap=skip" in refused(session.post(ones(5, 15), key), 409, "overlap")
    assert session.get() == before
    assert session.send(ones(5, 15), headers=key, overlap="skip")["rows"] == 5


def test_rejections_displace_no_receipt(create):
    session = create(WINDOWS | {"receipts": 2})
    first = session.send(ones(0, 10))
    for stop in (5, 6, 7):
        refused(session.post(ones(1, stop)), 409)
    assert session.send(ones(0, 10))["id"] == first["id"]
    session.send(ones(10, 20), ones(20, 30))
    assert "last 2" in refused(session.client.get(f"{session.path}/chunks/{first['id']}"), 404)


def test_every_sender_is_answered_though_one_receipt_is_kept(create):
    session = create(BASE_SPEC | {"receipts": 1})
    with ThreadPoolExecutor(12) as pool:
        receipts = list(pool.map(session.send, [{"t": t, "y": 1} for t in range(60)]))
    assert sorted(receipt["version"] for receipt in receipts) == list(range(1, 61))


def test_a_sequence_outlasts_its_receipt(create):
    session = create(spec(CONSTANT, time=None, receipts=2))
    receipts = [session.send({"y": n}, producer="pump", sequence=n) for n in range(5)]
    assert session.send({"y": 4}, producer="pump", sequence=4)["id"] == receipts[4]["id"]
    assert session.send({"y": 0}, producer="pump", sequence=0)["duplicate"]
    refused(session.post({"y": 9}, producer="pump", sequence=4), 409)
    assert not session.send({"y": 0}, producer="fan", sequence=0)["duplicate"]
    assert (session.get()["rows"], session.get()["producers"]) == (6, {"pump": 4, "fan": 0})


def test_an_unattended_rejection_shows_in_receipt_and_session(create):
    session = create(WINDOWS)
    ok(session.post(ones(0, 10), ASYNC), 202)
    queued = ok(session.post(ones(5, 8), ASYNC), 202)
    assert queued["status"] == "queued"
    rejection = eventually(lambda: session.get()["last_rejection"])
    assert (rejection["status"], rejection["error"]["code"]) == ("rejected", "overlap")
    assert session.get(f"chunks/{queued['id']}") == rejection
    assert session.get()["version"] == 1


def test_window_edges_with_an_unescaped_offset(create):
    session = create(spec(CONSTANT, time=DATETIMES | {"step": "1h", "unit": "1h"}))
    edges = "start=2024-01-01T02:00:00+02:00&end=2024-01-01T03:00:00Z"
    table = {"t": ["2024-01-01T00:00Z", "2024-01-01T01:00Z"], "y": [1, 1]}
    ok(session.client.post(f"{session.path}/chunks?{edges}", json=table))
    statistics = session.get()["outputs"]["y"]
    assert statistics["weight"] == pytest.approx(3)
    assert statistics["covered"] == [["2024-01-01T00:00:00Z", "2024-01-01T01:00:00Z"]]


def test_the_direct_integrator_checkpoints_its_own_state(create):
    session = create(BASE_SPEC | {"learner": {"integrator": "rk4-direct"}})
    session.send({"t": [0, 1], "y": [1, 3]}, {"t": [2, 3], "y": [5, 7]})
    refused(session.post({"t": 1e12, "y": 1}), 422, "too_stiff")
    assert_close(session.q(), BASE_Q, 1e-8)


@pytest.mark.parametrize(
    ("body", "headers", "params", "status", "message"),
    [
        (BASE, {"Content-Type": "text/plain"}, {}, 415, "text/csv"),
        (BASE, {"Content-Encoding": "gzip"}, {}, 415, "Compressed"),
        (BASE, {}, {"template": "other"}, 422, "template"),
        (BASE, {}, {"overlap": "maybe"}, 422, "overlap"),
        (BASE, {}, {"producer": "alone"}, 422, "sequence"),
        ('{"t": 1, "y": "\\ud800"}', {}, {}, 422, "JSON"),
        (b" " * (2**26 + 1), {}, {}, 413, "64 MiB"),
        (
            arrow({"t": pa.nulls(10**8), "y": pa.nulls(10**8)}),
            {"Content-Type": ARROW},
            {},
            413,
            "limit",
        ),
    ],
    ids=[
        "type",
        "encoding",
        "unknown option",
        "bad option",
        "lone option",
        "text",
        "size",
        "cells",
    ],
)
def test_refusals(create, body, headers, params, status, message):
    session = create(BASE_SPEC)
    assert message in refused(session.post(body, headers, **params), status)
    assert session.get()["version"] == 0
