"""`formatting.texts.around_network`, as ops."""

from collections.abc import Callable

import tensorflow as tf

from tf_mumt.formatting.names import Known, Names, mask_names, restore_names
from tf_mumt.formatting.operations import TextOperations
from tf_mumt.text.segments import SAYS_SOMETHING
from tf_mumt.translation.backends.network.graph import STRINGS, Candidates, Sources

Search = Callable[[Sources], Candidates]
_INDICES = tf.TensorSpec([None], tf.int64)


class AroundNetwork:
    """The searches share its functions, so each is traced and stored once."""

    def __init__(self, ops: TextOperations, known: Known) -> None:
        self._ops = ops
        self._mask = tf.function(lambda texts: mask_names(ops, texts, known), [STRINGS], autograph=False)
        self._restore = tf.function(
            lambda texts, segments, *names: restore_names(ops, texts, segments, Names(*names)),
            [STRINGS, _INDICES, STRINGS, _INDICES],
            autograph=False,
        )

    def __call__(self, search: Search, sources: Sources) -> Candidates:
        masked, names = self._mask(sources.texts)
        found = search(sources._replace(texts=masked))
        says_something = tf.strings.regex_full_match(found.texts, SAYS_SOMETHING)
        texts = tf.where(says_something, found.texts, tf.expand_dims(masked, 1))
        flat, shape = tf.reshape(texts, [-1]), tf.shape(texts, tf.int64)
        restored = self._restore(flat, self._ops.range(self._ops.size(flat)) // shape[1], *names)
        named = tf.expand_dims(tf.not_equal(masked, sources.texts), 1)
        return found._replace(texts=tf.where(named, tf.reshape(restored, shape), texts))
