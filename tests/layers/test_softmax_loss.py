import numpy as np
import pytest
import tensorflow as tf

from tf_mumt.layers.lexicon_bias import log_add
from tf_mumt.layers.output import log_sum_without_label


def cross_entropy(states, rows, bias, labels):
    own = tf.cast(tf.reduce_sum(states * tf.gather(rows, labels), 1), tf.float32) + bias[labels]
    return log_add(log_sum_without_label(states, labels, tf.range(30), rows, bias), own) - own


def plain(states, rows, bias, labels):
    return tf.nn.sparse_softmax_cross_entropy_with_logits(
        labels, tf.matmul(states, rows, transpose_b=True) + bias
    )


def with_gradients(loss, dtype, pieces=9, scale=1.0):
    rng = np.random.default_rng(0)
    states, rows = (tf.constant(rng.normal(size=(count, 8)) * scale, tf.float32) for count in (pieces, 30))
    labels, weights = rng.integers(30, size=pieces, dtype=np.int32), rng.random(pieces, np.float32)
    with tf.GradientTape() as tape:
        tape.watch([states, rows])
        each = loss(tf.cast(states, dtype), tf.cast(rows, dtype), rng.random(30, np.float32), labels)
        total = tf.reduce_sum(each * weights)
    return [each, *tape.gradient(total, [states, rows])]


@pytest.mark.parametrize(("dtype", "tolerance"), [(tf.float32, 1e-5), (tf.bfloat16, 0.1), (tf.float16, 0.02)])
def test_loss_and_gradients_equal_tensorflows_own(dtype, tolerance):
    for found, wanted in zip(
        with_gradients(cross_entropy, dtype), with_gradients(plain, tf.float32), strict=True
    ):
        np.testing.assert_allclose(found, wanted, atol=tolerance)


def test_a_label_whose_probability_underflows_keeps_its_gradient():
    found, wanted = (with_gradients(loss, tf.float32, scale=10.0) for loss in (cross_entropy, plain))
    assert max(wanted[0]) > 200 and np.isfinite(found[0]).all()
    np.testing.assert_allclose(found[1], wanted[1], atol=1e-3)


def test_a_language_with_no_piece_in_the_batch_adds_nothing():
    losses, _, of_rows = with_gradients(cross_entropy, tf.float32, pieces=0)
    assert losses.shape == [0] and not of_rows.numpy().any()
