import asyncio

import pytest

from tf_mumt.server import batching
from tf_mumt.server.batching import PART_TEXTS, Batcher


class Doubler:
    def __init__(self, batches=None):
        self.batches = [] if batches is None else batches

    def __call__(self, texts):
        self.batches.append(texts)
        if "fault" in texts:
            raise ValueError
        return [text * 2 for text in texts]


def answers(*clients):
    async def run():
        batcher = Batcher()
        task = asyncio.create_task(batcher.run())
        found = await asyncio.gather(*(client(batcher) for client in clients), return_exceptions=True)
        task.cancel()
        return found

    return asyncio.run(run())


def asking(work, *texts):
    return lambda batcher: batcher.answer(work, texts)


def test_requests_share_a_batch_only_with_the_same_work():
    one, other = Doubler(), Doubler()
    found = answers(asking(one, "a", "b"), asking(other, "c"), asking(one, "d"))
    assert found == [["aa", "bb"], ["cc"], ["dd"]]
    assert (one.batches, other.batches) == ([["a", "b", "d"]], [["c"]])


def test_long_lists_take_turns():
    one, texts = Doubler(), [f"{number:40}" for number in range(2 * PART_TEXTS)]
    found, _ = answers(asking(one, *texts), asking(Doubler(one.batches), *texts[::-1]))
    assert found == [text * 2 for text in texts]
    assert [int(batch[0]) for batch in one.batches] == [0, 2 * PART_TEXTS - 1, PART_TEXTS, PART_TEXTS - 1]


def test_a_fault_fails_its_own_request_alone():
    work = Doubler()
    before, fault, after = answers(asking(work, "a"), asking(work, "fault"), asking(work, "b"))
    assert (before, type(fault), after) == (["aa"], ValueError, ["bb"])


@pytest.mark.parametrize("clients", [1, 16])
def test_busy_clients_stay_in_one_batch(monkeypatch, clients):
    """The wait is made endless, so a batch that waited for a client too many would never start."""
    monkeypatch.setattr(batching, "WAITING_SHARE", 1e9)
    monkeypatch.setattr(batching, "LONGEST_WAIT", 1e9)
    work = Doubler()

    def busy(number):
        async def client(batcher):
            for _ in range(3):
                await asyncio.wait_for(batcher.answer(work, ["a"]), 30)
                await asyncio.sleep(number / 1000)

        return client

    assert answers(*map(busy, range(clients))) == [None] * clients
    assert list(map(len, work.batches)) == [clients] * 3
