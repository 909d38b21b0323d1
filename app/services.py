"""The service layer of one API process, and its settings."""

from dataclasses import dataclass, field

from app.chunks import Chunks
from app.inbox import Inbox
from app.results import Results
from app.sessions import Sessions
from workers.sessions import SessionCache
from workers.stores.store import Store


@dataclass(frozen=True, slots=True)
class Settings:
    secret: bytes = field(repr=False)
    api_key: str | None = field(repr=False)
    wait_seconds: float


class Services:
    def __init__(self, store: Store, settings: Settings) -> None:
        cache = SessionCache(store)
        self.store = store
        self.inbox = Inbox(store)
        self.sessions = Sessions(store, cache)
        self.chunks = Chunks(store, cache, self.inbox, settings.secret, settings.wait_seconds)
        self.results = Results(cache)
