"""Stores that release 0.1.0 wrote, which every later release must open. Never regenerate them."""

import shutil
import sqlite3
from contextlib import closing, contextmanager

import pytest

from hopfit import codec
from hopfit.errors import Unreadable
from tests.helpers import BASE, BASE_P, BASE_Q, ROOT, assert_close
from tests.processes import hopfit_server, redis_server
from tests.server.session import Session, refused
from workers.records import Checkpoint
from workers.stores.location import Location

FIXTURES = ROOT / "tests" / "data"
DAYS = [f"2024-01-0{day}" for day in range(1, 9)]
# y = 1 + 2k + k² on day k. The store has applied the first, and the second waits in its queue.
APPLIED = {"t": DAYS[:5], "y": [1, 4, 9, 16, 25]}
QUEUED = {"t": DAYS[5:], "y": [36, 49, 64]}


def restore_sqlite(folder):
    with closing(sqlite3.connect(folder / "hopfit.db")) as database:
        database.executescript((FIXTURES / "format-1.sql").read_text())


@contextmanager
def restored(kind, folder):
    if kind == "sqlite":
        restore_sqlite(folder)
        yield ["--data-dir", folder]
    else:
        shutil.copy(FIXTURES / "format-1.rdb", folder / "appendonly.aof")
        with redis_server(folder) as url:
            yield ["--redis-url", url]


@pytest.mark.parametrize("kind", ["sqlite", "redis"])
def test_format_1_opens_whole(kind, tmp_path):
    with restored(kind, tmp_path) as options, hopfit_server(*options) as client:
        direct = Session(client, "direct")
        assert_close(direct.q(), BASE_Q, 1e-8)
        assert_close(direct.get("state")["P"], BASE_P, 1e-8)
        assert direct.send(BASE, headers={"Idempotency-Key": "base"})["duplicate"]
        assert direct.get()["last_rejection"]["error"]["code"] == "too_stiff"

        daily = Session(client, "daily")
        assert daily.send(QUEUED)["duplicate"]
        assert daily.send(APPLIED, producer="logger", sequence=7)["version"] == 1
        refused(daily.post({"t": "2024-01-03T12:00", "y": 0}), 409, "overlap")
        assert_close(daily.q(), [1, 2, 1])
        assert (daily.get()["rows"], daily.get()["producers"]) == (8, {"logger": 7})


def test_damaged_and_later_formats_are_refused(tmp_path):
    restore_sqlite(tmp_path)
    with Location(tmp_path).open() as store:
        stored = store.load("daily").checkpoint
    assert codec.decode(stored, Checkpoint).state.rows == 5
    for damaged in (stored[:-1], stored[:40] + b"?" + stored[41:], b"short"):
        with pytest.raises(Unreadable, match="checksum"):
            codec.decode(damaged, Checkpoint)
    with pytest.raises(Unreadable, match="format 999"):
        codec.decode(stored[:6] + (999).to_bytes(2, "little") + stored[8:], Checkpoint)
    with closing(sqlite3.connect(tmp_path / "hopfit.db")) as database:
        database.execute("PRAGMA user_version = 999")
    with pytest.raises(Unreadable, match="later release"), Location(tmp_path).open():
        pass
