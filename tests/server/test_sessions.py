import csv
import io
import threading
import time

import numpy as np
import pytest

from tests.helpers import (
    BASE,
    BASE_SPEC,
    CONSTANT,
    DATETIMES,
    assert_close,
    fitted,
    harmonic,
    polynomial,
    spec,
)
from tests.server.session import Session, ok, refused


def test_put_again(create, client):
    session = create(BASE_SPEC)
    session.send(BASE)
    assert ok(client.put(session.path, json=BASE_SPEC | {"time": {"column": "t"}}))["rows"] == 4
    refused(client.put(session.path, json=BASE_SPEC | {"prior": None}), 409, "spec_conflict")
    waves = create(spec(harmonic(2, 3)))
    refused(client.put(waves.path, json=spec(harmonic(3, 2))), 409)


def test_the_session_records_its_origin(create, client):
    dated = spec(polynomial(1), time=DATETIMES)
    session = create(dated)
    session.send(
        {"t": ["2024-01-02", "2024-01-01"], "y": [86_405, 5]}, {"t": "2023-12-31", "y": -86_395}
    )
    recorded = session.get()["spec"]
    assert recorded["basis"][0]["origin"] == "2024-01-01T00:00:00Z"
    assert_close(session.q(), [5, 1], 1e-10)
    ok(client.put(session.path, json=dated))
    ok(client.put(session.path, json=recorded))


def test_generated_names(client):
    first, second = (ok(client.post("/v1/sessions", json=BASE_SPEC), 201) for _ in range(2))
    assert first["name"] != second["name"]
    key = {"Idempotency-Key": "mine"}
    response = client.post("/v1/sessions", json=BASE_SPEC, headers=key)
    assert ok(client.get(response.headers["location"])) == ok(response, 201)
    assert ok(client.post("/v1/sessions", json=BASE_SPEC, headers=key)) == response.json()
    refused(client.post("/v1/sessions", json=spec(CONSTANT), headers=key), 409)


def test_a_recreated_session_starts_afresh(create, client):
    session = create(BASE_SPEC)
    session.send(BASE)
    session.q()
    assert client.delete(session.path).status_code == 204
    for response in (client.get(session.path), client.delete(session.path), session.post(BASE)):
        refused(response, 404, "not_found")
    assert not session.create(spec(CONSTANT)).send(BASE)["duplicate"]
    assert_close(session.q(), [4])


def test_pages(client):
    names = [f"zz-{number:02}" for number in range(25)]
    for name in names:
        Session(client, name).create(BASE_SPEC)
    listed, after = [], "zz"
    while after:
        page = ok(client.get("/v1/sessions", params={"after": after, "limit": 10}))
        listed, after = listed + [entry["name"] for entry in page["sessions"]], page["next"]
    assert listed == names


def test_replies_match_the_library(create, client, rng):
    model_spec = spec(polynomial(1), harmonic(7), outputs={"y": {}, "z": {"loss": "integral"}})
    table = {"t": list(range(50)), "y": rng.random(50).tolist(), "z": rng.random(50).tolist()}
    session, model = create(model_spec), fitted(model_spec, table)
    session.send(table)
    by_query = session.get("predictions", t="60,70.5", level=0.8, errors="independent")
    by_table = client.post(f"{session.path}/predictions?level=0.8", json={"t": [60, 70.5]})
    assert by_query == ok(by_table)
    assert by_query["inputs"] == {"t": [60, 70.5]}
    for name in "yz":
        for field, numbers in by_query["predictions"][name].items():
            assert_close(numbers, getattr(model.predict({"t": [60, 70.5]}, level=0.8)[name], field))
        reply, result = (
            session.get("coefficients")["coefficients"][name],
            model.coefficients()[name],
        )
        assert reply["names"] == ["1", "t", "cos(t, 7)", "sin(t, 7)"]
        assert_close(reply["std_errors"], result.std_errors)
        assert_close(reply["harmonics"][0]["phase"], result.harmonics[0].phase)


