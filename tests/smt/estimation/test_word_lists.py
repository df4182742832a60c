import numpy as np

from tf_mumt.smt.estimation.word_lists import listed_phrases, outweighing
from tf_mumt.smt.monolingual.texts import EMPTY, Bitext
from tf_mumt.smt.monolingual.words import Words

CZECH, ENGLISH = Words.of(["pes kočka"] * 5), Words.of(["the dog cat"] * 5)


def sides(*pairs):
    return CZECH.encode([x for x, _ in pairs]), ENGLISH.encode([y for _, y in pairs])


def listed_weight(*seen):
    listed = listed_phrases(CZECH, ENGLISH, sides(("pes", "dog")), (EMPTY, EMPTY))
    evidence = Bitext.of_phrases(*sides(*(row[:2] for row in seen)), np.array([row[2] for row in seen]))
    return outweighing(listed, evidence).weights.item()


def test_a_listed_word_overrules_wrong_counts():
    assert listed_weight(("pes", "cat", 900), ("kočka", "dog", 900)) > 900


def test_a_listed_word_keeps_the_article_that_it_was_seen_with():
    assert listed_weight(("pes", "the dog", 400), ("pes", "dog", 100), ("pes", "cat", 300)) < 10


def test_an_entry_is_read_backwards_only_for_a_word_with_none_of_its_own():
    reverse = sides(("pes", "cat"), ("kočka", "cat"))[::-1]
    listed = listed_phrases(CZECH, ENGLISH, sides(("pes", "dog")), reverse)
    pairs = zip(listed.source[listed.links[0]], listed.target[listed.links[1]], strict=True)
    assert {(CZECH.spellings[x], ENGLISH.spellings[y]) for x, y in pairs} == {
        ("pes", "dog"),
        ("kočka", "cat"),
    }
