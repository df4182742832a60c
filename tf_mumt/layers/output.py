"""The output layer: from the decoder's states to the next piece's probabilities, in training, scoring and search."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from tf_mumt.id_lists import distinct
from tf_mumt.layers.attention import score_bias
from tf_mumt.layers.commonest import Commonest
from tf_mumt.layers.embedding import Embedding
from tf_mumt.layers.lexicon import Lexicon, Translations
from tf_mumt.layers.lexicon_bias import LexiconBias, Mixture, log_add, log_lift, log_normaliser, log_prior_of
from tf_mumt.layers.linear import in_whole_blocks, linear, products
from tf_mumt.layers.packing import Layout, Packing, SharedPrefixes, Step
from tf_mumt.onnx_ops import add_along, by_language
from tf_mumt.runs.shortlist import Shortlist
from tf_mumt.text.pieces import PAD


@dataclass(frozen=True, eq=False)
class Decoded:
    """All that the softmax may depend on."""

    states: tf.Tensor  # [rows, width]
    translations: Any  # `Translations`, or () with no lexicon
    attention: list[tf.Tensor]  # each block's, to the source: [batch, heads, length or hypotheses, positions]
    layout: Layout


class Sample(NamedTuple):
    """The pieces that stand for a whole target vocabulary in one softmax. Both are [languages, count]."""

    pieces: Any  # int64, ascending
    shares: Any  # float32: 1 / a piece's chance of being drawn; 0 for PAD, which fills a short list

    @classmethod
    def of(cls, pieces: Sequence[np.ndarray], shares: Sequence[np.ndarray]) -> "Sample":
        count = max(map(len, pieces))
        pieces, shares = ([np.pad(row, (count - len(row), 0)) for row in rows] for rows in (pieces, shares))
        return cls(np.array(pieces, np.int64), np.array(shares, np.float32))

    @classmethod
    def whole(cls, vocabulary_mask: np.ndarray) -> "Sample":
        return cls.of(list(map(np.flatnonzero, vocabulary_mask)), [row[row] for row in vocabulary_mask])


class Outputs(NamedTuple):
    """The pieces whose logits one product gives for all sentences."""

    pieces: tf.Tensor  # [outputs], the reserved ids first
    kernel: tf.Tensor  # [width, outputs]

    def logits(self, states: tf.Tensor) -> tf.Tensor:
        return tf.cast(linear(states, self.kernel), tf.float32)


class Listed(NamedTuple):
    """Each sentence's shortlist."""

    pieces: tf.Tensor  # [batch, listed]: the shared outputs, then its own
    rows: tf.Tensor  # [batch, own, width]
    bias: tf.Tensor  # float32 [batch, 1, own], which also bans the gaps
    odds: Any = ()  # with a lexicon, for `log_lift`


