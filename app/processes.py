"""Workers as child processes, so that their arithmetic and their crashes stay out of the API."""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from workers.stores.location import Location

_log = logging.getLogger("hopfit")
_STOP_SECONDS = 10


def _start(location: Location) -> subprocess.Popen[bytes]:
    # By environment, as anyone can read a command line and the URL can hold a password.
    where = {
        "HOPFIT_DATA_DIR": str(location.data_dir),
        "HOPFIT_REDIS_URL": location.redis_url or "",
    }
    return subprocess.Popen(
        # -P keeps a user's own `app` package, in the working directory, from shadowing this one.
        [sys.executable, "-P", "-m", "app", "worker", "--until-stdin-closes"],
        env=os.environ | where,
        stdin=subprocess.PIPE,
        # Out of reach of Ctrl-C, so that it can finish the requests that are still waiting.
        process_group=0,
    )


@contextmanager
def supervised_workers(location: Location, count: int) -> Iterator[None]:
    """Replaces any that die. Each also stops by itself if this process is killed."""
    children = [_start(location) for _ in range(count)]
    stop = threading.Event()

    def supervise() -> None:
        while not stop.wait(1):
            for index, child in enumerate(children):
                if child.poll() is not None:
                    _log.error("A worker ended with status %s; starting another.", child.returncode)
                    child.communicate()
                    children[index] = _start(location)

    supervisor = threading.Thread(target=supervise, daemon=True)
    supervisor.start()
    try:
        yield
    finally:
        stop.set()
        supervisor.join()
        for child in children:
            child.terminate()
        for child in children:
            try:
                child.communicate(timeout=_STOP_SECONDS)
            except subprocess.TimeoutExpired:
                child.kill()
