"""What every store promises."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from workers.stores.store import Head, Outcome, Record, Ticket


@pytest.fixture
def head(store):
    return store.create("a", "first", b"spec").head


def add(store, head, chunk_id, *aliases, payload=b"rows"):
    return store.enqueue(head, Ticket(chunk_id, f"digest {chunk_id}", b"queued"), payload, aliases)


def claim(store, lease=30):
    return store.claim(lease, 100, 1000)


def ids(claimed):
    return [chunk_id for chunk_id, _ in claimed.chunks]


def commit(store, claimed, *, applied=True, keep=100, count=None):
    outcomes = [Outcome(i, applied, b"done", f"notice {i}".encode()) for i in ids(claimed)[:count]]
    return store.commit(claimed.head, b"\0state\xff" if applied else None, outcomes, keep)


def test_create_keeps_the_first(store, head):
    assert store.create("a", "second", b"other") == Record(Head("a", "first", 0), b"spec", b"")
    assert store.head("a") == store.load("a").head == head
    assert store.head("b") is store.load("b") is store.ticket("b", "1") is None


def test_names_come_in_order(store):
    names = sorted(f"{letter}{number}" for letter in "aB_" for number in range(12))
    for name in reversed(names):
        store.create(name, "i", b"")
    assert store.names("", 100) == names
    assert store.names(names[9], 5) == names[10:15]


def test_a_commit_does_everything_at_once(store, head):
    add(store, head, "1", payload=b"\0\xff")
    add(store, head, "2")
    assert store.ticket("a", "1") == Ticket("1", "digest 1", b"queued")
    with store.watch_notices() as wait:
        claimed = claim(store)
        assert (claimed.head, claimed.chunks) == (head, [("1", b"\0\xff"), ("2", b"rows")])
        assert commit(store, claimed)
        notices = wait(5)
        assert notices + wait(0.05) == [b"notice 1", b"notice 2"]
    assert store.load("a") == Record(Head("a", "first", 1), b"spec", b"\0state\xff")
    assert store.ticket("a", "2").receipt == b"done"
    assert claim(store) is None


def test_writes_are_safe_to_run_twice(store, head):
    assert add(store, head, "1") == add(store, head, "1")
    claimed = claim(store)
    add(store, head, "2")
    assert commit(store, claimed)
    assert not commit(store, claimed)
    assert add(store, head, "1").receipt == b"done"
    assert ids(claim(store)) == ["2"]


def test_only_the_first_alias_finds_an_earlier_chunk(store, head):
    add(store, head, "1", "key", "content")
    assert add(store, head, "2", "content").id == "1"
    assert add(store, head, "3", "other key", "content").id == "3"
    assert ids(claim(store)) == ["1", "3"]


def test_rejection_frees_aliases_and_keeps_the_checkpoint(store, head):
    add(store, head, "1")
    commit(store, claim(store), keep=1)
    add(store, head, "2", "key")
    commit(store, claim(store), applied=False, keep=1)
    assert store.ticket("a", "1").receipt == store.ticket("a", "2").receipt == b"done"
    assert store.load("a").checkpoint == b"\0state\xff"
    assert add(store, head, "3", "key").id == "3"
    add(store, head, "4")
    commit(store, claim(store), count=1)
    commit(store, claim(store), applied=False, keep=1)
    assert store.ticket("a", "2") is None
    assert add(store, head, "5", "key").id == "3"


def test_old_receipts_go_with_their_aliases(store, head):
    for number in "12345":
        add(store, head, number, f"key {number}")
    commit(store, claim(store), keep=2, count=4)
    assert [number for number in "12345" if store.ticket("a", number)] == ["3", "4", "5"]
    assert [add(store, head, f"new {n}", f"key {n}").id for n in "23"] == ["new 2", "3"]


def test_a_claim_has_limits_but_is_never_empty(store, head):
    for number, size in enumerate([2000, 400, 400, 400]):
        add(store, head, str(number), payload=bytes(size))
    claimed = claim(store)
    assert ids(claimed) == ["0"]
    commit(store, claimed)
    assert ids(claim(store, lease=0)) == ["1", "2"]
    assert ids(store.claim(30, 1, 1000)) == ["1"]


def test_a_lease_excludes_others_until_it_lapses(store, head):
    add(store, head, "1")
    stalled = claim(store)
    add(store, head, "2")
    assert claim(store) is None
    store.renew(stalled.head, 0.01)
    time.sleep(0.03)
    assert commit(store, claim(store), count=1)
    assert not commit(store, stalled)
    store.renew(stalled.head, 30)
    assert ids(claim(store)) == ["2"]


def test_sessions_take_turns(store, head):
    other = store.create("b", "i", b"").head
    for session, chunk_id in ((head, "1"), (head, "2"), (other, "3")):
        add(store, session, chunk_id)
        time.sleep(0.002)
    commit(store, claim(store), count=1)
    assert [ids(claim(store)), ids(claim(store))] == [["3"], ["2"]]


def test_a_new_incarnation_gets_nothing_of_the_old(store, head):
    add(store, head, "1", "key")
    claimed = claim(store)
    store.delete(head)
    assert store.names("", 9) == []
    reborn = store.create("a", "second", b"new").head
    store.delete(head)
    assert add(store, head, "2") is store.ticket("a", "1") is claim(store) is None
    assert not commit(store, claimed)
    assert add(store, reborn, "3", "key").id == "3"
    assert store.load("a").checkpoint == b""


def test_watching_the_queue(store, head):
    with store.watch_queue() as wait:
        assert not wait(0.02)
        add(store, head, "1")
        assert wait(5)


def test_settings(store):
    assert [store.setting("k", "1"), store.setting("k", "2")] == ["1", "1"]
    assert store.setting("k", "3", replace=True) == "3"


def test_racing_workers_with_no_lease_commit_each_chunk_once(store, head):
    for number in range(60):
        add(store, head, str(number))

    def drain(_):
        won = []
        while claimed := store.claim(0, 3, 1000):
            won += ids(claimed) if commit(store, claimed) else []
        return won

    with ThreadPoolExecutor(4) as pool:
        won = [int(i) for part in pool.map(drain, range(4)) for i in part]
    assert sorted(won) == list(range(60))