class OutputLayer(keras.layers.Layer):
    """`vocabulary_mask` is bool [languages, pieces]: what each language's softmax covers.

    With a lexicon, a search has the source's candidates and the `Commonest`. A score's sum has all the common pieces.
    """

    def __init__(
        self, embedding: Embedding, vocabulary_mask: np.ndarray, lexicon: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(autocast=False, **kwargs)
        self._embed, self._mask = embedding.output_rows, vocabulary_mask
        self.lexicon = Lexicon(*vocabulary_mask.shape, name="lexicon") if lexicon else None
        self.lexicon_bias = LexiconBias(embedding.width, name="lexicon_bias") if lexicon else None
        self.built = True

    def sublayers(self) -> list[keras.layers.Layer]:
        return [self.lexicon, self.lexicon_bias] if self.lexicon else []

    def call(self, decoded: Decoded, outputs: Outputs | Commonest, listed: Any) -> tf.Tensor:
        """A step's logits: float32 [batch, hypotheses, outputs]. The other arguments are what `start` gave."""
        states, layout = decoded.states, decoded.layout
        assert isinstance(layout, Step)
        logits = tf.reshape(outputs.logits(states), [-1, layout.hypotheses, tf.size(outputs.pieces)])
        if listed:
            own = tf.cast(products(layout.pad(states), listed.rows, transpose_b=True), tf.float32)
            logits = tf.concat([logits, own + listed.bias], axis=2)
        return logits + log_lift(self.mixture(decoded), listed.odds) if self.lexicon else logits

    def start(
        self, source: tf.Tensor, language: tf.Tensor, shortlist: Shortlist | None
    ) -> tuple[Outputs, Any]:
        """For a search with no lexicon: the outputs, and a `Listed` or ()."""
        if shortlist is None:
            return self._shared_outputs(language), ()
        common, likely = (tf.gather(each, language) for each in shortlist)
        own = distinct(_by_sentence(tf.gather(likely, source)))[0]
        return self._outputs(common), self._listed(common, own, language)

    def start_from_lexicon(
        self, translations: Translations, language: tf.Tensor, wanted: tf.Tensor
    ) -> tuple[Commonest, Listed, tf.Tensor]:
        """As `start`. The lists hold the `wanted` pieces [batch, count] too, and it gives their places."""
        assert self.lexicon
        outputs = by_language(self._commonest, language, len(self._mask))
        candidates = translations.pieces
        pieces = tf.concat([tf.cast(each, tf.int32) for each in (_by_sentence(candidates), wanted)], axis=1)
        shared = tf.gather(outputs.places, self._places(pieces, language) + 1)
        own, ranks = distinct(tf.where(shared < 0, pieces, PAD))
        places = tf.where(shared < 0, tf.size(outputs.pieces) + ranks, shared)
        listed = self._listed(outputs.pieces, own, language)

        batch, length, count = keras.ops.shape(candidates)
        odds = add_along(
            tf.zeros([batch, length, tf.shape(listed.pieces)[1]]),
            tf.reshape(places[:, : length * count], [batch, length, count]),
            translations.probabilities * tf.exp(-self.lexicon.log_unigram(candidates, language)),
        )
        listed = listed._replace(odds=tf.transpose(odds, [0, 2, 1]))
        return outputs, listed, tf.cast(places[:, length * count :], tf.int64)

    def mixture(self, decoded: Decoded) -> Mixture:
        """The pointer is the last block's first head."""
        assert self.lexicon_bias
        states, head = decoded.layout.pad(decoded.states), decoded.attention[-1][:, 0]
        return self.lexicon_bias(tf.cast(states, tf.float32), tf.cast(head, tf.float32), decoded.translations)

    def log_probabilities(self, decoded: Decoded, target: tf.Tensor, language: tf.Tensor) -> tf.Tensor:
        """[batch, length], 0 at padding. A piece that the softmax lacks joins it for its own score alone."""
        layout, outputs = decoded.layout, self._shared_outputs(language)
        assert isinstance(layout, SharedPrefixes)
        logits = outputs.logits(decoded.states)
        places = self._places(target, language)
        is_covered, cells = places >= 0, tf.stack([layout.owners, tf.maximum(places, 0)], axis=2)
        apart = tf.reduce_sum(tf.cast(layout.pad(decoded.states), tf.float32) * self._embed(target), axis=2)
        own = tf.where(is_covered, tf.gather_nd(logits, cells), apart)
        # Not `reduce_logsumexp`: ONNX Runtime rounds a vector's last logarithms otherwise, so the batch would count.
        weighed = logits + self._log_unigram(outputs.pieces, language)
        others = layout.pad(
            tf.reduce_max(weighed, axis=1) - tf.reduce_max(tf.nn.log_softmax(weighed), axis=1)
        )
        others = tf.where(is_covered, others, log_add(others, own + self._log_unigram(target, language)))
        return tf.where(tf.equal(target, PAD), 0.0, self._normalised(decoded, target, language, own, others))

    def cross_entropy(
        self, decoded: Decoded, target: tf.Tensor, language: tf.Tensor, sample: Sample, smoothing: float
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Of each row, plain and with label smoothing. `language` is one a sentence.

        The softmax's sum is exact for the label, and estimated from a sample for the rest (Jean et al. 2015).
        """
        layout = decoded.layout
        assert isinstance(layout, Packing)
        labels, languages = tf.cast(layout.pack(target), tf.int64), tf.gather(language, layout.rows)
        count, embedded = len(self._mask), self._embed(sample.pieces)
        biases = tf.math.log(sample.shares) + self._log_unigram(sample.pieces, tf.range(count))
        rows, states, own_labels = (
            tf.dynamic_partition(each, languages, count)
            for each in (tf.range(tf.size(labels)), decoded.states, labels)
        )
        samples = (tf.unstack(each, count) for each in (sample.pieces, embedded, biases))
        others = tf.dynamic_stitch(rows, list(map(log_sum_without_label, states, own_labels, *samples)))
        states = tf.cast(decoded.states, tf.float32)
        own = tf.reduce_sum(states * self._embed(labels), axis=1)
        padded = layout.pad(own)
        others = log_add(layout.pad(others), padded + self._log_unigram(target, language))
        nll = -layout.pack(self._normalised(decoded, target, language, padded, others))
        if not smoothing:
            return nll, nll
        # The mean logit is the state times the mean row, which saves a pass over all the logits.
        shares = sample.shares / tf.reduce_sum(sample.shares, axis=1, keepdims=True)
        means = tf.reduce_sum(tf.expand_dims(shares, 2) * embedded, axis=1)
        mean = tf.reduce_sum(states * tf.matmul(tf.one_hot(languages, count), means), axis=1)
        return nll, nll + smoothing * (own - mean)

    def _normalised(
        self, decoded: Decoded, target: tf.Tensor, language: tf.Tensor, own: tf.Tensor, others: tf.Tensor
    ) -> tf.Tensor:
        """From the target's `own` logits, and log Σ unigram × exp(logit). All are [batch, length]."""
        if not self.lexicon:
            return own - others
        mixture, translations = self.mixture(decoded), decoded.translations
        states = tf.cast(decoded.layout.pad(decoded.states), tf.float32)
        total = log_normaliser(mixture, translations, states, self._embed(translations.pieces), others)
        return log_prior_of(mixture, translations, target, self._log_unigram(target, language)) + own - total

    def _log_unigram(self, pieces: tf.Tensor, language: tf.Tensor) -> tf.Tensor | float:
        return self.lexicon.log_unigram(pieces, tf.convert_to_tensor(language)) if self.lexicon else 0.0

    def _shared_outputs(self, language: tf.Tensor) -> Outputs:
        if lexicon := self.lexicon:

            def common(language: tf.Tensor) -> Outputs:
                return self._outputs(tf.gather(lexicon.common.value, language))

            return by_language(common, language, len(self._mask))
        # Not `tf.where`, which ONNX Runtime does not work out ahead even for a constant.
        covered_first = np.argsort(~self._mask, axis=1, kind="stable")
        count = tf.gather(self._mask.sum(axis=1), language)
        return self._outputs(tf.gather(covered_first, language)[:count])

    def _commonest(self, language: tf.Tensor) -> Commonest:
        assert self.lexicon
        common = tf.gather(self.lexicon.common.value, language)
        return Commonest.of(common, self._embed(common), self.lexicon.log_unigram(common, language))

    def _places(self, pieces: tf.Tensor, language: tf.Tensor) -> tf.Tensor:
        """Among the shared outputs, or -1."""
        if self.lexicon:
            return tf.cast(self.lexicon.place(pieces, language), tf.int32)
        places = np.where(self._mask, np.cumsum(self._mask, axis=1) - 1, -1).astype(np.int32)
        return tf.gather(tf.gather(places, language), pieces)

    def _outputs(self, pieces: tf.Tensor) -> Outputs:
        kernel = tf.transpose(tf.cast(self._embed(pieces), self.compute_dtype))
        return Outputs(pieces, kernel)

    def _listed(self, shared: tf.Tensor, own: tf.Tensor, language: tf.Tensor) -> Listed:
        bias = tf.expand_dims(score_bias(own > PAD, tf.float32) + self._log_unigram(own, language), 1)
        shared = tf.tile(tf.expand_dims(shared, 0), [tf.shape(own)[0], 1])
        parts = [tf.cast(each, tf.int64) for each in (shared, own)]
        return Listed(tf.concat(parts, axis=1), tf.cast(self._embed(own), self.compute_dtype), bias)


def log_sum_without_label(
    states: tf.Tensor, labels: tf.Tensor, pieces: tf.Tensor, embedded: tf.Tensor, bias: tf.Tensor
) -> tf.Tensor:
    """float32: for each row, log Σ exp(logit + bias) over the ascending `pieces` that are not its label."""
    places = tf.minimum(tf.searchsorted(pieces, labels), tf.size(pieces) - 1)
    cells = tf.stack([tf.range(tf.size(labels)), places], axis=1)
    bans = score_bias(tf.not_equal(tf.gather(pieces, places), labels), tf.float32)

    @tf.custom_gradient
    def log_sum(logits: tf.Tensor) -> tuple[tf.Tensor, Callable]:
        """In few passes over the logits. Rows past the labels are filling, and cutting it off would take one more."""
        scores = tf.tensor_scatter_nd_add(tf.nn.bias_add(tf.cast(logits, tf.float32), bias), cells, bans)
        largest = tf.reduce_max(scores, axis=1)
        probabilities = tf.nn.softmax(scores)

        def gradient(upstream: tf.Tensor) -> tf.Tensor:
            return tf.cast(probabilities * tf.expand_dims(upstream, 1), logits.dtype)

        return largest - tf.math.log(tf.reduce_max(probabilities, axis=1)), gradient

    logits = tf.matmul(in_whole_blocks(states), tf.cast(embedded, states.dtype), transpose_b=True)
    return log_sum(logits)[: tf.size(labels)]


def _by_sentence(by_piece: tf.Tensor) -> tf.Tensor:
    batch, length, count = keras.ops.shape(by_piece)
    return tf.reshape(by_piece, [batch, length * count])
