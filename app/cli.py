"""The command line. Heavy imports are lazy, so that --help is quick."""

import logging
import os
import signal
import sys
import threading
from pathlib import Path
from typing import Annotated

import typer
lazy import uvicorn

from hopfit.errors import HopfitError, InvalidInput
lazy from app.access import is_loopback
lazy from app.api import create_app
lazy from app.processes import supervised_workers
lazy from app.secret import resolve_secret
lazy from app.services import Settings
lazy from workers.loop import Worker
lazy from workers.stores.location import Location

_log = logging.getLogger("hopfit")

cli = typer.Typer(
    help="Exact least-squares fits of sensor data that the server does not keep.",
    no_args_is_help=True,
    add_completion=False,
    # Rich tracebacks can show local variables, and so samples.
    pretty_exceptions_enable=False,
)

_DEFAULT_DATA_DIR = Path("hopfit-data")
DataDir = Annotated[
    Path, typer.Option(envvar="HOPFIT_DATA_DIR", help="Where SQLite keeps the models.")
]
RedisUrl = Annotated[
    str | None,
    typer.Option(envvar="HOPFIT_REDIS_URL", help="Use this Redis, such as redis://localhost:6379."),
]


@cli.command()
def serve(
    host: Annotated[str, typer.Option(envvar="HOPFIT_HOST", help="Address to bind.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(envvar="HOPFIT_PORT", min=0, max=65535)] = 8000,
    data_dir: DataDir = _DEFAULT_DATA_DIR,
    redis_url: RedisUrl = None,
    workers: Annotated[
        int, typer.Option(envvar="HOPFIT_WORKERS", min=0, help="Worker processes; 0 for none.")
    ] = 1,
    api_key: Annotated[
        str | None,
        typer.Option(envvar="HOPFIT_API_KEY", help="Bearer token. Needed beyond loopback."),
    ] = None,
    secret: Annotated[
        str | None,
        typer.Option(envvar="HOPFIT_SECRET", help="Keys digests. The same for a store's servers."),
    ] = None,
    adopt_secret: Annotated[
        bool,
        typer.Option("--adopt-secret", envvar="HOPFIT_ADOPT_SECRET", help="Replace a lost secret."),
    ] = False,
    wait_seconds: Annotated[
        float,
        typer.Option(
            envvar="HOPFIT_WAIT_SECONDS", min=0, help="How long a chunk's reply may wait."
        ),
    ] = 30,
) -> None:
    """Run the API and its workers."""
    if not api_key and not is_loopback(host):
        raise InvalidInput(
            f"Anyone who can reach {host} could erase the models. Set HOPFIT_API_KEY."
        )
    # uvicorn raises the signal again once it has drained, and the workers must still be stopped.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    location = Location(data_dir, redis_url)
    with location.open() as store:
        key = resolve_secret(store, location, secret, adopt=adopt_secret)
        _log.info("Keeping models in %s.", location)
        with supervised_workers(location, workers):
            app = create_app(store, Settings(key, api_key, wait_seconds))
            # An access log would record the inputs in queries.
            uvicorn.run(app, host=host, port=port, access_log=False, log_config=None)


@cli.command()
def worker(
    redis_url: RedisUrl = None,
    data_dir: DataDir = _DEFAULT_DATA_DIR,
    until_stdin_closes: Annotated[bool, typer.Option("--until-stdin-closes", hidden=True)] = False,
) -> None:
    """Run one more worker."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())

    def follow_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        stop.set()

    if until_stdin_closes:
        threading.Thread(target=follow_parent, daemon=True).start()
    location = Location(data_dir, redis_url)
    with location.open() as store:
        _log.info("Worker %d is folding chunks from %s.", os.getpid(), location)
        Worker(store).run(stop)


def main() -> None:
    # More processes, not BLAS threads, is how a server uses more cores. Set before NumPy loads.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    try:
        cli(prog_name="hopfit")
    except HopfitError as error:
        sys.exit(f"hopfit: {error}")
