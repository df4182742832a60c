"""Each search, over a toy decoder whose logits depend on the sentence and on everything fed so far."""

import itertools

import numpy as np
import pytest
import tensorflow as tf
from scipy.special import log_softmax, softmax

from tf_mumt.decoding.beam import beam_search
from tf_mumt.decoding.constants import BANNED
from tf_mumt.decoding.greedy import greedy, scored_greedy
from tf_mumt.decoding.limits import output_limits, placeholder_counts
from tf_mumt.decoding.sampling import sampler
from tf_mumt.decoding.stepper import Stepper
from tf_mumt.text.pieces import END, FIRST_PLACEHOLDER, MASK, PAD, RESERVED, UNKNOWN

WORDS = [25, 31, 40]  # with gaps, as in a language's own output list
PIECES = [*range(RESERVED), *WORDS]
TABLE = np.random.default_rng(0).normal(size=(41, len(PIECES))).astype(np.float32)
INPUTS = [
    tf.TensorSpec([None, len(PIECES)]),
    tf.TensorSpec([None], tf.int32),
    tf.TensorSpec([None, 16], tf.int32),
]


def toy(biases):
    def step(tokens, position, context, cache):
        cache = tf.concat([cache, tf.gather(TABLE[PIECES], tokens)[:, :, None]], axis=2)
        fading = 0.7 ** tf.cast(position - tf.range(position + 1), tf.float32)
        return context[:, None] + tf.reduce_sum(cache * fading[:, None], axis=2), cache

    return Stepper(step, biases, tf.zeros([tf.shape(biases)[0], 1, 0, len(PIECES)]), tf.constant(PIECES))


def next_log_probabilities(bias, prefix):
    fed = [END, *prefix]
    return log_softmax(bias + sum(0.7**age * TABLE[piece] for age, piece in enumerate(reversed(fed))))


def forced_total(bias, ids):
    return sum(next_log_probabilities(bias, ids[:at])[PIECES.index(piece)] for at, piece in enumerate(ids))


@tf.function(input_signature=INPUTS, autograph=False)
def run_greedy(biases, limits, placeholders):
    return greedy(toy(biases), limits, placeholders)


@tf.function(input_signature=INPUTS, autograph=False)
def run_scored(biases, limits, placeholders):
    return scored_greedy(toy(biases), limits, placeholders)


@tf.function(input_signature=[*INPUTS, tf.TensorSpec([], tf.int32)], autograph=False)
def run_beam(biases, limits, placeholders, width):
    return beam_search(toy(biases), limits, placeholders, width)


@tf.function(input_signature=[*INPUTS, tf.TensorSpec([None], tf.string), tf.TensorSpec([])], autograph=False)
def run_sample(biases, limits, placeholders, keys, temperature):
    return scored_greedy(toy(biases), limits, placeholders, sampler(keys, temperature))


def keys(count):
    return [str(row) for row in range(count)]


SEARCHES = {
    "greedy": run_greedy,
    "guarded greedy": lambda *batch: run_scored(*batch).ids[:, 0],
    "beam": lambda *batch: run_beam(*batch, 3).ids[:, 0],
    "sampling": lambda *batch: run_sample(*batch, tf.constant(["key"] * len(batch[0]), tf.string), 1.0).ids[
        :, 0
    ],
}
every_search = pytest.mark.parametrize("search", SEARCHES.values(), ids=SEARCHES)


def problem(rows=24, longest=14):
    rng = np.random.default_rng(1)
    biases = rng.normal(size=(rows, len(PIECES))).astype(np.float32)
    limits = rng.integers(1, longest + 1, rows, dtype=np.int32)
    return biases, limits, (rng.integers(0, 3, (rows, 16)) * (rng.random((rows, 16)) < 0.2)).astype(np.int32)


def unpadded(ids):
    return [[piece for piece in row if piece != PAD] for row in np.asarray(ids).tolist()]


def test_greedy_takes_the_likeliest_allowed_piece_at_every_step():
    batch = problem()
    for bias, limit, counts, ids in zip(*batch, unpadded(run_greedy(*batch)), strict=True):
        expected = []
        while expected[-1:] != [END]:
            marks = [
                mark for mark, count in enumerate(counts, FIRST_PLACEHOLDER) if expected.count(mark) < count
            ]
            allowed = [END] if len(expected) == limit - 1 else [END, *marks, *WORDS]
            scores = next_log_probabilities(bias, expected)
            expected.append(max(allowed, key=lambda piece: scores[PIECES.index(piece)]))
        assert ids == expected


