"""A decoder whose scores favour the n-grams of another system's n-best list (Stahlberg et al. 2017)."""

from typing import NamedTuple

import tensorflow as tf

from tf_mumt.decoding.stepper import INDEX, Nest, Stepper
from tf_mumt.id_lists import distinct
from tf_mumt.onnx_ops import add_along, put_along, take_along
from tf_mumt.text.pieces import END, PAD

ORDER = 4
COPYING_POSTERIOR = 0.8
UNIGRAM_FLOOR = 0.1  # of the floor, for a piece that continues no n-gram


class Guide(NamedTuple):
    targets: tf.Tensor  # int32 [batch, n, length], each ending in END then PAD
    posteriors: tf.Tensor  # [batch, n]
    weights: tf.Tensor  # [batch, 4]: `runs.engines.GuideWeights`, as far as the search reads them
    terms: tf.Tensor  # int32 [batch, source length]: the number of the term that a piece is part of, or 0
    joins: tf.Tensor  # int32 [batch, source length]: 1 where a piece goes on with the word before it

    def with_copied_words(self, source: tf.Tensor) -> "Guide":
        """A word of several pieces that the list copies becomes a term. It is mostly a name, and would be mangled."""
        batch, n, length = tf.unstack(tf.shape(self.targets), 3)
        listed, given = tf.reshape(self.targets, [batch, n * length, 1]), tf.expand_dims(source, 1)
        same = tf.cast(tf.equal(listed, given), tf.float32)
        bigrams = same * tf.pad(same[:, :-1, :-1], [[0, 0], [1, 0], [1, 0]])
        has = tf.reduce_max(tf.reshape(bigrams, [batch, n, length, tf.shape(source)[1]]), axis=2)
        is_listed = tf.reduce_sum(has * tf.expand_dims(self.posteriors, 2), axis=1) > COPYING_POSTERIOR
        goes_on = self.joins * tf.cast(is_listed & tf.equal(self.terms, 0), tf.int32)
        opens = tf.pad(goes_on[:, 1:], [[0, 0], [0, 1]]) * (1 - goes_on)
        numbers = (tf.cumsum(opens, axis=1) + tf.shape(source)[1]) * (opens + goes_on)
        return self._replace(terms=tf.where(self.terms > 0, self.terms, numbers))


class _Listed(NamedTuple):
    """The list's pieces end to end. Each is [batch, 1, pieces]."""

    outputs: tf.Tensor
    before: tf.Tensor  # the output before each
    posteriors: tf.Tensor
    earlier: tf.Tensor  # how often its translation has the same piece before it
    total: tf.Tensor  # and in all
    ranks: tf.Tensor  # its place among the `choices`
    choices: tf.Tensor  # the distinct outputs, which are far fewer


def guided(stepper: Stepper, guide: Guide, outputs: tf.Tensor) -> Stepper:
    """`outputs` [batch, n × length] are the stepper's for the guide's targets.

    A piece gains the posterior of each n-gram that it completes, as often as the list has it. A floor under its
    probability keeps the network from ruling out a word that it has never seen. Ending sooner than the list
    does has a cost, which is a bounded reward for length (Huang et al. 2017).
    """
    length = tf.shape(guide.targets)[2]
    same = tf.cast(tf.equal(tf.expand_dims(guide.targets, 3), tf.expand_dims(guide.targets, 2)), tf.float32)
    is_earlier = tf.cast(tf.range(length) < tf.expand_dims(tf.range(length), 1), tf.float32)
    by_target = tf.reshape(outputs, tf.shape(guide.targets))
    choices, ranks = (tf.cast(each, INDEX) for each in distinct(tf.cast(outputs, tf.int32)))
    fields = (
        by_target,
        tf.concat([tf.zeros_like(by_target[:, :, :1]) + END, by_target[:, :, :-1]], axis=2),
        tf.expand_dims(guide.posteriors, 2) * tf.cast(tf.not_equal(guide.targets, PAD), tf.float32),
        tf.reduce_sum(same * is_earlier, axis=3),
        tf.reduce_sum(same, axis=3),
    )
    flat = (tf.reshape(each, tf.shape(outputs)) for each in fields)
    listed = _Listed(*(tf.expand_dims(each, 1) for each in (*flat, ranks, choices)))

    def step(tokens: tf.Tensor, position: tf.Tensor, context: Nest, cache: Nest) -> tuple[tf.Tensor, Nest]:
        (inner, listed, weights), (cache, matched, written) = context, cache
        logits, cache = stepper.step(tokens, position, inner, cache)
        scores, last = tf.nn.log_softmax(logits), tf.expand_dims(tokens, 2)
        # For how many pieces the hypothesis has been the same as the list, up to each of its places.
        matched = _ones(listed.before, last) * (1 + tf.pad(matched[:, :, :-1], [[0, 0], [0, 0], [1, 0]]))
        written += _ones(listed.outputs, last)
        ranks, places = (
            tf.tile(each, [1, tf.shape(tokens)[1], 1]) for each in (listed.ranks, listed.choices)
        )
        own = take_along(scores, places)

        def by_piece(gains: tf.Tensor) -> tf.Tensor:
            return add_along(tf.zeros_like(own), ranks, gains * listed.posteriors)

        unigrams = by_piece(_ones(written, listed.earlier))
        longer = by_piece(tf.minimum(matched, ORDER - 1) * tf.cast(written < listed.total, tf.float32))
        of_unigram, of_longer, floor, of_length = tf.split(tf.expand_dims(weights, 1), 4, axis=2)
        least = floor * (longer / (ORDER - 1) + UNIGRAM_FLOOR * unigrams)
        floored = tf.math.log(tf.exp(own) + least + 1e-30)
        gained = floored + of_unigram * unigrams + of_longer * longer
        lacking = tf.reduce_sum(listed.posteriors, axis=2, keepdims=True) - tf.cast(position + 1, tf.float32)
        gained -= of_length * tf.nn.relu(lacking) * _ones(listed.choices, END)
        return put_along(scores, places, gained), (cache, matched, written)

    unwritten = -_ones(listed.outputs, END)  # the END that opens a target does not count
    return Stepper(
        step,
        (stepper.context, listed, guide.weights),
        (stepper.cache, tf.zeros_like(unwritten), unwritten),
        stepper.pieces,
    )


def _ones(a: tf.Tensor, b: tf.Tensor | int) -> tf.Tensor:
    return tf.cast(tf.equal(a, b), tf.float32)
