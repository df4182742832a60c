import numpy as np
import pytest

from tf_mumt.smt.monolingual.kneser_ney import estimate
from tf_mumt.smt.monolingual.recurrence import TrainingText
from tf_mumt.smt.monolingual.words import Words


def next_word(model, words, history):
    """The probability of each word after some."""
    known = words.encode([history])[1:-1]
    phrases = np.vstack([np.repeat(known[:, None], len(words), 1), np.arange(len(words))])
    whole, before = (
        model.inside(phrases, np.full(len(words), size))[0] for size in (len(known) + 1, len(known))
    )
    return np.exp(whole - before)


@pytest.mark.parametrize("history", ["", "the", "in the", "is in the", "the the the", "Zbyszek"])
def test_probabilities_add_up_to_one(read, history):
    lines = read("mono.en")[:2000]
    words = Words.of(lines)
    model = estimate(TrainingText([words.encode(lines)]), np.arange(len(words)))
    assert next_word(model, words, history).sum() == pytest.approx(
        1, abs=0.06
    )  # logs are stored in sixteenths


def test_three_words_of_history_count_and_a_word_of_one_context_is_unlikely_in_others():
    lines = ["a b c x", "d b c y"] * 9 + ["san francisco"] * 30 + [f"{word} town" for word in "efghij"]
    words = Words.of(lines)
    model, ids = estimate(TrainingText([], words.encode(lines)), np.arange(len(words))), words.spellings.index
    after = next_word(model, words, "a b c")
    assert after[ids("x")] > 5 * after[ids("y")]
    after = next_word(model, words, "unseen")
    assert after[ids("town")] > 2 * after[ids("francisco")]
