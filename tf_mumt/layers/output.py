"""The output layer: from the decoder's states to the next piece's probabilities, in training, scoring and search."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from tf_mumt.layers.attention import score_bias
from tf_mumt.layers.embedding import Embedding
from tf_mumt.layers.linear import in_whole_blocks, linear, products
from tf_mumt.layers.packing import Layout, Step
from tf_mumt.onnx_ops import put_along, take_along
from tf_mumt.runs.shortlist import Shortlist
from tf_mumt.text.pieces import END, PAD

PIECE_BLOCK = 64  # a sample is filled up to whole blocks, or each step would compile its products anew
LIST_BLOCK = 16  # so is a sentence's own list, so that its softmax sums in one order in any batch


@dataclass(frozen=True, eq=False)
class Decoded:
    """All that the softmax may depend on."""

    states: tf.Tensor  # [rows, width]
    previous: tf.Tensor  # [rows], the piece that each row was fed
    source: tf.Tensor  # [batch, source length]
    attention: list[tf.Tensor]  # each block's, to the source: [batch, heads, length or hypotheses, positions]
    layout: Layout


class Outputs(NamedTuple):
    """The pieces whose logits one product gives for all sentences."""

    pieces: tf.Tensor  # [outputs], the reserved ids first
    kernel: tf.Tensor  # [width, outputs]
    bias: tf.Tensor | None = None


class Listed(NamedTuple):
    """Each sentence's shortlist."""

    pieces: tf.Tensor  # [batch, listed]: the common ones, then its own
    kernel: tf.Tensor  # [batch, width, own]
    bias: tf.Tensor  # [batch, 1, own], which bans the gaps


