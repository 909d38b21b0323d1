"""What the stores' bytes hold. Both structs are part of format 1; see `hopfit.codec`."""

import msgspec

from hopfit.state import State
from hopfit.tables.reader import Chunk


class Job(msgspec.Struct, frozen=True):
    """A queued chunk."""

    chunk: Chunk
    producer: str | None = None
    sequence: int = 0
    # Nobody waits for the outcome, so a rejection must show in the session.
    is_unattended: bool = False


class Checkpoint(msgspec.Struct, frozen=True):
    state: State
    # The highest sequence applied for each producer.
    producers: dict[str, int] = {}
    # A receipt, as JSON.
    last_rejection: bytes | None = None
