from itertools import product

import numpy as np
import pytest

from tests.smt.tables import phrase_model, translate
from tf_mumt.smt.estimation.alignment import align
from tf_mumt.smt.estimation.phrase_pairs import phrase_pairs
from tf_mumt.smt.monolingual.texts import Bitext
from tf_mumt.smt.monolingual.words import Words
from tf_mumt.text.pieces import PLACEHOLDERS

NOUNS = {"chien": "dog", "chat": "cat", "loup": "wolf", "cheval": "horse"}
COLOURS = {"noir": "black", "blanc": "white", "gris": "grey", "brun": "brown"}
PAIRS = [(f"{n} {c}", f"{COLOURS[c]} {NOUNS[n]}") for n, c in product(NOUNS, COLOURS)]


def test_words_are_linked_against_their_order():
    sides = [list(side) for side in zip(*PAIRS * 3, strict=True)]
    a, b = words = tuple(map(Words.of, sides))
    x, y, (i, j), _ = align(a.encode(sides[0]), b.encode(sides[1]), words)
    assert {(a.spellings[s], b.spellings[t]) for s, t in zip(x[i], y[j], strict=True)} == {
        *(NOUNS | COLOURS).items()
    }


def test_pairs_teach_an_order_that_carries_over_to_a_new_phrase_and_idioms():
    pairs = [pair for pair in PAIRS if pair[0] != "loup gris"] * 3 + [("pomme de terre", "potato")] * 3
    assert translate(phrase_model(pairs), "loup gris", "pomme de terre") == ["grey wolf", "potato"]


def targets_of(source, target, links):
    a, b = Words.of([source]), Words.of([target])
    bitext = Bitext(
        a.encode([source]), b.encode([target]), np.array(links, np.int32).T + 1, np.ones(1, np.float32)
    )
    pairs = phrase_pairs(bitext, a, b)
    return {
        " ".join(b.spellings[word] for word in words[:size])
        for words, size in zip(pairs.targets.T[2:], pairs.lengths[2:], strict=True)
    }


def test_only_phrases_that_agree_with_the_links_are_extracted():
    found = targets_of("a b c d", "w x y z", [(0, 0), (1, 3), (2, 1), (3, 2)])
    assert found == {"w", "x", "y", "z", "x y", "x y z", "w x y z"}


@pytest.mark.parametrize(
    ("source", "target"), [(f"a {PLACEHOLDERS[0]}", "x y"), ("a b", f"x {PLACEHOLDERS[0]}")]
)
def test_no_phrase_adds_or_loses_a_placeholder(source, target):
    assert targets_of(source, target, [(0, 0), (1, 1)]) == {"x"}
