import pytest

from tf_mumt.smt.monolingual.language import Language
from tf_mumt.smt.monolingual.recurrence import TrainingText, known_lengths
from tf_mumt.smt.monolingual.words import Words

# Model-written.
SENTENCE = "late on friday the nurse told ana kovac about the result of her second test"
OTHER = "our new driver has never told ana kovac where he parks the van at night"


def longest_phrases(*texts):
    """From `told` on: what the word model shows, and the class model."""
    words = Words.of([line for text in texts for line in text])
    models = Language.of(words, TrainingText([words.encode(text) for text in texts])).models
    ids = words.encode(["told ana kovac about"])
    return [known_lengths(model.symbols[ids], model)[1] for model in models]


@pytest.mark.parametrize(
    "texts",
    [
        [[SENTENCE]],
        [[SENTENCE] * 50],
        [[SENTENCE, SENTENCE.capitalize() + "."]],
        [[SENTENCE, f"it rained . {SENTENCE} . then she left"]],
        [[SENTENCE, SENTENCE.replace("nurse", "doctor")]],
        [[SENTENCE], [SENTENCE.replace("the", "de")]],
    ],
    ids=["once", "copies", "respelt", "quoted", "a word changed", "converted"],
)
def test_an_n_gram_of_one_passage_is_left_out(texts):
    assert max(longest_phrases(*texts)) <= 2


@pytest.mark.parametrize("copies", [1, 50])
def test_words_that_only_ever_stand_side_by_side_in_one_passage_are_no_bigram(copies):
    assert longest_phrases([SENTENCE] * copies) == [1, 1]


def test_a_bigram_of_one_passage_is_kept_where_the_text_branches():
    assert longest_phrases([SENTENCE, "nobody told me"]) == [2, 2]


def test_an_n_gram_that_recurs_among_other_words_is_kept():
    assert longest_phrases([SENTENCE, OTHER]) == [3, 3]
