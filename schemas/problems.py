"""Errors, as RFC 9457 describes them."""

from collections.abc import Iterator

from hopfit.errors import HopfitError
from schemas.base import Reply


class Rejection(Reply):
    code: str
    detail: str

    @classmethod
    def of(cls, error: HopfitError) -> Rejection:
        return cls(code=error.code, detail=str(error))

    def as_error(self) -> HopfitError:
        kinds = (kind for kind in _family(HopfitError) if kind.code == self.code)
        return next(kinds, HopfitError)(self.detail)


def _family(kind: type[HopfitError]) -> Iterator[type[HopfitError]]:
    yield kind
    for child in kind.__subclasses__():
        yield from _family(child)


class ProblemDetails(Rejection):
    """`code` is stable. `detail` gives the cause and the remedy."""

    type: str = "about:blank"
    title: str
    status: int
