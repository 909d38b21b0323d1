"""Folding one session's claimed chunks into one checkpoint."""

import logging
import time
import traceback
from dataclasses import dataclass

from msgspec.structs import replace

from hopfit import codec
from hopfit.errors import Conflict, HopfitError
from hopfit.fit import Fit
from hopfit.update import Change, update
from schemas.chunks import OutputReceipt, Receipt
from schemas.problems import Rejection
from workers.records import Checkpoint, Job
from workers.stores.store import Claim, Outcome

_log = logging.getLogger("hopfit.worker")

# After this long a batch is committed as it stands, and other sessions get their turn.
_BATCH_SECONDS = 0.5
# With the earlier model, the score of fewer rows than this would all but give them away.
_FEWEST_ROWS_STORED = 4
_SMALL_MODEL = 64
_MAX_PRODUCERS = 1000
_MAX_IGNORED_COLUMNS = 100


class SolveBudget:
    """Keeps solving for scores to a share of the worker's time, after a first allowance."""

    _SHARE, _ALLOWANCE = 0.05, 0.25

    def __init__(self) -> None:
        self._paid_until = 0.0

    def allows(self) -> bool:
        return time.monotonic() >= self._paid_until

    def spend(self, seconds: float) -> None:
        earliest = time.monotonic() - self._ALLOWANCE / self._SHARE
        self._paid_until = max(self._paid_until, earliest) + seconds / self._SHARE


@dataclass
class Batch:
    checkpoint: Checkpoint
    # What chunks are scored against. It lags when solving would cost too much.
    scorer: Fit
    budget: SolveBudget
    _is_first: bool = True

    def fold(self, claim: Claim) -> list[Outcome]:
        """Takes the claim's first chunks, in order. A rejected one changes nothing."""
        deadline = time.monotonic() + _BATCH_SECONDS
        outcomes = []
        for chunk_id, payload in claim.chunks:
            outcomes.append(_outcome(self._settle(claim.head.name, chunk_id, payload)))
            if time.monotonic() > deadline:
                break
        if (state := self.checkpoint.state.settled()) is not self.checkpoint.state:
            self.checkpoint = replace(self.checkpoint, state=state)
        return outcomes

    def _settle(self, session: str, chunk_id: str, payload: bytes) -> Receipt:
        job = None
        try:
            job = codec.decode(payload, Job)
            return self._apply(chunk_id, job)
        except HopfitError as error:
            rejection = Rejection.of(error)
        except Exception as error:  # noqa: BLE001 (one chunk's fault must not block its session)
            # The error's own text could quote samples.
            trace = "".join(traceback.format_tb(error.__traceback__))
            _log.error("%s in a chunk of %s\n%s", type(error).__name__, session, trace)
            rejection = Rejection.of(HopfitError("The worker failed on this chunk; see its log."))
        receipt = Receipt(id=chunk_id, status="rejected", error=rejection)
        if job is None or job.is_unattended:
            stored = receipt.model_dump_json().encode()
            self.checkpoint = replace(self.checkpoint, last_rejection=stored)
        return receipt

    def _apply(self, chunk_id: str, job: Job) -> Receipt:
        before, producers = self.checkpoint.state, self.checkpoint.producers
        if job.producer is not None:
            if job.sequence <= producers.get(job.producer, -1):
                return Receipt(
                    id=chunk_id, status="applied", version=before.version, duplicate=True
                )
            producers = producers | {job.producer: job.sequence}
            if len(producers) > _MAX_PRODUCERS:
                raise Conflict(
                    f"This session has {_MAX_PRODUCERS:,} producers, which is the limit. "
                    "Reuse a producer's name, or send an Idempotency-Key in its place."
                )
        if self.scorer.state.version != before.version and self._may_solve():
            before = before.settled()
            self.scorer = Fit(self.scorer.problem, before)
        change = update(self.scorer.problem, before, job.chunk)
        receipt = self._receipt(chunk_id, change)
        self.checkpoint = replace(self.checkpoint, state=change.state, producers=producers)
        return receipt

    def _may_solve(self) -> bool:
        """A small model is solved for each batch, which costs no more than its commit does."""
        is_first, self._is_first = self._is_first, False
        return (is_first and self.scorer.problem.basis.size <= _SMALL_MODEL) or self.budget.allows()

    def _receipt(self, chunk_id: str, change: Change) -> Receipt:
        started = time.monotonic()
        if self.scorer.solve(change.outputs):
            self.budget.spend(time.monotonic() - started)
        outputs = {
            name: OutputReceipt(
                rows=part.rows,
                missing=part.missing,
                overlapping=part.overlapping,
                rmse=self.scorer.score(name, part),
            )
            for name, part in change.outputs.items()
        }
        return Receipt(
            id=chunk_id,
            status="applied",
            version=change.state.version,
            rows=change.rows,
            skipped=change.skipped,
            ignored_columns=[name[:256] for name in change.ignored_columns[:_MAX_IGNORED_COLUMNS]],
            outputs=outputs,
            scored_version=self.scorer.state.version,
        )


def _outcome(receipt: Receipt) -> Outcome:
    notice = stored = receipt.model_dump_json().encode()
    if tiny := {n: {"rmse"} for n, o in receipt.outputs.items() if o.rows < _FEWEST_ROWS_STORED}:
        stored = receipt.model_dump_json(exclude={"outputs": tiny}).encode()
    is_applied = receipt.status == "applied" and not receipt.duplicate
    return Outcome(receipt.id, is_applied, stored, notice)
