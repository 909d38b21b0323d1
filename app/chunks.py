"""Queueing chunks so that each counts once, and waiting for their receipts."""

import asyncio
import hashlib
import hmac
import secrets
import time
from dataclasses import dataclass

from anyio import to_thread

from app.inbox import Inbox
from app.tables import Body, restore_plus
from hopfit import codec
from hopfit.errors import KeyReused, NotFound, quoted
from hopfit.tables.reader import Chunk
from schemas.chunks import ChunkOptions, Receipt
from workers.records import Job
from workers.sessions import SessionCache, no_session
from workers.stores.store import Store, Ticket

# Notices can be lost, so the stored receipt is also read this often.
_CHECK_SECONDS = 0.5


@dataclass(frozen=True, slots=True)
class Submission:
    session: str
    body: Body
    options: ChunkOptions
    key: str | None
    waits: bool


class Chunks:
    def __init__(
        self, store: Store, cache: SessionCache, inbox: Inbox, secret: bytes, wait_seconds: float
    ) -> None:
        self._store, self._cache, self._inbox = store, cache, inbox
        self._secret, self.wait_seconds = secret, wait_seconds

    async def submit(self, submission: Submission) -> Receipt:
        """The receipt is still `queued` if the sender does not wait, or if the wait ran out."""
        chunk_id = secrets.token_hex(12)
        # Listening starts first, as a worker can be quicker than the store's reply.
        with self._inbox.expecting(chunk_id) as notice:
            receipt = await to_thread.run_sync(self._enqueue, submission, chunk_id)
            if submission.waits and receipt.id == chunk_id:
                return await self._wait(submission.session, receipt, notice)
        if submission.waits:
            with self._inbox.expecting(receipt.id) as notice:
                receipt = await self._wait(submission.session, receipt, notice)
        return receipt.model_copy(update={"duplicate": True}) if receipt.id != chunk_id else receipt

    def receipt(self, session: str, chunk_id: str) -> Receipt:
        if ticket := self._store.ticket(session, chunk_id):
            return Receipt.model_validate_json(ticket.receipt)
        kept = self._cache.any_revision(session).problem.spec.receipts
        raise NotFound(f"No receipt has the id {quoted(chunk_id)}. The last {kept:,} are kept.")

    async def _wait(
        self, session: str, receipt: Receipt, notice: asyncio.Future[Receipt]
    ) -> Receipt:
        deadline = time.monotonic() + self.wait_seconds
        while receipt.status == "queued" and (left := deadline - time.monotonic()) > 0:
            await asyncio.wait([notice], timeout=min(left, _CHECK_SECONDS))
            if not notice.done():
                if ticket := await to_thread.run_sync(self._store.ticket, session, receipt.id):
                    receipt = Receipt.model_validate_json(ticket.receipt)
                # Either newer receipts have displaced it, and its notice is on the way, or:
                elif not (await asyncio.wait([notice], timeout=_CHECK_SECONDS))[0]:
                    raise NotFound(f"The session {quoted(session)} was deleted, with this chunk.")
            if notice.done():
                receipt = notice.result()
        if receipt.error:
            raise receipt.error.as_error()
        return receipt

    def _enqueue(self, submission: Submission, chunk_id: str) -> Receipt:
        """The new chunk's receipt, or that of the chunk that it repeats."""
        session, options = self._cache.any_revision(submission.session), submission.options
        problem = session.problem
        start, end = (edge and restore_plus(edge) for edge in (options.start, options.end))
        chunk = problem.read_chunk(submission.body.table(problem), start, end, options.overlap)
        job = Job(chunk, options.producer, options.sequence or 0, not submission.waits)
        digest = self._digest(session.head.incarnation, chunk, submission.body)

        # The first alias is what makes a later request the same as this one.
        names = [f"key {submission.key}"] if submission.key else []
        if options.producer is not None:
            names.append(f"sequence {options.sequence} {options.producer}")
        aliases = [hashlib.sha256(name.encode()).hexdigest()[:32] for name in names]
        if problem.clock:
            aliases.append(digest)

        queued = Receipt(id=chunk_id, status="queued")
        ticket = Ticket(chunk_id, digest, queued.model_dump_json().encode())
        standing = self._store.enqueue(session.head, ticket, codec.encode(job), aliases)
        if standing is None:
            raise no_session(submission.session)
        if standing.digest != digest:
            what = "Idempotency-Key" if submission.key else "producer and sequence"
            raise KeyReused(f"This {what} came with other content before. Use a new one.")
        return queued if standing == ticket else Receipt.model_validate_json(standing.receipt)

    def _digest(self, incarnation: str, chunk: Chunk, body: Body) -> str:
        """Of the values, in any format. Keyed, as a plain hash of a reading is guessable."""
        columns = {**chunk.inputs, **chunk.outputs}
        shape = (incarnation, list(columns), chunk.sent, chunk.start, chunk.end)
        digest = hmac.new(self._secret, repr(shape).encode(), "sha256")
        for values in (*columns.values(), chunk.row_weights):
            if values is not None:
                digest.update(values.data)
        if chunk.ignored:
            # Two devices can report one value at one time, and differ only in an unused column.
            digest.update(body.content)
        return digest.hexdigest()[:32]
