"""`translation.rescoring`, as ops."""

import tensorflow as tf

from tf_mumt.decoding.constants import BANNED
from tf_mumt.runs.engines import RescoringWeights
from tf_mumt.translation.backends.network.graph import COUNT, Candidates, NetworkGraph, Sources
from tf_mumt.translation.rescoring import FINALISTS

_LISTS = tf.TensorSpec([None, None], tf.string)


def repeats_in(texts: tf.Tensor) -> tf.Tensor:
    places = tf.range(tf.shape(texts)[1])
    equal = tf.equal(tf.expand_dims(texts, 2), tf.expand_dims(texts, 1))
    return tf.reduce_any(equal & (tf.expand_dims(places, 1) > places), 2)


def rerank(
    network: NetworkGraph,
    sources: Sources,
    origins: tf.Tensor,
    found: Candidates,
    weights: tf.Tensor,
    batch_size: tf.Tensor,
) -> Candidates:
    """The lists of the wanted segments, best first. `weights` is [segments, features]."""
    own, places = found.log_scores, tf.range(tf.shape(found.texts)[1])

    @tf.function(
        input_signature=[
            _LISTS,
            _LISTS,
            tf.TensorSpec([None], tf.int32),
            tf.TensorSpec([None], tf.bool),
            COUNT,
        ],
        autograph=False,
    )
    def log_probabilities(
        given: tf.Tensor, written: tf.Tensor, languages: tf.Tensor, wanted: tf.Tensor, batch_size: tf.Tensor
    ) -> list[tf.Tensor]:
        """Of each whole written text, and its pieces; 0 for a segment that is not wanted."""
        shape = tf.broadcast_dynamic_shape(tf.shape(given, tf.int64), tf.shape(written, tf.int64))
        cells = tf.where(tf.broadcast_to(tf.expand_dims(wanted, 1), shape))
        x, y = (tf.gather_nd(tf.broadcast_to(each, shape), cells) for each in (given, written))
        means = network.score(x, y, tf.gather(languages, cells[:, 0]), batch_size)
        _, rows = network.tokenizer.encode(y)
        pieces = tf.math.unsorted_segment_sum(tf.ones_like(rows, tf.float32), rows, tf.size(y)) + 1
        return [tf.scatter_nd(cells, each, shape) for each in (means * pieces, pieces)]

    repeats = repeats_in(found.texts)
    x, weight = tf.expand_dims(sources.texts, 1), RescoringWeights(*tf.split(weights, 3, 1))
    forward, pieces = log_probabilities(x, found.texts, sources.languages, sources.wanted, batch_size)
    scores = own + weight.forward * forward + weight.length * pieces

    finalists = tf.math.top_k(tf.where(repeats, BANNED, scores), FINALISTS).indices
    read, _ = log_probabilities(
        tf.gather(found.texts, finalists, batch_dims=1), x, origins, sources.wanted, batch_size
    )
    worst = tf.reduce_min(read, 1, keepdims=True)
    is_own = tf.equal(tf.expand_dims(finalists, 2), places)  # [segments, finalists, candidates]
    backward = tf.reduce_max(tf.where(is_own, tf.expand_dims(read, 2), tf.expand_dims(worst, 2)), 1)
    scores += weight.backward * backward
    scores = tf.where(repeats, tf.reduce_min(scores, 1, keepdims=True), scores)
    scores += own[:, :1] - tf.reduce_max(scores, 1, keepdims=True)
    ranks = tf.math.top_k(scores, tf.size(places)).indices
    return Candidates(*(tf.gather(each, ranks, batch_dims=1) for each in found._replace(log_scores=scores)))
