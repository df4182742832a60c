"""A softmax that corrects the lexicon (Arthur et al. 2016):

    p(y) ∝ q(y) × exp(logit(y)),  q(y) = Σ_j pointer_j × lexicon(y | x_j) + rest × unigram(y)

With logits of 0, it translates word for word.
"""

from typing import Any, NamedTuple

import keras
import tensorflow as tf

from tf_mumt.layers.attention import score_bias
from tf_mumt.layers.lexicon import Translations
from tf_mumt.layers.linear import products, read

FIRST_GATE = 2.4  # a logit: at the start, one piece in twelve has no source piece
UNLISTED = 1e-3  # for links, the likelihood of a translation that the lexicon lacks
TINY = 1e-20


class Mixture(NamedTuple):
    """The weights of q. In a search, `length` counts hypotheses."""

    pointer: tf.Tensor  # [batch, length, source length]
    rest: tf.Tensor  # [batch, length]: for no source piece, and for what the lexicon leaves open


@keras.saving.register_keras_serializable("tf_mumt")
class LexiconBias(keras.layers.Layer):
    """All in float32."""

    def __init__(self, width: int, **kwargs: Any) -> None:
        super().__init__(autocast=False, **kwargs)
        self.width = width
        self.gate = self.add_weight((width,), "zeros", autocast=False, name="gate")
        self.built = True

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "width": self.width}

    def call(self, states: tf.Tensor, attention: tf.Tensor, translations: Translations) -> Mixture:
        """`states` is [batch, length, width], and `attention` one head's weights over the source."""
        gate = read(self.gate, tf.float32) * (self.width**0.5 / 2)
        opening = tf.reduce_sum(states * gate, axis=2) + FIRST_GATE
        pointer = attention * tf.expand_dims(tf.sigmoid(opening), 2)
        left_open = tf.nn.relu(1 - tf.reduce_sum(translations.probabilities, axis=2))
        return Mixture(
            pointer, tf.sigmoid(-opening) + tf.reduce_sum(pointer * tf.expand_dims(left_open, 1), 2)
        )


def log_lift(mixture: Mixture, odds: tf.Tensor) -> tf.Tensor:
    """log q, less log (rest × unigram), which leaves 0 for all but the candidates: [batch, length, listed]

    `odds` [batch, listed, source length] is the lexicon's probability of each, over its unigram.
    """
    weights = mixture.pointer / tf.expand_dims(mixture.rest + TINY, 2)
    return tf.math.log(1 + products(weights, odds, transpose_b=True))


def log_prior_of(
    mixture: Mixture, translations: Translations, target: tf.Tensor, log_unigrams: tf.Tensor
) -> tf.Tensor:
    """log q of each target piece: [batch, length]"""
    lexical = tf.reduce_sum(mixture.pointer * translations.likelihoods(target), axis=2)
    return tf.math.log(lexical + mixture.rest * tf.exp(log_unigrams) + TINY)


def log_normaliser(
    mixture: Mixture, translations: Translations, states: tf.Tensor, embedded: tf.Tensor, others: tf.Tensor
) -> tf.Tensor:
    """log Σ q × exp(logit): [batch, length]. The sum over the candidates, which are `embedded`, is exact.

    `others` is log Σ unigram × exp(logit), which may be an estimate.
    """
    batch, source_length, count, width = keras.ops.shape(embedded)
    logits = tf.matmul(states, tf.reshape(embedded, [batch, source_length * count, width]), transpose_b=True)
    weights = tf.reshape(translations.probabilities, [batch, 1, source_length * count])
    scores = logits + (tf.math.log(weights + TINY) + score_bias(weights > 0, tf.float32))
    largest = tf.stop_gradient(tf.reduce_max(scores, axis=2))
    terms = tf.exp(scores - tf.expand_dims(largest, 2))
    by_source = tf.reshape(tf.reduce_sum(tf.reshape(terms, [-1, count]), axis=1), tf.shape(mixture.pointer))
    lexical = largest + tf.math.log(tf.reduce_sum(mixture.pointer * by_source, axis=2) + TINY)
    return log_add(lexical, tf.math.log(mixture.rest + TINY) + others)


def links(mixture: Mixture, translations: Translations, target: tf.Tensor) -> tf.Tensor:
    """The posterior of each target piece's source piece: [batch, length, source length]"""
    odds = mixture.pointer * (translations.likelihoods(target) + UNLISTED) + TINY
    return odds / tf.reduce_sum(odds, axis=2, keepdims=True)


def log_add(a: tf.Tensor, b: tf.Tensor) -> tf.Tensor:
    larger = tf.stop_gradient(tf.maximum(a, b))
    return larger + tf.math.log(tf.exp(a - larger) + tf.exp(b - larger))
