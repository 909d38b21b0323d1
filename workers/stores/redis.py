"""The deployed store, for any number of processes and machines.

Each session has its own queue, which keeps its chunks in order. Each shard has a sorted set of the
sessions with queued chunks, scored by when they may be claimed; a lease is a score in the future.
"""

import heapq
import itertools
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from importlib.resources import files
from typing import Any

import redis

from hopfit.errors import InvalidInput, Unavailable
from workers.stores.store import Claim, Head, Outcome, Record, Ticket

# Part of the stored layout: it decides which keys hold a session.
_SHARDS = 16
_SESSION_KEYS = ("session", "queue", "payloads", "tickets", "aliases", "applied", "refused")
_WORK, _NOTICES = "hopfit:work", "hopfit:notices"
# With a flags line, a full Redis refuses a script whole. Those that free memory may still run.
_SCRIPTS = frozendict(
    create="",
    enqueue="",
    ticket="no-writes",
    claim="allow-oom",
    renew="allow-oom",
    commit="allow-oom",
    delete="allow-oom",
)


@contextmanager
def _reporting() -> Iterator[None]:
    try:
        yield
    except redis.RedisError as error:
        raise Unavailable(f"Redis cannot be used: {error} Try again shortly.") from error


def _shard_key(shard: int, kind: str) -> str:
    return f"hopfit:{{{shard}}}:{kind}"


def _session_key(name: str, kind: str) -> str:
    return f"{_shard_key(_shard_of(name), kind)}:{name}"


def _shard_of(name: str) -> int:
    return zlib.crc32(name.encode()) % _SHARDS


def _source(script: str) -> str:
    folder = files("workers.stores") / "lua"
    prelude, body = ((folder / f"{part}.lua").read_text() for part in ("prelude", script))
    return f"#!lua flags={_SCRIPTS[script]}\n{prelude}\n{body}"


def _head(name: str, reply: Sequence[Any]) -> Head:
    return Head(name, reply[0].decode(), int(reply[1]))


def _ticket(reply: Sequence[Any] | None) -> Ticket | None:
    return Ticket(reply[0].decode(), reply[1].decode(), reply[2]) if reply else None


class RedisStore:
    def __init__(self, url: str) -> None:
        try:
            # The default pool raises when it runs out, and times out on a large checkpoint.
            pool = redis.BlockingConnectionPool.from_url(
                url, max_connections=64, socket_timeout=20, socket_connect_timeout=3
            )
        except ValueError as error:
            raise InvalidInput(f"The Redis URL is not valid: {error}") from None
        self._redis: Any = redis.Redis.from_pool(pool)
        self._scripts = {name: self._redis.register_script(_source(name)) for name in _SCRIPTS}

    @_reporting()
    def _run(self, script: str, name: str, incarnation: str = "", *arguments: Any) -> Any:
        keys = [_shard_key(_shard_of(name), kind) for kind in ("names", "ready")]
        keys += [_session_key(name, kind) for kind in _SESSION_KEYS]
        return self._scripts[script](keys, (name, incarnation, *arguments))

    @_reporting()
    def _fields(self, name: str, *more: str) -> Any:
        return self._redis.hmget(_session_key(name, "session"), ["incarnation", "revision", *more])

    @_reporting()
    def _from_each_shard(self, kind: str, start: object, end: object, **options: object) -> Any:
        pipeline = self._redis.pipeline(transaction=False)
        for shard in range(_SHARDS):
            pipeline.zrange(_shard_key(shard, kind), start, end, **options)
        return pipeline.execute()

    def create(self, name: str, incarnation: str, spec: bytes) -> Record:
        reply = self._run("create", name, incarnation, spec)
        return Record(_head(name, reply), *reply[2:])

    def head(self, name: str) -> Head | None:
        reply = self._fields(name)
        return _head(name, reply) if reply[0] else None

    def load(self, name: str) -> Record | None:
        reply = self._fields(name, "spec", "checkpoint")
        return Record(_head(name, reply), *reply[2:]) if reply[0] else None

    def delete(self, head: Head) -> None:
        self._run("delete", head.name, head.incarnation)

    def names(self, after: str, limit: int) -> list[str]:
        shards = self._from_each_shard("names", f"({after}", "+", bylex=True, offset=0, num=limit)
        return [name.decode() for name in itertools.islice(heapq.merge(*shards), limit)]

    def enqueue(
        self, head: Head, ticket: Ticket, payload: bytes, aliases: Sequence[str]
    ) -> Ticket | None:
        arguments = (_WORK, ticket.id, ticket.digest, ticket.receipt, payload, *aliases)
        return _ticket(self._run("enqueue", head.name, head.incarnation, *arguments))

    def ticket(self, name: str, chunk_id: str) -> Ticket | None:
        return _ticket(self._run("ticket", name, "", chunk_id))

    def claim(self, lease_seconds: float, max_chunks: int, max_bytes: int) -> Claim | None:
        firsts = [*shard for shard in self._from_each_shard("ready", 0, 0, withscores=True)]
        for member, _ in sorted(firsts, key=lambda first: first[1]):
            name = member.decode()
            if reply := self._run("claim", name, "", lease_seconds * 1000, max_chunks, max_bytes):
                return Claim(_head(name, reply), [(id.decode(), data) for id, data in reply[2:]])
        return None

    def renew(self, head: Head, lease_seconds: float) -> None:
        self._run("renew", head.name, head.incarnation, head.revision, lease_seconds * 1000)

    def commit(
        self, head: Head, checkpoint: bytes | None, outcomes: Sequence[Outcome], keep: int
    ) -> bool:
        settled = (*(o.id, int(o.is_applied), o.receipt, o.notice) for o in outcomes)
        arguments = (head.revision, _WORK, _NOTICES, checkpoint or b"", keep, *settled)
        return bool(self._run("commit", head.name, head.incarnation, *arguments))

    def watch_queue(self) -> AbstractContextManager[Callable[[float], object]]:
        return self._subscription(_WORK)

    def watch_notices(self) -> AbstractContextManager[Callable[[float], list[bytes]]]:
        return self._subscription(_NOTICES)

    @contextmanager
    def _subscription(self, channel: str) -> Iterator[Callable[[float], list[bytes]]]:
        with self._redis.pubsub() as listener:

            @_reporting()
            def wait(seconds: float) -> list[bytes]:
                messages: list[bytes] = []
                while message := listener.get_message(timeout=0 if messages else seconds):
                    if message["type"] == "message":
                        messages.append(message["data"])
                    if len(messages) == 1024:
                        break
                return messages

            with _reporting():
                listener.subscribe(channel)
                listener.get_message(timeout=5)  # Once it is confirmed, nothing is missed.
            yield wait

    @_reporting()
    def setting(self, key: str, value: str, *, replace: bool = False) -> str:
        key = f"hopfit:setting:{key}"
        # Read first, so that a server can start while Redis is too full to write.
        if replace or not self._redis.exists(key):
            self._redis.set(key, value, nx=not replace)
        return str(self._redis.get(key).decode())

    def tidy(self) -> None:
        """Redis needs none."""

    def close(self) -> None:
        self._redis.close()
