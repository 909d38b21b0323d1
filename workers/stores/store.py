"""The atomic primitives that a store supplies. To a store, specs, chunks and receipts are bytes.

Every write is safe to run twice, since a lost reply looks like a failure. Any method may raise
`Unavailable`.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True, slots=True)
class Head:
    """Which session has a name, and how many commits it has had."""

    name: str
    # Random, and new when a name is deleted and created again.
    incarnation: str
    revision: int


@dataclass(frozen=True, slots=True)
class Record:
    head: Head
    spec: bytes
    checkpoint: bytes  # Empty before the first commit.


@dataclass(frozen=True, slots=True)
class Ticket:
    """A chunk's entry among the receipts."""

    id: str
    digest: str
    receipt: bytes


@dataclass(frozen=True, slots=True)
class Claim:
    """The oldest chunks of one session, as (id, payload), under a lease."""

    head: Head
    chunks: Sequence[tuple[str, bytes]]


@dataclass(frozen=True, slots=True)
class Outcome:
    id: str
    # A chunk that was not applied frees its aliases, and displaces no applied chunk's receipt.
    is_applied: bool
    receipt: bytes
    # Goes to listeners, and is not kept.
    notice: bytes


class Store(Protocol):
    def create(self, name: str, incarnation: str, spec: bytes) -> Record:
        """The session of this name, which is the new one only if there was none."""

    def head(self, name: str) -> Head | None: ...

    def load(self, name: str) -> Record | None: ...

    def delete(self, head: Head) -> None:
        """Erases this incarnation, with its queue and receipts."""

    def names(self, after: str, limit: int) -> list[str]:
        """In byte order."""

    def enqueue(
        self, head: Head, ticket: Ticket, payload: bytes, aliases: Sequence[str]
    ) -> Ticket | None:
        """Queues a chunk, unless a ticket has its id or its first alias.

        Returns the ticket that stands for the chunk, or None if the incarnation is gone.
        """

    def ticket(self, name: str, chunk_id: str) -> Ticket | None: ...

    def claim(self, lease_seconds: float, max_chunks: int, max_bytes: int) -> Claim | None:
        """Leases the session that has waited longest. Gives one chunk even if it is too large."""

    def renew(self, head: Head, lease_seconds: float) -> None:
        """Extends the lease, unless the session has moved on."""

    def commit(
        self, head: Head, checkpoint: bytes | None, outcomes: Sequence[Outcome], keep: int
    ) -> bool:
        """All at once: writes checkpoint and receipts, deletes the chunks and ends the lease.

        `outcomes` are for the claim's first chunks, and `keep` is how many receipts stay. Does
        nothing, and returns False, unless the session is still at `head`.
        """

    def watch_queue(self) -> AbstractContextManager[Callable[[float], object]]:
        """A function that waits, at most so many seconds, until there may be work."""

    def watch_notices(self) -> AbstractContextManager[Callable[[float], list[bytes]]]:
        """A function that waits, at most so many seconds, for notices. Some may be lost."""

    def setting(self, key: str, value: str, *, replace: bool = False) -> str:
        """The value that all processes share, which is this one if there was none."""

    def tidy(self) -> None:
        """Upkeep, to be run every few seconds."""

    def close(self) -> None: ...
