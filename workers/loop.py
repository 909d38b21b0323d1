"""The worker: claim a session's chunks, fold them, commit once."""

import logging
import threading
from contextlib import suppress

from hopfit import codec
from hopfit.errors import InvalidSpec, NotFound, Unavailable, Unreadable
from workers.batch import Batch, SolveBudget
from workers.sessions import Session, SessionCache
from workers.stores.store import Claim, Head, Store

_log = logging.getLogger("hopfit.worker")

# A dead worker's session waits this long. A live one renews its lease several times over.
_LEASE_SECONDS = 5.0
_UPKEEP_SECONDS = 1.0
_MAX_CHUNKS, _MAX_BYTES = 256, 32 * 2**20
# Bounds how late an expired lease, or a request to stop, is noticed.
_IDLE_SECONDS = 0.25


class Worker:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._sessions = SessionCache(store)
        self._budget = SolveBudget()
        self._leased: Head | None = None

    def run(self, stop: threading.Event) -> None:
        """Until `stop` is set, through any outage of the store."""
        upkeep = threading.Thread(target=self._keep_up, args=(stop,), daemon=True)
        upkeep.start()
        while not stop.is_set():
            try:
                with self._store.watch_queue() as wait:
                    while not stop.is_set():
                        # Under load this only clears the wake-ups that have piled up.
                        wait(0 if self.step() else _IDLE_SECONDS)
            except Unavailable as error:
                _log.warning("%s", error)
                stop.wait(1)
        upkeep.join()

    def _keep_up(self, stop: threading.Event) -> None:
        while not stop.wait(_UPKEEP_SECONDS):
            with suppress(Unavailable):
                if head := self._leased:
                    self._store.renew(head, _LEASE_SECONDS)
                self._store.tidy()

    def step(self) -> bool:
        """Handles one claim. False if there was none."""
        if (claim := self._store.claim(_LEASE_SECONDS, _MAX_CHUNKS, _MAX_BYTES)) is None:
            return False
        self._leased = claim.head
        try:
            self._fold(claim)
        except NotFound:
            self._sessions.forget(claim.head.name)
        except (Unreadable, InvalidSpec) as error:
            # Its chunks stay queued, for a restored checkpoint or a later release.
            _log.error("Session %s: %s", claim.head.name, error)
        finally:
            self._leased = None
        return True

    def _fold(self, claim: Claim) -> None:
        head = claim.head
        # Another worker's commit must not force a solve, so the last one is kept for scoring.
        earlier = self._sessions.cached(head)
        if (session := self._sessions.at_least(head)).head != head:
            return
        batch = Batch(session.checkpoint, (earlier or session).fit, self._budget)
        outcomes = batch.fold(claim)
        checkpoint = (
            None if batch.checkpoint is session.checkpoint else codec.encode(batch.checkpoint)
        )
        if self._store.commit(head, checkpoint, outcomes, session.problem.spec.receipts):
            committed = Head(head.name, head.incarnation, head.revision + 1)
            self._sessions.keep(Session(committed, batch.checkpoint, batch.scorer))
