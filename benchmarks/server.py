"""The HTTP API on both stores, with every write synced, and memory from 10⁶ to 10⁷ samples."""

import http.client
import json
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from hopfit.tables.formats import ARROW, CSV, JSON
from tests.helpers import CONSTANT, arrow, assert_close, fitted, harmonic, spec, split, values
from tests.processes import hopfit_server, store_options
from tests.server.session import Session
from workers.stores.location import Location

SMALL = spec(CONSTANT, harmonic(1000, order=8), ridge=1)
LARGE = spec(CONSTANT, harmonic(10**6, order=150), ridge=1)
rng = np.random.default_rng(1)


def samples(start, count):
    t = start + np.arange(count) + rng.uniform(-0.4, 0.4, count)
    return {"t": t, "y": np.sin(t / 1e4) + rng.normal(size=count)}


def encode(table, media_type):
    if media_type == JSON:
        return json.dumps({name: column.tolist() for name, column in table.items()}).encode()
    if media_type == CSV:
        return pd.DataFrame(table).to_csv(index=False).encode()
    return arrow(table)


def call_all(client, path, bodies, media_type=JSON, connections=1):
    """Seconds in all, and the median for one request. A body of None is a GET."""

    def call(share):
        # The standard library's client leaves most of the processor to the server.
        connection, latencies = http.client.HTTPConnection("127.0.0.1", client.base_url.port), []
        for body in share:
            started = time.perf_counter()
            connection.request("POST" if body else "GET", path, body, {"Content-Type": media_type})
            response = connection.getresponse()
            reply = response.read()
            latencies.append(time.perf_counter() - started)
            assert response.status == 200, reply
        connection.close()
        return latencies

    started = time.perf_counter()
    with ThreadPoolExecutor(connections) as pool:
        shares = list(pool.map(call, [bodies[k::connections] for k in range(connections)]))
    return time.perf_counter() - started, statistics.median([*share for share in shares])


def ingest(client, name, model_spec, count, size, media_type, connections=1):
    session, table = Session(client, name).create(model_spec), samples(0, count)
    bodies = [encode(chunk, media_type) for chunk in split(table, size)]
    seconds, latency = call_all(client, f"{session.path}/chunks", bodies, media_type, connections)
    assert_close(session.q(), values(fitted(model_spec, table)), 1e-9)
    return f"{count / seconds:,.0f} rows/s, {latency * 1000:.1f} ms"


def measure(client):
    ingest(client, "warm-up", SMALL, 1000, 100, CSV)
    yield "One reading, 1 connection, n = 17", ingest(client, "a", SMALL, 500, 1, JSON)
    yield "One reading, 32 connections, n = 17", ingest(client, "b", SMALL, 3200, 1, JSON, 32)
    yield "JSON chunks of 10⁴, n = 17", ingest(client, "c", SMALL, 10**6, 10**4, JSON)
    yield "CSV chunks of 10⁴, n = 17", ingest(client, "d", SMALL, 10**6, 10**4, CSV)
    yield "Arrow chunks of 10⁵, n = 301", ingest(client, "e", LARGE, 3 * 10**6, 10**5, ARROW)
    _, latency = call_all(client, "/v1/sessions/a/predictions?t=5", [None] * 1000)
    yield "GET one prediction, n = 17", f"{latency * 1000:.1f} ms"
    inputs = encode({"t": np.arange(10.0**5)}, ARROW)
    _, latency = call_all(client, "/v1/sessions/a/predictions", [inputs] * 5, ARROW)
    yield "POST 10⁵ predictions, n = 17", f"{latency * 1000:.0f} ms"


def growth(client, options):
    session, server = Session(client, "long").create(LARGE), psutil.Process(client.process.pid)
    location = Location(options[1]) if options[0] == "--data-dir" else Location(Path(), options[1])
    for index in range(100):
        body = encode(samples(index * 10**5, 10**5), ARROW)
        session.send(body, headers={"Content-Type": ARROW})
        if index in (9, 99):
            with location.open() as store:
                stored = len(store.load("long").checkpoint)
            api, worker = (p.memory_info().rss / 1e6 for p in (server, *server.children()))
            yield (
                f"After {session.get()['rows']:,} samples, n = 301",
                f"checkpoint {stored:,} B, API {api:.0f} MB, worker {worker:.0f} MB",
            )


if __name__ == "__main__":
    results = {}
    for kind in ("sqlite", "redis"):
        with (
            tempfile.TemporaryDirectory() as folder,
            store_options(kind, Path(folder)) as options,
            hopfit_server(*options) as client,
        ):
            for work, figure in (*measure(client), *growth(client, options)):
                results.setdefault(work, []).append(figure)
    print("| Work | SQLite | Redis |")
    for work, figures in results.items():
        print(f"| {work} | {' | '.join(figures)} |")
