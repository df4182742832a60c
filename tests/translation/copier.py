"""A stand-in for the network that copies its source, so that a test sees exactly what happens to text."""

from functools import cache
from pathlib import Path

import tensorflow as tf

from tf_mumt.config.loading import parse_config
from tf_mumt.decoding.stepper import Stepper
from tf_mumt.text.pieces import END, PAD
from tf_mumt.text.vocabulary import learn_vocabulary
from tf_mumt.translation.backends.network.tokenizer import is_placeholder
from tf_mumt.translation.translator import Translator

LANGUAGES = ("same", "pt-br", "forgets", "reversed", "no")
WORDS = (
    "A man walks. The dog runs, and one cat sleeps; two dogs see a train. We won! Pay for the order today?"
)


@cache
def vocabulary():
    return learn_vocabulary([[WORDS, "He is here with Mr. Smith at the house"] * 3], None)


class Copier:
    """Into `forgets` it drops placeholders, and into `reversed` it writes only placeholders, last first."""

    variables = ()

    def stepper(self, source, language, shortlisted):
        marks, words = is_placeholder(source), source > END
        keeps = tf.where(language == 2, words & ~marks, tf.where(language == 3, marks, words))
        rows = tf.ragged.boolean_mask(source, keeps)
        rows = tf.cond(language == 3, lambda: tf.reverse(rows, [1]), lambda: rows)
        wanted = tf.pad(rows.to_tensor(PAD), [[0, 0], [0, 1]])
        size = vocabulary().size

        def step(tokens, position, wanted, cache):
            piece = tf.maximum(wanted[:, tf.minimum(position, tf.shape(wanted)[1] - 1)], END)
            return tf.one_hot(piece[:, None] + tf.zeros_like(tokens, tf.int32), size, 20.0, 0.0), cache

        return Stepper(step, wanted, [], tf.range(size))


def config(**model):
    return parse_config({"languages": list(LANGUAGES), "model": model}, Path())


@cache
def copier(**model):
    return Translator.from_model(Copier(), vocabulary(), config(**model))