def test_predictions_as_csv_keep_names_as_text(create, client):
    session = create(spec(CONSTANT, time=DATETIMES, outputs={"=1+1": {}}))
    session.send({"t": 0, "=1+1": -2})
    url = f"{session.path}/predictions?t=2024-01-01T02:00:00+02:00"
    response = client.get(url, headers={"Accept": "text/csv"})
    assert response.text == client.get(f"{url}&format=csv").text
    assert list(csv.reader(io.StringIO(response.text))) == [
        ["t", "'=1+1.mean", "'=1+1.std", "'=1+1.lower", "'=1+1.upper"],
        ["2024-01-01T00:00:00Z", "-2.0", "", "", ""],
    ]


def test_a_session_with_no_data_answers_null(create):
    session = create(spec(polynomial(1)))
    assert session.mean(t=1) == [None]
    assert session.get("state")["P"] == [[None, None], [None, None]]
    assert session.get()["outputs"]["y"]["rmse"] is None


@pytest.mark.parametrize(
    ("route", "message"),
    [
        ("predictions", "needs the column 't'"),
        ("predictions?t=soon", "not a number"),
        ("predictions?t=1&level=95", "between 0 and 1"),
        ("predictions?t=1&level=nan", "between 0 and 1"),
        ("predictions?t=1&expression=diff(u,t)", "'expression'"),
        ("coefficients?start=0", "start"),
        ("coefficients?errors=robust", "independent"),
        ("state?end=3", "'end'"),
    ],
)
def test_bad_reads(create, client, route, message):
    assert message in refused(client.get(f"{create(BASE_SPEC).path}/{route}"), 422)


def test_other_refusals(client):
    bad_spec = client.put("/v1/sessions/never", json=BASE_SPEC | {"half_life": 1})
    assert "half_life" in refused(bad_spec, 422, "invalid_spec")
    refused(client.get("/v1/sessions/never"), 404)
    assert "letters" in refused(client.put("/v1/sessions/{a}", json=BASE_SPEC), 422)
    refused(client.get("/v2"), 404)
    refused(client.patch("/v1/sessions"), 405)


def test_web_pages_cannot_reach_a_server_with_no_key(client):
    refused(client.get("/v1/sessions", headers={"Origin": "https://example.com"}), 403)
    refused(client.get("/v1/sessions", headers={"Host": "example.com"}), 403)
    ok(client.get("/v1/sessions", headers={"Origin": str(client.base_url).rstrip("/")}))


def test_a_long_solve_does_not_hold_up_other_requests(create, client):
    # Collinear columns under a weak prior take the slowest path, of two pivoted factorings.
    session = create(spec(harmonic(1000, order=750), ridge=1e-12))
    session.send({"t": list(range(300)), "y": np.ones(300).tolist()})
    solving = threading.Thread(target=session.get, args=("coefficients",))
    solving.start()
    waits = []
    while solving.is_alive():
        started = time.monotonic()
        ok(client.get("/healthz"))
        waits.append(time.monotonic() - started)
    assert max(waits) < sum(waits) / 5


def test_the_openapi_examples_work_in_order(client):
    document = ok(client.get("/openapi.json"))
    assert "swagger-ui" in client.get("/", follow_redirects=True).text
    operations = [
        (method, path, operation)
        for path, methods in document["paths"].items()
        for method, operation in methods.items()
        if method != "delete" and "{id}" not in path
    ]
    sent = 0
    for method, path, operation in operations:
        url, query = path.replace("{name}", "demo"), {}
        for parameter in operation.get("parameters", []):
            query |= parameter.get("example", {})
        bodies = operation.get("requestBody", {}).get("content", {"": {"example": None}})
        for media_type, body in bodies.items():
            if "example" in body:
                payload = {
                    "content" if isinstance(body["example"], str) else "json": body["example"]
                }
                headers = {"Content-Type": media_type}
                response = client.request(method, url, params=query, headers=headers, **payload)
                assert response.is_success, response.text
                sent += 1
    assert sent >= 14
    assert Session(client, "demo").get()["rows"] == 8
