"""The fold loop, stepped by hand."""

import dataclasses
import json

import pytest

from hopfit import codec
from schemas.chunks import Receipt
from tests.helpers import BASE, BASE_Q, BASE_SPEC, assert_close, split
from workers import batch
from workers.loop import Worker
from workers.records import Job
from workers.sessions import SessionCache
from workers.stores.store import Ticket


@pytest.fixture
def queue(store):
    session = SessionCache(store).decode(store.create("a", "i", json.dumps(BASE_SPEC).encode()))

    def queue(chunk_id, table):
        job = Job(session.problem.read_chunk(table))
        store.enqueue(session.head, Ticket(chunk_id, "", b""), codec.encode(job), [])

    return queue


def receipt(store, chunk_id):
    return Receipt.model_validate_json(store.ticket("a", chunk_id).receipt)


def latest(store):
    return SessionCache(store).latest("a")


def test_all_that_waits_goes_into_one_commit(store, queue):
    for number, row in enumerate(split(BASE, 1)):
        queue(str(number), row)
    worker = Worker(store)
    assert [worker.step(), worker.step()] == [True, False]
    session = latest(store)
    assert session.head.revision == 1
    assert [receipt(store, n).version for n in "0123"] == [1, 2, 3, 4]
    assert not session.checkpoint.state.outputs["y"].factor.waiting
    assert_close(session.fit.riccati().q, BASE_Q)


def test_workers_that_take_turns_build_on_each_other(store, queue):
    workers = [Worker(store), Worker(store)]
    for number, row in enumerate(split(BASE, 1)):
        queue(str(number), row)
        workers[number % 2].step()
        assert receipt(store, str(number)).scored_version == number
    assert_close(latest(store).fit.riccati().q, BASE_Q)


def test_a_fault_rejects_one_chunk_and_logs_no_sample(store, queue, monkeypatch, caplog):
    def update(problem, state, chunk, real=batch.update):
        if chunk.sent == 1:
            raise ArithmeticError(chunk.outputs)
        return real(problem, state, chunk)

    monkeypatch.setattr(batch, "update", update)
    queue("bad", {"t": 1, "y": 31337})
    queue("good", BASE)
    Worker(store).step()
    assert receipt(store, "bad").error.code == "internal_error"
    assert_close(latest(store).fit.riccati().q, BASE_Q)
    assert "ArithmeticError" in caplog.text
    assert "31337" not in caplog.text


def test_a_damaged_checkpoint_is_never_overwritten(store, queue, monkeypatch, caplog):
    queue("1", BASE)
    Worker(store).step()
    record = store.load("a")
    monkeypatch.setattr(store, "load", lambda _: dataclasses.replace(record, checkpoint=b"?"))
    queue("2", BASE)
    Worker(store).step()
    assert store.head("a") == record.head
    assert "checksum" in caplog.text
