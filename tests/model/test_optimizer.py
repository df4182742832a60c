import keras
import numpy as np
import pytest
import tensorflow as tf

from tf_mumt.model.optimizer import FIRST_LOSS_SCALE, Optimizer


def built(optimizer):
    weights = [keras.Variable(np.arange(3.0), dtype="float32")]
    optimizer.build(weights)
    return optimizer, weights


def test_on_one_device_the_updates_are_those_of_keras():
    ours, mine = built(Optimizer(0.1, averaging=0.2, precision="float16"))
    stock, theirs = built(keras.optimizers.Adam(0.1, beta_2=0.98, epsilon=1e-8, global_clipnorm=1.0))
    average = mine[0].numpy()
    for gradient, pull in (([3.0, -4, 0], 9 / 10), ([0.1, 0.2, 0.3], 9 / 11), ([1.0, 1, 1], 0.8)):
        ours.apply([ours.scale_loss(tf.constant(gradient))], mine)
        stock.apply([tf.constant(gradient)], theirs)
        average += pull * (theirs[0].numpy() - average)
    np.testing.assert_allclose(mine[0].numpy(), theirs[0].numpy(), rtol=1e-5)
    np.testing.assert_allclose(ours.slots["average"][0].numpy(), average, rtol=1e-5)


@pytest.mark.parametrize("shape", [(8, 8), (8, 24), (24, 8), (3, 8, 8)])
def test_muon_moves_a_matrix_about_equally_far_along_each_of_its_gradients_directions(shape):
    rng, wide = np.random.default_rng(0), min(shape[-2:])
    left, _, right = np.linalg.svd(rng.normal(size=shape), full_matrices=False)
    gradient = left * np.geomspace(1, 0.05, wide) @ right
    optimizer, kernel = (
        Optimizer(0.5, muon=True),
        keras.Variable(np.zeros(shape), dtype="float32", name="out"),
    )
    optimizer.build([kernel])
    optimizer.apply([tf.constant(gradient, tf.float32)], [kernel])
    moves = -left.mT @ kernel.numpy() @ right.mT / max(shape[-1] / shape[-2], 1) ** 0.5
    np.testing.assert_allclose(moves, np.broadcast_to(np.eye(wide), moves.shape), atol=0.35)


def test_a_table_moves_only_in_the_rows_that_were_used_and_alike_for_any_size_of_gradient():
    optimizer, table = Optimizer(0.1), keras.Variable(np.zeros((5, 2)), dtype="float32", name="rows")
    optimizer.build([table])
    gradient = tf.IndexedSlices(
        tf.constant([[0.3, 0], [0, -0.01], [0, 0.3]]), tf.constant([3, 1, 3], tf.int64)
    )
    optimizer.apply([gradient], [table])
    np.testing.assert_allclose(table.numpy(), [[0, 0], [0, 2**0.5], [0, 0], [-1, -1], [0, 0]], atol=1e-4)


def test_a_row_decays_only_when_it_is_used():
    optimizer, table = Optimizer(0.1), keras.Variable(np.ones((2, 2)), dtype="float32", name="rows")
    optimizer.build([table])
    optimizer.apply([tf.IndexedSlices(tf.constant([[0.0, 0.0]]), tf.constant([1], tf.int64))], [table])
    np.testing.assert_allclose(table.numpy(), [[1, 1], [0.9, 0.9]], atol=1e-4)


def test_an_overflow_halves_the_loss_scale_and_is_no_update():
    optimizer, weights = built(Optimizer(precision="float16"))
    optimizer.apply([tf.constant([1, np.inf, 1])], weights)
    assert (optimizer.loss_scale.numpy(), optimizer.iterations.numpy()) == (FIRST_LOSS_SCALE / 2, 0)
    assert weights[0].numpy().tolist() == [0, 1, 2]
