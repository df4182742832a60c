import threading

import pytest

from tests.translation.loading import load_once
from tests.translation.test_swaps import ENGLISH, MODEL
from tf_mumt.cores import OWN_CORES, in_threads, own_cores
from tf_mumt.translation import threads


@pytest.fixture(autouse=True)
def four_cores(monkeypatch):
    monkeypatch.setattr(threads, "_free_cores", own_cores)
    token = OWN_CORES.set(4)
    yield
    OWN_CORES.reset(token)


@pytest.mark.parametrize(("outer", "inner"), [(1, 4), (2, 2), (4, 1)])
def test_threads_within_threads_fill_the_cores_and_no_more(outer, inner):
    together, seen = threading.Barrier(4, timeout=30), set()

    def job(number):
        seen.add(threading.get_ident())
        together.wait()
        return number

    found = in_threads(lambda _: in_threads(job, range(2 * inner)), range(outer))
    assert found == [list(range(2 * inner))] * outer
    assert len(seen) == 4


@pytest.mark.parametrize(("count", "batch_size", "parts"), [(200, 1, 1), (260, 64, 2), (800, 1, 6)])
def test_overlapping_parts_are_even_in_number_and_equal_in_bytes(count, batch_size, parts):
    texts, sizes = ["word " * (1 + row % 9) for row in range(count)], []

    def upper(part):
        sizes.append(sum(len(text) + 1 for text in part))
        return [text.upper() for text in part]

    assert threads.overlapped(upper, texts, batch_size) == [text.upper() for text in texts]
    assert len(sizes) == parts and max(sizes) < 1.05 * min(sizes)


@pytest.mark.parametrize("engine", ["phrases", "network", "both"])
def test_texts_that_go_in_overlapping_parts_come_back_as_they_do_alone(engine, monkeypatch):
    monkeypatch.setattr(threads, "FEWEST_PART_ROWS", 4)
    translator, texts = load_once(MODEL), [*ENGLISH[:8], "", f"<b>{ENGLISH[0]}</b>", "half an emoji \ud83d"]
    alone = [translator.translate([text], "fr", engine=engine, source="en")[0] for text in texts[-4:]]
    assert translator.translate(texts * 2, "fr", 4, 2, engine=engine, source="en")[-4:] == alone
