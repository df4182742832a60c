import tensorflow as tf


class Packing:
    """Between [batch, length, ...] and [real tokens, ...]. Only attention needs to see the padding."""

    def __init__(self, mask: tf.Tensor) -> None:
        self.mask = mask
        self._places = tf.cast(tf.where(mask), tf.int32)  # [tokens, 2]
        self.rows, self.columns = tf.unstack(self._places, num=2, axis=1)

    def pack(self, padded: tf.Tensor) -> tf.Tensor:
        return tf.gather_nd(padded, self._places)

    def pad(self, packed: tf.Tensor) -> tf.Tensor:
        shape = [*tf.unstack(tf.shape(self.mask), num=2), *packed.shape[1:]]
        return tf.scatter_nd(self._places, packed, shape)