@every_search
def test_rows_end_within_their_limits_and_hold_no_barred_piece(search):
    biases, limits, placeholders = problem()
    biases[:, :RESERVED] += 5
    biases[::2, END] -= 20
    for row, limit, counts in zip(
        search(biases, limits, placeholders).numpy().tolist(), limits, placeholders, strict=True
    ):
        end = row.index(END)
        assert end < limit and set(row[end + 1 :]) <= {PAD}
        assert not {PAD, UNKNOWN, MASK} & set(row[:end])
        assert all(row.count(mark) <= count for mark, count in enumerate(counts, FIRST_PLACEHOLDER))


@every_search
def test_batch_neighbours_change_nothing(search):
    batch = problem()
    alone = [unpadded(search(*(part[row : row + 1] for part in batch)))[0] for row in range(len(batch[0]))]
    assert unpadded(search(*batch)) == alone


@every_search
def test_an_empty_batch_gives_no_rows(search):
    assert search(*problem(rows=0)).shape[0] == 0


def test_search_scores_equal_forced_scores():
    batch = problem()
    for ids, totals in (run_scored(*batch), run_sample(*batch, keys(24), 0.7)):
        forced = [forced_total(bias, row) for bias, row in zip(batch[0], unpadded(ids[:, 0]), strict=True)]
        np.testing.assert_allclose(totals[:, 0], forced, atol=1e-4)
    for bias, ids, scores in zip(batch[0], *(part.numpy() for part in run_beam(*batch, 4)), strict=True):
        found = unpadded(ids[scores > BANNED])
        assert len(set(map(tuple, found))) == len(found) > 0
        forced = [
            forced_total(bias, row)
            for row in sorted(found, key=lambda row: -forced_total(bias, row) / len(row))
        ]
        np.testing.assert_allclose(scores[: len(found)], forced, atol=1e-4)


def test_a_beam_of_one_is_greedy_search():
    batch = problem()
    assert unpadded(run_beam(*batch, 1).ids[:, 0]) == unpadded(run_scored(*batch).ids[:, 0])


def test_a_beam_with_room_for_everything_ranks_everything_by_its_mean():
    biases = problem(rows=6)[0]
    everything = [[*words, END] for length in range(3) for words in itertools.product(WORDS, repeat=length)]
    ids, scores = run_beam(biases, [3] * 6, np.zeros((6, 16), np.int32), 16)
    for bias, row_ids, row_scores in zip(biases, ids.numpy(), scores.numpy(), strict=True):
        ranked = sorted(everything, key=lambda row: -forced_total(bias, row) / len(row))
        assert unpadded(row_ids[row_scores > BANNED]) == ranked


@pytest.mark.parametrize("name", ["guarded greedy", "beam", "sampling"])
@pytest.mark.parametrize("favourites", [WORDS[:1], WORDS[:2]])
def test_a_model_that_would_repeat_itself_for_ever_is_kept_from_looping(name, favourites):
    bias = np.zeros((1, len(PIECES)), np.float32)
    bias[0, [PIECES.index(word) for word in favourites]] = 30
    bias[0, END] = -30
    (row,) = unpadded(SEARCHES[name](bias, [60], np.zeros((1, 16), np.int32)))
    assert 30 < len(row) <= 60
    for period, start in itertools.product(range(1, 17), range(len(row))):
        copies = 4 if period == 1 else 3
        assert row[start : start + copies * period] != row[start : start + period] * copies


@pytest.mark.parametrize("temperature", [0.5, 2.0])
def test_samples_follow_the_tempered_distribution(temperature):
    bias, rows = problem(rows=1)[0], 6000
    allowed = [END, *WORDS]
    ids, _ = run_sample(
        bias.repeat(rows, 0), [2] * rows, np.zeros((rows, 16), np.int32), keys(rows), temperature
    )
    expected = softmax(
        next_log_probabilities(bias[0], [])[[PIECES.index(piece) for piece in allowed]] / temperature
    )
    np.testing.assert_allclose([np.mean(ids[:, 0, 0] == piece) for piece in allowed], expected, atol=0.02)


def test_a_source_sets_its_own_limit_and_placeholders():
    source = tf.constant([[25, END, PAD, PAD, PAD, PAD], [5, 25, 5, 19, 25, END]])
    assert output_limits(source, 16).numpy().tolist() == [12, 16]
    assert placeholder_counts(source).numpy().tolist() == [[0] * 16, [0, 2, *[0] * 13, 1]]
