"""An SQLite file that several threads and processes share."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

from hopfit.errors import Unavailable, Unreadable

_SCHEMA_VERSION = 1
_BUSY_SECONDS = 10.0
# SQLite cannot wake another process, so watchers poll: quickly after activity, slowly when idle.
_FASTEST_POLL, _SLOWEST_POLL = 0.0002, 0.01


@contextmanager
def _reporting() -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        raise Unavailable(f"SQLite cannot be used: {error}. Check the data directory.") from error


def _when_free(connection: sqlite3.Connection, statement: str) -> None:
    """SQLite's own busy handler backs off to 100 ms, which would let one process starve another."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            connection.execute(statement)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(_FASTEST_POLL)
        else:
            return


class Database:
    def __init__(self, path: Path) -> None:
        self._write_lock, self._read_lock = threading.Lock(), threading.Lock()
        self._written = threading.Event()
        with _reporting():
            self._writer = sqlite3.connect(
                path, timeout=0, autocommit=True, check_same_thread=False
            )
            # Without secure_delete, a deleted chunk's samples would stay in the file's free pages.
            for pragma in (
                "journal_mode=WAL",
                "synchronous=FULL",
                "secure_delete=1",
                "foreign_keys=1",
            ):
                _when_free(self._writer, f"PRAGMA {pragma}")
            self._reader = sqlite3.connect(
                path, timeout=_BUSY_SECONDS, autocommit=True, check_same_thread=False
            )
        with self.writing() as db:
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version > _SCHEMA_VERSION:
                raise Unreadable(f"{path} was written by a later release of hopfit. Upgrade.")
            if not version:
                db.executescript(files("workers.stores").joinpath("sqlite.sql").read_text())

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, on disk when the block ends."""
        with self._write_lock, _reporting():
            _when_free(self._writer, "BEGIN IMMEDIATE")
            try:
                yield self._writer
                self._writer.execute("COMMIT")
            finally:
                if self._writer.in_transaction:
                    self._writer.execute("ROLLBACK")
        self._written.set()

    def read(self, query: str, *parameters: object) -> list[Any]:
        with self._read_lock, _reporting():
            return self._reader.execute(query, parameters).fetchall()

    def poller[T](self, look: Callable[[], list[T]]) -> Callable[[float], list[T]]:
        """A function that looks until it finds something, for at most so many seconds."""
        active_at = 0.0

        def wait(seconds: float) -> list[T]:
            nonlocal active_at
            deadline = time.monotonic() + seconds
            while not (found := look()) and (now := time.monotonic()) < deadline:
                pause = min(max((now - active_at) / 8, _FASTEST_POLL), _SLOWEST_POLL)
                if pause == _FASTEST_POLL:
                    time.sleep(pause)
                elif self._written.wait(pause):
                    self._written.clear()
                    active_at = time.monotonic()
            if found:
                active_at = time.monotonic()
            return found

        return wait

    def empty_log(self) -> None:
        """Drops old pages from the write-ahead log. If others are busy, a later call will."""
        with self._write_lock, _reporting():
            for _ in range(50):
                if not self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                    return
                time.sleep(_FASTEST_POLL)

    def close(self) -> None:
        with self._write_lock, self._read_lock:
            self._reader.close()
            self._writer.close()
