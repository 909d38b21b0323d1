"""The one family of errors. Each has a stable `code`; its text gives cause and remedy."""

from typing import ClassVar


class HopfitError(Exception):
    """Something was refused, and nothing changed."""

    code: ClassVar[str] = "internal_error"


class InvalidInput(HopfitError, ValueError):
    """The request is wrong whatever state the model is in."""

    code = "invalid_request"


class InvalidSpec(InvalidInput):
    code = "invalid_spec"


class InvalidData(InvalidInput):
    code = "invalid_data"


class TooStiff(InvalidInput):
    """`rk4-direct` cannot take this chunk in reasonable time or with enough digits."""

    code = "too_stiff"


class TooLarge(HopfitError):
    code = "too_large"


class UnsupportedFormat(HopfitError):
    code = "unsupported_format"


class Conflict(HopfitError):
    """The request clashes with what the model already holds."""

    code = "conflict"


class Overlap(Conflict):
    code = "overlap"


class KeyReused(Conflict):
    code = "idempotency_key_reused"


class SpecConflict(Conflict):
    code = "spec_conflict"


class NotFound(HopfitError):
    code = "not_found"


class Unavailable(HopfitError):
    """The store cannot be reached or written. Trying again later is safe."""

    code = "store_unavailable"


class Unreadable(HopfitError):
    """Stored bytes are damaged, or come from a later release."""

    code = "unreadable_state"


def quoted(value: object) -> str:
    """Users' text, short enough for a message."""
    text = repr(value)
    return text if len(text) <= 80 else f"{text[:77]}..."
