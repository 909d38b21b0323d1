"""Hands workers' notices to the requests that wait for them."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from hopfit.errors import Unavailable
from schemas.chunks import Receipt
from workers.stores.store import Store


class Inbox:
    """One thread listens for the whole process. Everything else runs on the event loop."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting: dict[str, list[asyncio.Future[Receipt]]] = {}

    @contextmanager
    def listening(self) -> Iterator[None]:
        stop = threading.Event()
        thread = threading.Thread(
            target=self._listen, args=(asyncio.get_running_loop(), stop), daemon=True
        )
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()

    @contextmanager
    def expecting(self, chunk_id: str) -> Iterator[asyncio.Future[Receipt]]:
        future: asyncio.Future[Receipt] = asyncio.get_running_loop().create_future()
        futures = self._waiting.setdefault(chunk_id, [])
        futures.append(future)
        try:
            yield future
        finally:
            futures.remove(future)
            if not futures:
                del self._waiting[chunk_id]

    def _listen(self, loop: asyncio.AbstractEventLoop, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                with self._store.watch_notices() as wait:
                    while not stop.is_set():
                        if (notices := wait(0.2)) and self._waiting:
                            loop.call_soon_threadsafe(self._deliver, notices)
            except Unavailable:
                stop.wait(0.5)

    def _deliver(self, notices: list[bytes]) -> None:
        for receipt in map(Receipt.model_validate_json, notices):
            for future in self._waiting.get(receipt.id, ()):
                if not future.done():
                    future.set_result(receipt)
