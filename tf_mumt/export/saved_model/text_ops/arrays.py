"""The decoder's operations, in TensorFlow."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from tf_mumt.smt.decoder.operations import Array, Operations, Step


class TensorFlowOperations(Operations):
    where: Any = staticmethod(tf.where)
    maximum: Any = staticmethod(tf.maximum)
    minimum: Any = staticmethod(tf.minimum)
    shift_right: Any = staticmethod(tf.bitwise.right_shift)
    reshape: Any = staticmethod(tf.reshape)
    transpose: Any = staticmethod(tf.transpose)
    concat: Any = staticmethod(tf.concat)
    sum: Any = staticmethod(tf.reduce_sum)
    max: Any = staticmethod(tf.reduce_max)
    argmax: Any = staticmethod(tf.argmax)
    cumsum: Any = staticmethod(tf.cumsum)
    cumprod: Any = staticmethod(tf.math.cumprod)

    def stack(self, arrays: Sequence[Array], axis: int = 0) -> Array:
        return tf.raw_ops.Pack(values=list(arrays), axis=axis)

    def unstack(self, values: Array, count: int) -> list[Array]:
        return list(tf.unstack(values, count))

    def integers(self, values: Any) -> Array:
        return (
            tf.cast(values, tf.int64) if tf.is_tensor(values) else tf.constant(np.asarray(values, np.int64))
        )

    def range(self, count: Array) -> Array:
        if isinstance(count, int):
            return self.integers(np.arange(count))
        return tf.range(self.integers(count))

    def size(self, values: Array) -> Array:
        return tf.shape(values, tf.int64)[0]

    def take(self, table: Array, indices: Array, axis: int = 0) -> Array:
        return tf.cast(tf.raw_ops.GatherV2(params=table, indices=indices, axis=axis), tf.int64)

    def nonzero(self, flags: Array) -> Array:
        return tf.reshape(tf.where(flags), [-1])

    def search(self, ascending: Array, values: Array) -> Array:
        places = tf.raw_ops.LowerBound(
            sorted_inputs=tf.reshape(ascending, [1, -1]),
            values=tf.reshape(values, [1, -1]),
            out_type=tf.int64,
        )
        return tf.reshape(places, tf.shape(values))

    def owners(self, sizes: Array) -> Array:
        return self.search(tf.cumsum(sizes), self.range(tf.reduce_sum(sizes)) + 1)

    def least(self, keys: Array, count: Array) -> Array:
        return -tf.math.top_k(-keys, tf.minimum(tf.shape(keys)[1], tf.cast(count, tf.int32))).values

    def scan(self, step: Step, state: Array, count: Array, joined: bool = False) -> Array:
        def once(index: Array, state: Array, outputs: tf.TensorArray) -> tuple[Array, Array, tf.TensorArray]:
            state, output = step(index, state)
            return index + 1, state, outputs.write(tf.cast(index, tf.int32), output)

        outputs = tf.TensorArray(tf.int64, tf.cast(count, tf.int32), infer_shape=False)
        outputs = tf.while_loop(
            lambda index, *_: index < count,
            once,
            (self.integers(0), state, outputs),
            (tf.TensorShape([]), tf.TensorShape(None), tf.TensorShape(None)),
            parallel_iterations=1,
        )[2]
        return outputs.concat() if joined else outputs.stack()


TENSORFLOW = TensorFlowOperations()


def read(variables: Any) -> Any:
    return tf.nest.map_structure(lambda variable: variable.value(), variables)
