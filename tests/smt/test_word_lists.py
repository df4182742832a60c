import numpy as np
import pytest

from tf_mumt.bootstrap.phrases import Counts, PhraseTable
from tf_mumt.bootstrap.word_lists import outweighing
from tf_mumt.bootstrap.words import ID_BITS

PES, KOCKA, DOG, CAT, THE = range(1, 6)
THE_DOG = THE << ID_BITS | DOG


def counts(*rows):
    source, target, weight = np.array(rows, np.int64).reshape(-1, 3).T
    return Counts(source, target, weight.astype(float))


def options(listed, seen):
    table = PhraseTable.of(seen, outweighing(listed, [seen]))
    row = table.rows(np.array([PES]))[0]
    return {t: p for t, p in zip(table.targets[row], table.probabilities[row], strict=True) if p}


def test_a_listed_word_overrules_wrong_counts():
    assert options(counts((PES, DOG, 1)), counts((PES, CAT, 900), (KOCKA, DOG, 900)))[DOG] > 0.5


def test_a_listed_word_keeps_the_article_that_it_was_seen_with():
    found = options(counts((PES, DOG, 1)), counts((PES, THE_DOG, 400), (PES, DOG, 100), (PES, CAT, 600)))
    assert found[THE_DOG] + found[DOG] > 0.5
    assert found[THE_DOG] / found[DOG] == pytest.approx(4, rel=0.05)


def test_an_empty_list_changes_nothing():
    assert options(counts(), counts((PES, CAT, 3), (PES, DOG, 1))) == {CAT: 0.75, DOG: 0.25}
