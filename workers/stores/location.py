"""Choosing and opening a store."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from hopfit.errors import Unavailable
from workers.stores.store import Store
lazy from workers.stores.redis import RedisStore
lazy from workers.stores.sqlite import SqliteStore


@dataclass(frozen=True, slots=True)
class Location:
    """Redis if it has a URL, or else SQLite in the directory."""

    data_dir: Path
    redis_url: str | None = None

    def __str__(self) -> str:
        # Not the URL, which can hold a password.
        return "Redis" if self.redis_url else f"SQLite in {self.data_dir.resolve()}"

    @contextmanager
    def open(self) -> Iterator[Store]:
        store: Store
        if self.redis_url:
            store = RedisStore(self.redis_url)
        else:
            try:
                self.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            except OSError as error:
                raise Unavailable(f"The data directory cannot be made: {error}.") from None
            store = SqliteStore(self.data_dir / "hopfit.db")
        with closing(store):
            yield store
