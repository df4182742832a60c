"""`inference.rescoring`, as ops."""

import tensorflow as tf

from tf_mumt.inference.backends.network.graph import Candidates, NetworkGraph, Sources


def rerank(
    network: NetworkGraph,
    sources: Sources,
    origins: tf.Tensor,
    found: Candidates,
    weights: tf.Tensor,
    batch_size: tf.Tensor,
) -> Candidates:
    """The lists of the wanted segments, best first. `weights` is [segments, features]."""
    wanted = tf.where(tf.broadcast_to(tf.expand_dims(sources.wanted, 1), tf.shape(found.texts)))
    x, targets, origins, weights = (
        tf.gather(each, wanted[:, 0]) for each in (sources.texts, sources.languages, origins, weights)
    )
    y = tf.gather_nd(found.texts, wanted)
    given, written = tf.concat([x, y], 0), tf.concat([y, x], 0)
    means = network.score(given, written, tf.concat([targets, origins], 0), batch_size)
    _, rows = network.tokenizer.encode(written)
    pieces = tf.math.unsorted_segment_sum(tf.ones_like(rows, tf.float32), rows, tf.size(written)) + 1
    features = tf.stack([*tf.split(means * pieces, 2), tf.split(pieces, 2)[0]], axis=1)

    own = found.log_scores
    scores = own + tf.scatter_nd(wanted, tf.reduce_sum(features * weights, 1), tf.shape(own, tf.int64))
    places = tf.range(tf.shape(scores)[1])
    equal = tf.equal(tf.expand_dims(found.texts, 2), tf.expand_dims(found.texts, 1))
    repeats = tf.reduce_any(equal & (tf.expand_dims(places, 1) > places), 2)
    scores = tf.where(repeats, tf.reduce_min(scores, 1, keepdims=True), scores)
    scores += own[:, :1] - tf.reduce_max(scores, 1, keepdims=True)
    ranks = tf.math.top_k(scores, tf.size(places)).indices
    return Candidates(*(tf.gather(each, ranks, batch_dims=1) for each in found._replace(log_scores=scores)))
