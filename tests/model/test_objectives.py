import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tf_mumt.model.objectives import SHUFFLE_DISTANCE, Sentences, lexicon, mass
from tf_mumt.text.pieces import END, FIRST_PLACEHOLDER, MASK, PAD


def sentence(ids):
    return Sentences(np.array([[*ids, END, PAD, PAD]], np.int32), language=0)


@given(length=st.integers(1, 30), chance=st.floats(0, 1, exclude_max=True, width=32))
def test_mass_asks_for_the_half_that_it_masked(length, chance):
    x = sentence(range(100, 100 + length))
    examples = mass(x, np.array([chance]))
    start, (span,) = examples.offset[0], examples.target.ids
    assert len(span) == (length + 2) // 2 and PAD not in span
    expected = x.ids[0].copy()
    np.testing.assert_array_equal(span, expected[start : start + len(span)])
    expected[start : min(start + len(span), length)] = MASK
    np.testing.assert_array_equal(examples.source[0], expected)


def test_noise_drops_and_moves_whole_words_and_keeps_placeholders():
    words = [(100 + 2 * index, 101 + 2 * index) for index in range(20)]
    first = sentence([*(piece for word in words for piece in word), 98, FIRST_PLACEHOLDER])
    first = first._replace(ids=first.ids.repeat(300, axis=0))
    chance = np.random.default_rng(0).random((300, 2, first.ids.shape[1]))
    starts_word = (np.arange(200) % 2 == 0) & (np.arange(200) > 90)
    noised = [row[row != PAD].tolist() for row in lexicon(first, first, starts_word, chance, 1).source]
    np.testing.assert_array_equal(lexicon(first, first, starts_word, chance, 0).source, first.ids)

    orders = [[(piece - 100) // 2 for piece in row if piece >= 100] for row in noised]
    assert all(row[-1] == END and FIRST_PLACEHOLDER in row for row in noised)
    assert all(order[::2] == order[1::2] for order in orders)
    assert 0.87 < np.mean([len(order) / 40 for order in orders]) < 0.93
    assert -SHUFFLE_DISTANCE < min(np.diff(order).min() for order in orders) < 0
