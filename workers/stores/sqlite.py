"""The embedded store, for the processes of one machine."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from workers.stores.sqlite_database import Database
from workers.stores.store import Claim, Head, Outcome, Record, Ticket

_NOTICE_SECONDS = 5.0
# No lease is this long. A session ready later than that was marked before the clock was set back.
_LONGEST_LEASE = 60.0

_LOAD = """SELECT incarnation, revision, spec, checkpoint
    FROM sessions JOIN models ON session = name WHERE name = ?"""
_TICKET = "SELECT id, digest, receipt FROM tickets WHERE session = ? AND id = ?"
_READY = (
    "SELECT name, incarnation, revision FROM sessions WHERE ready_at <= ? ORDER BY ready_at LIMIT 1"
)
_AT_HEAD = "name = ? AND incarnation = ? AND revision = ?"


class SqliteStore:
    def __init__(self, path: Path) -> None:
        self._db = Database(path)

    def create(self, name: str, incarnation: str, spec: bytes) -> Record:
        with self._db.writing() as db:
            db.execute("INSERT OR IGNORE INTO sessions VALUES (?, ?, 0, NULL)", (name, incarnation))
            db.execute("INSERT OR IGNORE INTO models (session, spec) VALUES (?, ?)", (name, spec))
            row = db.execute(_LOAD, (name,)).fetchone()
        return Record(Head(name, *row[:2]), *row[2:])

    def head(self, name: str) -> Head | None:
        rows = self._db.read("SELECT incarnation, revision FROM sessions WHERE name = ?", name)
        return Head(name, *rows[0]) if rows else None

    def load(self, name: str) -> Record | None:
        rows = self._db.read(_LOAD, name)
        return Record(Head(name, *rows[0][:2]), *rows[0][2:]) if rows else None

    def delete(self, head: Head) -> None:
        with self._db.writing() as db:
            db.execute(
                "DELETE FROM sessions WHERE name = ? AND incarnation = ?",
                (head.name, head.incarnation),
            )

    def names(self, after: str, limit: int) -> list[str]:
        query = "SELECT name FROM sessions WHERE name > ? ORDER BY name LIMIT ?"
        return [name for (name,) in self._db.read(query, after, limit)]

    def enqueue(
        self, head: Head, ticket: Ticket, payload: bytes, aliases: Sequence[str]
    ) -> Ticket | None:
        name = head.name
        with self._db.writing() as db:
            found = db.execute(
                """SELECT tickets.id, digest, receipt FROM sessions
                LEFT JOIN tickets ON session = name AND id = coalesce(
                    (SELECT id FROM tickets WHERE session = :name AND id = :id),
                    (SELECT id FROM aliases WHERE session = :name AND alias = :alias))
                WHERE name = :name AND incarnation = :incarnation""",
                {
                    "name": name,
                    "incarnation": head.incarnation,
                    "id": ticket.id,
                    "alias": aliases[0] if aliases else None,
                },
            ).fetchone()
            if found is None or found[0]:
                return Ticket(*found) if found else None
            db.execute(
                "INSERT INTO tickets VALUES (?, ?, ?, ?, NULL, NULL)",
                (name, ticket.id, ticket.digest, ticket.receipt),
            )
            for alias in aliases:
                db.execute(
                    "INSERT OR IGNORE INTO aliases VALUES (?, ?, ?)", (name, alias, ticket.id)
                )
            db.execute("INSERT INTO queue VALUES (NULL, ?, ?, ?)", (name, ticket.id, payload))
            db.execute(
                "UPDATE sessions SET ready_at = ? WHERE name = ? AND ready_at IS NULL",
                (time.time(), name),
            )
        return ticket

    def ticket(self, name: str, chunk_id: str) -> Ticket | None:
        rows = self._db.read(_TICKET, name, chunk_id)
        return Ticket(*rows[0]) if rows else None

    def claim(self, lease_seconds: float, max_chunks: int, max_bytes: int) -> Claim | None:
        if not self._db.read(_READY, time.time()):  # Spares the write lock.
            return None
        with self._db.writing() as db:
            if (row := db.execute(_READY, (time.time(),)).fetchone()) is None:
                return None
            head = Head(*row)
            db.execute(
                "UPDATE sessions SET ready_at = ? WHERE name = ?",
                (time.time() + lease_seconds, head.name),
            )
            chunks = db.execute(
                """SELECT id, payload FROM queue JOIN (
                    SELECT position, sum(size) OVER (ORDER BY position) AS total, size FROM (
                        SELECT position, length(payload) AS size FROM queue
                        WHERE session = ? ORDER BY position LIMIT ?)
                ) USING (position) WHERE total <= ? OR total = size ORDER BY position""",
                (head.name, max_chunks, max_bytes),
            ).fetchall()
        return Claim(head, chunks)

    def renew(self, head: Head, lease_seconds: float) -> None:
        with self._db.writing() as db:
            db.execute(
                f"UPDATE sessions SET ready_at = ? WHERE {_AT_HEAD} AND ready_at IS NOT NULL",
                (time.time() + lease_seconds, head.name, head.incarnation, head.revision),
            )

    def commit(
        self, head: Head, checkpoint: bytes | None, outcomes: Sequence[Outcome], keep: int
    ) -> bool:
        name, now = head.name, time.time()
        with self._db.writing() as db:
            if not db.execute(
                f"""UPDATE sessions SET revision = revision + 1, ready_at = (
                    SELECT ? FROM queue WHERE session = name LIMIT 1 OFFSET ?) WHERE {_AT_HEAD}""",
                (now, len(outcomes), name, head.incarnation, head.revision),
            ).rowcount:
                return False
            if checkpoint is not None:
                db.execute("UPDATE models SET checkpoint = ? WHERE session = ?", (checkpoint, name))
            db.execute(
                """DELETE FROM queue WHERE position IN (
                    SELECT position FROM queue WHERE session = ? ORDER BY position LIMIT ?)""",
                (name, len(outcomes)),
            )
            db.executemany(
                "INSERT INTO notices VALUES (NULL, ?, ?)", [(now, o.notice) for o in outcomes]
            )
            db.executemany(
                "DELETE FROM aliases WHERE session = ? AND id = ?",
                [(name, outcome.id) for outcome in outcomes if not outcome.is_applied],
            )
            for is_applied in {outcome.is_applied for outcome in outcomes}:
                alike = "session = ? AND is_applied = ? AND number IS NOT NULL"
                (last,) = db.execute(
                    f"SELECT coalesce(max(number), 0) FROM tickets WHERE {alike}",
                    (name, is_applied),
                ).fetchone()
                settled = [outcome for outcome in outcomes if outcome.is_applied == is_applied]
                db.executemany(
                    """UPDATE tickets SET receipt = ?, is_applied = ?, number = ?
                    WHERE session = ? AND id = ?""",
                    [
                        (o.receipt, is_applied, n, name, o.id)
                        for n, o in enumerate(settled, last + 1)
                    ],
                )
                db.execute(
                    f"DELETE FROM tickets WHERE {alike} AND number <= ?",
                    (name, is_applied, last + len(settled) - keep),
                )
        return True

    @contextmanager
    def watch_queue(self) -> Iterator[Callable[[float], object]]:
        yield self._db.poller(lambda: self._db.read(_READY, time.time()))

    @contextmanager
    def watch_notices(self) -> Iterator[Callable[[float], list[bytes]]]:
        ((seen,),) = self._db.read("SELECT coalesce(max(position), 0) FROM notices")

        def look() -> list[bytes]:
            nonlocal seen
            query = "SELECT position, notice FROM notices WHERE position > ? ORDER BY position"
            if rows := self._db.read(query, seen):
                seen = rows[-1][0]
            return [notice for _, notice in rows]

        yield self._db.poller(look)

    def setting(self, key: str, value: str, *, replace: bool = False) -> str:
        with self._db.writing() as db:
            verb = "REPLACE" if replace else "IGNORE"
            db.execute(f"INSERT OR {verb} INTO settings VALUES (?, ?)", (key, value))
            return str(db.execute("SELECT value FROM settings WHERE key = ?", (key,)).fetchone()[0])

    def tidy(self) -> None:
        now = time.time()
        with self._db.writing() as db:
            db.execute("DELETE FROM notices WHERE abs(sent_at - ?) > ?", (now, _NOTICE_SECONDS))
            db.execute(
                "UPDATE sessions SET ready_at = 0 WHERE ready_at > ?", (now + _LONGEST_LEASE,)
            )
        self._db.empty_log()

    def close(self) -> None:
        self._db.close()
