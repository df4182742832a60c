from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tf_mumt.bootstrap.alignment import align
from tf_mumt.bootstrap.language_model import LanguageModel
from tf_mumt.bootstrap.phrases import Counts, PhraseTable, count_phrases
from tf_mumt.bootstrap.search import Search
from tf_mumt.bootstrap.spelling import parts
from tf_mumt.bootstrap.words import EDGE, ID_BITS, UNKNOWN, Tokens, Words


def ids(words, *lines):
    return words.ids_of(Tokens.of(lines))


def packed(words, phrase):
    return sum(words.index[word] << ID_BITS * place for place, word in enumerate(reversed(phrase.split())))


@pytest.mark.parametrize(
    "line",
    ["l'homme (un ami) dort, Paris aussi.", "the man's t-shirt is red!", "我们看见一只狗。", "ฉันเห็นสุนัข"],
)
def test_case_and_spacing_are_learnt_from_the_text(line):
    words = Words([line])
    assert words.write(ids(words, line.upper(), "", line), []) == [line, "", line]


@given(st.lists(st.text()))
def test_splitting_into_words_loses_nothing_but_spaces(lines):
    tokens = Tokens.of(lines)
    assert (tokens.ids == EDGE).sum() == len(lines) + 1
    assert "".join(tokens.forms[index] for index in tokens.ids) == "".join("".join(lines).split())


def test_a_rare_word_is_read_as_a_compound_or_another_form():
    words = Words(["tennis spieler garten"])
    found = {
        word: [words.words[rank] for rank in parts(word, words, len(words))]
        for word in ("tennisspieler", "gartens", "baumwolle")
    }
    assert found == {"tennisspieler": ["tennis", "spieler"], "gartens": ["garten"], "baumwolle": []}


@pytest.mark.parametrize("history", ["", "a", "a dog", "runs a"])
def test_the_language_models_probabilities_add_up_to_one(history):
    words = Words(["a dog runs", "a cat runs", "a dog sleeps", "the dog runs"])
    scores = LanguageModel(words.text).log_probability(
        np.array([packed(words, history)]), np.arange(UNKNOWN + 1)
    )
    assert np.exp(scores).sum() == pytest.approx(1, abs=1e-3)


def test_pairs_teach_word_order_and_words_with_no_counterpart():
    nouns = {"chien": "dog", "chat": "cat", "loup": "wolf", "cheval": "horse"}
    colours = {"noir": "black", "blanc": "white", "gris": "grey", "brun": "brown"}
    pairs = [(f"{n} {c}", f"{colours[c]} {nouns[n]}") for n, c in product(nouns, colours)] * 3
    pairs += [*colours.items()] * 9 + [*nouns.items()] * 9 + [("pomme de terre", "potato")] * 3
    fr, en = (Words(side) for side in zip(*pairs, strict=True))
    table = PhraseTable.of(count_phrases(align(fr.text, en.text, reach=3)))
    for source, target in [("chat", "cat"), ("loup gris", "grey wolf"), ("terre", "")]:
        (row,) = table.rows(np.array([packed(fr, source)]))
        assert row and table.targets[row, 0] == packed(en, target)


def test_the_language_model_chooses_forms_and_mends_word_order():
    fr, de = Words(["le chien chat noir"]), Words(["der Hund", "die Katze", "der schwarze Hund"] * 20)
    entries = [("le", "der"), ("le", "die"), ("chien", "hund"), ("chat", "katze"), ("noir", "schwarze")]
    source, target = np.array([(fr.index[a], de.index[b]) for a, b in entries]).T
    search = Search(PhraseTable.of(Counts(source, target, np.ones(5))), LanguageModel(de.text))
    translation, _ = search(ids(fr, "le chat", "le chien noir", "le chien"))
    assert de.write(translation, []) == ["die Katze", "der schwarze Hund", "der Hund"]
