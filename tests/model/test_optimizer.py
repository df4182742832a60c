import keras
import numpy as np
import tensorflow as tf

from tf_mumt.model.optimizer import FIRST_LOSS_SCALE, ClippedAdam


def built(optimizer):
    weights = [keras.Variable(np.arange(3.0), dtype="float32")]
    optimizer.build(weights)
    return optimizer, weights


def test_on_one_device_the_updates_are_those_of_keras():
    ours, mine = built(ClippedAdam(0.1, ema_momentum=0.2, dynamic_loss_scale=True))
    stock, theirs = built(keras.optimizers.Adam(0.1, beta_2=0.98, epsilon=1e-8, global_clipnorm=1.0))
    average = mine[0].numpy()
    for gradient, pull in (([3.0, -4, 0], 9 / 10), ([0.1, 0.2, 0.3], 9 / 11), ([1.0, 1, 1], 0.8)):
        ours.apply([ours.scale_loss(tf.constant(gradient))], mine)
        stock.apply([tf.constant(gradient)], theirs)
        average += pull * (theirs[0].numpy() - average)
    np.testing.assert_allclose(mine[0].numpy(), theirs[0].numpy(), rtol=1e-5)
    np.testing.assert_allclose(ours.slots("average")[0].numpy(), average, rtol=1e-5)


def test_an_overflow_halves_the_loss_scale_and_is_no_update():
    optimizer, weights = built(ClippedAdam(dynamic_loss_scale=True))
    optimizer.apply([tf.constant([1, np.inf, 1])], weights)
    assert (optimizer.loss_scale.numpy(), optimizer.iterations.numpy()) == (FIRST_LOSS_SCALE / 2, 0)
    assert weights[0].numpy().tolist() == [0, 1, 2]
