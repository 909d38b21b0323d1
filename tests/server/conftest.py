import itertools

import pytest

from tests.processes import hopfit_server, redis_server, store_options
from tests.server.session import Session
from workers.stores.location import Location

STORES = ["sqlite", "redis"]
_numbers = itertools.count()


@pytest.fixture(scope="session", params=STORES)
def client(request, tmp_path_factory):
    """A running server with two workers, which many tests share."""
    with (
        store_options(request.param, tmp_path_factory.mktemp("server")) as options,
        hopfit_server(*options, "--workers", 2) as client,
    ):
        yield client


@pytest.fixture
def create(client):
    return lambda spec: Session(client, f"session-{next(_numbers)}").create(spec)


@pytest.fixture(params=STORES)
def options(request, tmp_path):
    """Points a server of the test's own at an empty store."""
    with store_options(request.param, tmp_path) as options:
        yield options


@pytest.fixture(params=STORES)
def store(request, tmp_path):
    if request.param == "sqlite":
        with Location(tmp_path).open() as store:
            yield store
    else:
        with redis_server(tmp_path) as url, Location(tmp_path, url).open() as store:
            yield store
