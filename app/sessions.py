"""Creating, describing, listing and deleting sessions."""

import hashlib
import json
import secrets

from hopfit.errors import KeyReused, SpecConflict, quoted
from hopfit.problem import Problem
from schemas import sessions as replies
from schemas.chunks import Receipt
from workers.sessions import Session, SessionCache
from workers.stores.store import Store


class Sessions:
    def __init__(self, store: Store, cache: SessionCache) -> None:
        self._store, self._cache = store, cache

    def create(self, name: str, body: bytes) -> tuple[replies.Session, bool]:
        """Also says whether the session is new."""
        problem, incarnation = Problem(body), secrets.token_hex(8)
        record = self._store.create(name, incarnation, json.dumps(problem.spec.to_dict()).encode())
        session = self._cache.decode(record)
        # Specs that list periods in another order compare equal, but their coefficients do not.
        if problem.spec not in (session.problem.spec, session.fit.spec) or (
            problem.basis.names != session.problem.basis.names
        ):
            raise SpecConflict(
                f"The session {quoted(name)} exists with another spec. "
                "Choose another name, or delete it first."
            )
        return _describe(session), record.head.incarnation == incarnation

    def create_unnamed(self, body: bytes, key: str | None) -> tuple[replies.Session, bool]:
        # The name follows from the key, so a request sent again finds its session.
        name = hashlib.sha256(key.encode()).hexdigest()[:24] if key else secrets.token_hex(12)
        try:
            return self.create(name, body)
        except SpecConflict:
            raise KeyReused("This Idempotency-Key came with another spec. Use a new key.") from None

    def describe(self, name: str) -> replies.Session:
        return _describe(self._cache.latest(name))

    def page(self, options: replies.PageOptions) -> replies.SessionPage:
        names = self._store.names(options.after, options.limit + 1)
        return replies.SessionPage(
            sessions=[replies.ListedSession(name=name) for name in names[: options.limit]],
            next=names[-2] if len(names) > options.limit else None,
        )

    def delete(self, name: str) -> None:
        self._store.delete(self._cache.head(name))
        self._cache.forget(name)


def _describe(session: Session) -> replies.Session:
    checkpoint, statistics = session.checkpoint, session.fit.statistics()
    rejection = checkpoint.last_rejection
    return replies.Session(
        name=session.head.name,
        spec=session.fit.spec.to_dict(),
        version=checkpoint.state.version,
        rows=checkpoint.state.rows,
        skipped=checkpoint.state.skipped,
        outputs={name: replies.Statistics.model_validate(s) for name, s in statistics.items()},
        producers=checkpoint.producers,
        last_rejection=Receipt.model_validate_json(rejection) if rejection else None,
        notes=statistics.notes,
    )
