"""Real Redis and hopfit processes, on loopback ports of their own."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
import redis

HOPFIT = str(Path(sys.executable).with_name("hopfit"))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(check, seconds=30):
    """The first true result of `check`, which may fail to connect at first."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx2.TransportError, redis.ConnectionError):
            if result := check():
                return result
        time.sleep(0.03)
    raise TimeoutError(f"still not so after {seconds} s")


def environment(**more):
    inherited = {name: text for name, text in os.environ.items() if not name.startswith("HOPFIT_")}
    return inherited | more


@contextmanager
def running(*command, **options):
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(20)
            finally:
                process.kill()


@contextmanager
def redis_server(folder, port=None):
    """Yields its URL. It syncs every write, as a deployed one should."""
    program = shutil.which("redis-server")
    assert program, "redis-server is not on PATH; scripts/test installs it"
    port = port or free_port()
    options = ["--bind", "127.0.0.1", "--port", port, "--dir", folder, "--save", ""]
    durable = ["--appendonly", "yes", "--appendfsync", "always"]
    with running(program, *options, *durable, stdout=subprocess.DEVNULL):
        with redis.Redis.from_url(url := f"redis://127.0.0.1:{port}") as client:
            eventually(client.ping)
        yield url


@contextmanager
def hopfit_server(*options, **variables):
    """Yields a client, whose `process` is the server."""
    port = free_port()
    env = environment(**{"HOPFIT_SECRET": "a secret for tests", **variables})
    with (
        running(HOPFIT, "serve", "--port", port, *options, env=env) as process,
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as client,
    ):
        eventually(lambda: process.poll() is not None or client.get("/readyz").is_success)
        assert process.poll() is None, "the server did not start"
        client.process = process
        yield client


@contextmanager
def store_options(kind, folder):
    """The options that point hopfit at an empty store of this kind."""
    if kind == "sqlite":
        yield ["--data-dir", folder / "data"]
    else:
        with redis_server(folder) as url:
            yield ["--redis-url", url]
