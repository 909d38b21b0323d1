"""Sessions as they are in the store, decoded once for each revision."""

import threading
from dataclasses import dataclass

from cachetools import LRUCache

from hopfit import codec
from hopfit.errors import NotFound, quoted
from hopfit.fit import Fit
from hopfit.problem import Problem
from hopfit.update import empty_state
from workers.records import Checkpoint
from workers.stores.store import Head, Record, Store

_CACHE_BYTES = 512 * 2**20


@dataclass(frozen=True, slots=True)
class Session:
    head: Head
    checkpoint: Checkpoint
    # In a worker this may be of an earlier version, kept to score chunks against.
    fit: Fit

    @property
    def problem(self) -> Problem:
        return self.fit.problem

    def size(self) -> int:
        """About how many bytes it takes once solved."""
        outputs = self.checkpoint.state.outputs.values()
        each = 20_000 + 32 * self.problem.basis.size**2
        return sum(each + output.coverage.nbytes for output in outputs)


def no_session(name: str) -> NotFound:
    return NotFound(f"There is no session {quoted(name)}. Create it with PUT and a spec.")


class SessionCache:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._sessions: LRUCache[str, Session] = LRUCache(_CACHE_BYTES, Session.size)
        self._lock = threading.Lock()

    def cached(self, head: Head) -> Session | None:
        """This incarnation, at any revision."""
        with self._lock:
            session = self._sessions.get(head.name)
        return session if session and session.head.incarnation == head.incarnation else None

    def head(self, name: str) -> Head:
        if (head := self._store.head(name)) is None:
            self.forget(name)
            raise no_session(name)
        return head

    def latest(self, name: str) -> Session:
        return self.at_least(self.head(name))

    def any_revision(self, name: str) -> Session:
        """For callers that need only the spec."""
        head = self.head(name)
        return self.cached(head) or self.at_least(head)

    def at_least(self, head: Head) -> Session:
        """The session at `head`, or whatever has replaced it."""
        if (session := self.cached(head)) and session.head == head:
            return session
        if (record := self._store.load(head.name)) is None:
            raise no_session(head.name)
        return self.decode(record)

    def decode(self, record: Record) -> Session:
        earlier = self.cached(record.head)
        if earlier and earlier.head == record.head:
            return earlier
        problem = earlier.problem if earlier else Problem(record.spec)
        if record.checkpoint:
            checkpoint = codec.decode(record.checkpoint, Checkpoint)
        else:
            checkpoint = Checkpoint(empty_state(problem))
        session = Session(record.head, checkpoint, Fit(problem, checkpoint.state))
        self.keep(session)
        return session

    def keep(self, session: Session) -> None:
        with self._lock:
            self._sessions[session.head.name] = session

    def forget(self, name: str) -> None:
        with self._lock:
            self._sessions.pop(name, None)
