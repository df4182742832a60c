"""Linformer for a decoder: each slot is a running sum over the prefix (Peng et al. 2021, "ABC").

At position t the slots are K(t) = sum over s <= t of E[s] ⊗ key[s], and likewise V(t) with F. Storing them
for every t would cost length × k × depth. So they are stored once a chunk, and the part that comes from a
position's own chunk is worked out from a chunk × chunk table.
"""

import tensorflow as tf

from tf_mumt.layers.attention import Mixed, score_bias
from tf_mumt.layers.dropout import Dropout

CHUNK = 64


def attend_to_running_slots(
    queries: tf.Tensor,
    keys: tf.Tensor,
    values: tf.Tensor,
    e: tf.Tensor,
    f: tf.Tensor,
    places: tf.Tensor,
    drop: Dropout,
) -> Mixed:
    """queries, keys, values and the output: [batch, heads, length, depth].

    e, f: [batch or 1, heads or 1, length, slots]. places: [batch or 1, length], the last slot that each query sees.
    """
    batch, heads, length, _ = tf.unstack(tf.shape(queries))
    depth, slots = queries.shape[-1], tf.shape(e)[-1]
    chunks = tf.maximum((length + CHUNK - 1) // CHUNK, 1)
    size = (length + chunks - 1) // chunks

    def in_chunks(x: tf.Tensor) -> tf.Tensor:
        first, second, _, last = tf.unstack(tf.shape(x))
        padded = tf.pad(x, [[0, 0], [0, 0], [0, chunks * size - length], [0, 0]])
        return tf.reshape(padded, [first, second, chunks, size, last])

    def earlier_chunks(projection: tf.Tensor, x: tf.Tensor) -> tf.Tensor:
        sums = tf.matmul(projection, x, transpose_a=True)  # [batch, heads, chunks, slots, depth]
        return tf.cast(tf.cumsum(tf.cast(sums, tf.float32), axis=2, exclusive=True), x.dtype)

    queries, keys, values, e, f = map(in_chunks, (queries, keys, values, e, f))
    inside = tf.range(size)
    not_later = tf.cast(inside[None] <= inside[:, None], queries.dtype)  # [query, key]
    in_use = tf.range(slots) <= in_chunks(places[:, None, :, None])

    scores = tf.matmul(queries, earlier_chunks(e, keys), transpose_b=True)
    scores += tf.matmul(tf.matmul(queries, keys, transpose_b=True) * not_later, e)
    weights = tf.nn.softmax(scores + score_bias(in_use, scores.dtype))
    kept = drop(weights)
    mixed = tf.matmul(kept, earlier_chunks(f, values))
    mixed += tf.matmul(tf.matmul(kept, f, transpose_b=True) * not_later, values)
    return (
        tf.reshape(mixed, [batch, heads, chunks * size, depth])[:, :, :length],
        tf.reshape(weights, [batch, heads, chunks * size, slots])[:, :, :length],
    )
