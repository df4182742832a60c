import numpy as np
import pytest
import tensorflow as tf
from scipy.special import log_softmax

from tf_mumt.decoding.beam import beam_search
from tf_mumt.decoding.stepper import Stepper
from tf_mumt.text.pieces import END, RESERVED
from tf_mumt.translation.limits import WIDEST_BEAM


@pytest.mark.parametrize("width", [1, 4, WIDEST_BEAM])
def test_a_beam_keeps_the_best_extensions_wherever_they_stand(width):
    outputs = 331
    bigrams = np.random.default_rng(0).normal(size=(outputs, outputs)).astype(np.float32)
    bigrams[:, END] -= 20
    bigrams[:, -1] += 3
    nothing = tf.zeros([1, 1])
    stepper = Stepper(
        lambda tokens, position, context, cache: (tf.gather(bigrams, tokens), cache),
        nothing,
        nothing,
        tf.range(outputs),
    )
    found = beam_search(stepper, tf.constant([3]), tf.zeros([1, 16], tf.int32), tf.constant(width))

    scores, beam = log_softmax(bigrams, axis=1), [(0.0, [END])]
    for _ in range(2):
        longer = [
            (total + scores[ids[-1], i], [*ids, i]) for total, ids in beam for i in range(RESERVED, outputs)
        ]
        beam = sorted(longer, reverse=True)[:width]
    assert sorted(found.ids[0].numpy().tolist()) == sorted([*ids[1:], END] for _, ids in beam)
