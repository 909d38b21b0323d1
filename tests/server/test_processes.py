"""Servers and workers that start, stop and die."""

import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import psutil
import pytest

from tests.helpers import BASE, BASE_Q, BASE_SPEC, assert_close, batch_fit, split
from tests.processes import (
    HOPFIT,
    environment,
    eventually,
    free_port,
    hopfit_server,
    redis_server,
    running,
)
from tests.server.session import Session, ok, refused


def fails_to_start(*options, **variables):
    command = [HOPFIT, "serve", "--port", free_port(), *options]
    result = subprocess.run(
        list(map(str, command)),
        env=environment(**variables),
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    return result.stderr


def children(client):
    return psutil.Process(client.process.pid).children()


def test_with_no_worker_a_chunk_stays_queued(options):
    with hopfit_server(*options, "--workers", 0, "--wait-seconds", 0.2) as client:
        session = Session(client, "a").create(BASE_SPEC)
        response = session.post(BASE)
        refused(response, 504, "still_queued")
        assert ok(client.get(response.headers["location"]))["status"] == "queued"
        assert session.post(BASE).headers["location"] == response.headers["location"]
        with running(HOPFIT, "worker", *options, env=environment()) as worker:
            eventually(lambda: session.get()["version"])
        assert worker.returncode == 0
        assert session.send(BASE)["duplicate"]
        assert_close(session.q(), BASE_Q)


def test_deleting_a_session_answers_those_who_wait(options):
    with hopfit_server(*options, "--workers", 0) as client, ThreadPoolExecutor() as pool:
        session = Session(client, "a").create(BASE_SPEC)
        ok(session.post(BASE, {"Prefer": "respond-async"}), 202)
        waiting = pool.submit(session.post, BASE)
        with pytest.raises(TimeoutError):
            waiting.result(0.3)
        client.delete(session.path)
        refused(waiting.result(), 404)


def test_a_killed_server_loses_nothing_and_leaves_no_worker(options):
    with hopfit_server(*options) as client:
        first = Session(client, "a").create(BASE_SPEC).send(BASE)
        (worker,) = children(client)
        client.process.kill()
        eventually(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
    with hopfit_server(*options) as client:
        assert Session(client, "a").send(BASE) == first | {"duplicate": True}
        assert_close(Session(client, "a").q(), BASE_Q)


def test_a_killed_worker_is_replaced(options):
    with hopfit_server(*options) as client:
        children(client)[0].kill()
        assert Session(client, "a").create(BASE_SPEC).send(BASE)["rows"] == 4
        (worker,) = children(client)
    assert not worker.is_running()


def test_nothing_is_lost_or_doubled_while_workers_are_killed(options, rng):
    t, y = np.arange(6000.0), rng.normal(size=6000)
    chunks = list(split({"t": t.tolist(), "y": y.tolist()}, 10))
    with hopfit_server(*options, "--workers", 2) as client, ThreadPoolExecutor(8) as pool:
        sessions = [Session(client, name).create(BASE_SPEC) for name in "ab"]
        sending = [pool.submit(sessions[k % 2].send, chunk) for k, chunk in enumerate(chunks)]
        for index in (100, 300):
            sending[index].result()
            max(children(client), key=lambda child: child.cpu_times().user).kill()
        assert not any(future.result()["duplicate"] for future in sending)
        for parity, session in enumerate(sessions):
            rows = t // 10 % 2 == parity
            q, _ = batch_fit(np.vander(t[rows], 2, increasing=True), y[rows], ridge=1)
            assert session.get()["rows"] == 3000
            assert_close(session.q(), q, 1e-10)


def test_while_redis_is_down_requests_get_503_and_then_all_resumes(tmp_path):
    port = free_port()
    with ExitStack() as first_run:
        url = first_run.enter_context(redis_server(tmp_path, port))
        with hopfit_server("--redis-url", url) as client:
            session = Session(client, "a").create(BASE_SPEC)
            session.send({"t": [0, 1], "y": [1, 3]})
            first_run.close()
            for response in (session.post(BASE), client.get("/readyz")):
                refused(response, 503, "store_unavailable")
                assert response.headers["retry-after"]
            ok(client.get("/healthz"))
            with redis_server(tmp_path, port):
                eventually(lambda: session.post({"t": [2, 3], "y": [5, 7]}).is_success)
                assert_close(session.q(), BASE_Q)


def test_samples_leave_the_sqlite_files(tmp_path):
    readings = [1000.123456 + k for k in range(2000)]

    def stored():
        files = b"".join(path.read_bytes() for path in tmp_path.iterdir())
        return [y for y in readings[::50] if struct.pack("<d", y) in files]

    with hopfit_server("--data-dir", tmp_path, "--workers", 0) as client:
        session = Session(client, "a").create(BASE_SPEC)
        ok(session.post({"t": list(range(2000)), "y": readings}, {"Prefer": "respond-async"}), 202)
        assert stored()
        with running(HOPFIT, "worker", env=environment(HOPFIT_DATA_DIR=str(tmp_path))):
            eventually(lambda: not stored())
        assert session.get()["rows"] == 2000


def test_servers_of_one_store_must_share_a_secret(options, tmp_path):
    by_default = {"HOPFIT_SECRET": "", "XDG_STATE_HOME": str(tmp_path)}
    with hopfit_server(*options, **by_default) as one, hopfit_server(*options, **by_default) as two:
        Session(one, "a").create(BASE_SPEC).send(BASE)
        assert Session(two, "a").send(BASE)["duplicate"]
    assert "HOPFIT_SECRET" in fails_to_start(*options, HOPFIT_SECRET="another")
    with hopfit_server(*options, "--adopt-secret") as client:
        assert_close(Session(client, "a").q(), BASE_Q)


def test_a_key_guards_the_api(tmp_path):
    with hopfit_server("--data-dir", tmp_path, "--workers", 0, HOPFIT_API_KEY="sesame") as client:
        for token in ("", "Bearer sesam", "Basic sesame"):
            refused(client.get("/v1/sessions", headers={"Authorization": token}), 401)
        ok(
            client.get(
                "/v1/sessions", headers={"Authorization": "Bearer sesame", "Host": "a.example"}
            )
        )


def test_mistakes_at_start_are_explained(tmp_path):
    assert "HOPFIT_API_KEY" in fails_to_start("--host", "0.0.0.0", "--data-dir", tmp_path)
    assert "URL" in fails_to_start("--redis-url", "localhost")
    absent = f"redis://:hunter2@127.0.0.1:{free_port()}"
    message = fails_to_start("--redis-url", absent, HOPFIT_SECRET="s")
    assert "Redis cannot be used" in message
    assert "hunter2" not in message
    (tmp_path / "hopfit.db").write_text("not a database, though long enough to pass for one")
    assert "SQLite cannot be used" in fails_to_start("--data-dir", tmp_path)