class OutputLayer(keras.layers.Layer):
    """Tied to the embedding. `vocabulary_mask` is bool [languages, pieces]: what each language's softmax covers."""

    def __init__(self, embedding: Embedding, vocabulary_mask: np.ndarray, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._table, self._mask = embedding.table, vocabulary_mask
        self.built = True

    def call(
        self,
        decoded: Decoded,
        outputs: Outputs,
        listed: Any = (),
        cache: Any = (),
        chosen: tf.Tensor | None = None,
    ) -> tuple[tf.Tensor, Any]:
        """The logits, and the next cache: [rows, outputs], or for a step float32 [batch, hypotheses, outputs].

        `listed` and `cache` are what `start` gave. Training asks only for the `chosen` rows, and may get more.
        """
        states, layout = decoded.states, decoded.layout
        if chosen is None:
            logits = linear(states, outputs.kernel)
        else:  # cutting the filling off would take a pass over the logits, and another for its gradient
            logits = tf.matmul(in_whole_blocks(_only(states, chosen)), outputs.kernel)
        if outputs.bias is not None:
            logits = tf.nn.bias_add(logits, outputs.bias)
        if not isinstance(layout, Step):
            return logits, cache
        logits = tf.reshape(logits, [-1, layout.hypotheses, tf.size(outputs.pieces)])
        if listed:
            states = tf.reshape(states, [-1, layout.hypotheses, states.shape[1]])
            logits = tf.concat([logits, products(states, listed.kernel) + listed.bias], axis=2)
        return tf.cast(logits, tf.float32), cache

    def start(
        self, source: tf.Tensor, language: tf.Tensor, shortlist: Shortlist | None
    ) -> tuple[Outputs, Any, Any]:
        """For a search: the outputs, a `Listed` or (), and the first step's cache, a nest of [batch, 1, ...]."""
        if shortlist is None:
            return self._target_vocabulary(language), (), ()
        common, likely = (tf.gather(each, language) for each in shortlist)
        batch, length = keras.ops.shape(source)
        own = tf.reshape(tf.gather(likely, source), [batch, length * likely.shape[1]])
        own = self._outputs(_distinct(own, likely.shape[0]))
        pieces = tf.concat([tf.tile(tf.expand_dims(common, 0), [batch, 1]), own.pieces], axis=1)
        bias = tf.expand_dims(score_bias(own.pieces > PAD, self.compute_dtype), 1)
        return self._outputs(common), Listed(tf.cast(pieces, tf.int64), own.kernel, bias), ()

    def log_probabilities(
        self, decoded: Decoded, rows: tf.Tensor, target: tf.Tensor, language: tf.Tensor
    ) -> tf.Tensor:
        """Of each piece of `target`, which the row at its place in `rows` predicts: [batch, length], 0 at padding."""
        logits, _ = self(decoded=decoded, outputs=self._target_vocabulary(language))
        covers = tf.gather(self._mask, language)
        covered = tf.gather(covers, target)
        places = tf.gather(tf.cumsum(tf.cast(covers, tf.int32)) - 1, tf.where(covered, target, END))
        scores = tf.gather_nd(
            tf.nn.log_softmax(tf.cast(logits, tf.float32)), tf.stack([rows, places], axis=2)
        )
        # A piece that the language never writes joins the softmax for its own score alone.
        cells, table = tf.where(~covered), self._table()
        states = tf.cast(tf.gather(decoded.states, tf.gather_nd(rows, cells)), tf.float32)
        over_end = tf.reduce_sum(
            states * (tf.gather(table, tf.gather_nd(target, cells)) - table[END]), axis=1
        )
        joined = -tf.nn.softplus(-tf.gather_nd(scores, cells) - over_end)
        return tf.where(tf.equal(target, PAD), 0.0, tf.tensor_scatter_nd_update(scores, cells, joined))

    def cross_entropy(
        self, decoded: Decoded, labels: tf.Tensor, languages: tf.Tensor, sampled: tf.Tensor, smoothing: float
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Of each row, plain and with label smoothing. The softmax is over a sample (Jean et al. 2015).

        `sampled` [languages, pieces] says for how many pieces each stands, and has every label.
        """
        table, rows, losses, means = self._table(), [], [], []
        for language, shares in enumerate(tf.unstack(sampled, len(self._mask))):
            chosen, pieces = tf.equal(languages, language), tf.where(shares > 0)[:, 0]
            places = tf.searchsorted(pieces, tf.cast(_only(labels, chosen), tf.int64))
            filling = tf.zeros([-tf.size(pieces) % PIECE_BLOCK])
            shares = tf.concat([tf.gather(shares, pieces), filling], 0)
            pieces = tf.concat([pieces, tf.cast(filling, tf.int64)], 0)
            embedded = tf.gather(table, pieces)
            outputs = Outputs(
                pieces, tf.transpose(tf.cast(embedded, self.compute_dtype)), tf.math.log(shares)
            )
            rows.append(_only(tf.range(tf.size(labels)), chosen))
            losses.append(softmax_loss(self(decoded=decoded, outputs=outputs, chosen=chosen)[0], places))
            means.append(tf.matmul(shares[None] / tf.maximum(tf.reduce_sum(shares), 1), embedded))
        nll = tf.dynamic_stitch(rows, losses)
        if not smoothing:
            return nll, nll
        # The mean logit is the state times the mean row, which saves a pass over all the logits.
        mean = tf.matmul(tf.one_hot(languages, len(means)), tf.concat(means, 0))
        margin = tf.cast(decoded.states, tf.float32) * (tf.gather(table, labels) - mean)
        return nll, nll + smoothing * tf.reduce_sum(margin, axis=1)

    def _target_vocabulary(self, language: tf.Tensor) -> Outputs:
        # Not `tf.where`, which ONNX Runtime does not work out ahead even for a constant.
        covered_first = np.argsort(~self._mask, axis=1, kind="stable")
        count = tf.gather(self._mask.sum(axis=1), language)
        return self._outputs(tf.gather(covered_first, language)[:count])

    def _outputs(self, pieces: tf.Tensor) -> Outputs:
        rows = tf.cast(tf.gather(self._table(), pieces), self.compute_dtype)
        return Outputs(pieces, tf.linalg.matrix_transpose(rows))


def softmax_loss(logits: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
    """float32: -log softmax at each label, in few passes over the logits. Rows past the labels are filling."""
    cells = tf.stack([tf.range(tf.size(labels)), labels], axis=1)

    @tf.custom_gradient
    def loss(logits: tf.Tensor) -> tuple[tf.Tensor, Callable]:
        # float16 has too small a range for probabilities, and a GPU has no kernel to scatter bfloat16.
        widen = logits.dtype == tf.float16 or tf.config.get_visible_devices("GPU")
        probabilities = tf.nn.softmax(tf.cast(logits, tf.float32) if widen else logits)
        right = tf.gather_nd(probabilities, cells)

        def gradient(upstream: tf.Tensor) -> tf.Tensor:
            errors = tf.cast(tf.tensor_scatter_nd_update(probabilities, cells, right - 1), logits.dtype)
            return errors * in_whole_blocks(tf.cast(tf.expand_dims(upstream, 1), logits.dtype))

        return -tf.math.log(tf.cast(right, tf.float32) + 1e-37), gradient  # finite even after an underflow

    return loss(logits)


def _only(x: tf.Tensor, chosen: tf.Tensor) -> tf.Tensor:
    """`tf.boolean_mask`, with a quicker gradient."""
    return tf.dynamic_partition(x, tf.cast(chosen, tf.int32), 2)[1]


def _distinct(ids: tf.Tensor, pieces: int) -> tf.Tensor:
    """Each row's distinct ids, then PAD. Sorting would take several times as long."""
    batch, count = keras.ops.shape(ids)
    places = tf.tile(tf.expand_dims(tf.range(count), 0), [batch, 1])
    last_places = put_along(tf.zeros([batch, pieces], tf.int32), ids, places)
    kept = tf.cast(tf.equal(take_along(last_places, ids), places) & tf.not_equal(ids, PAD), tf.int32)
    ranks = tf.cumsum(kept, axis=1)
    size = (tf.reduce_max(ranks) // LIST_BLOCK + 1) * LIST_BLOCK
    return put_along(tf.zeros([batch, size + 1], tf.int32), ranks * kept, ids)[:, 1:]
