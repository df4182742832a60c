"""Marks the functions that equal one ONNX operator, but take TensorFlow several ops, or are quicker so."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any

import tensorflow as tf

STAND_IN = "PyFuncStateless"  # an op that no optimiser touches, and whose token can name the operator
_CONVERTING = ContextVar("converting", default=False)

Function = Callable[..., tf.Tensor]


@contextmanager
def converting() -> Iterator[None]:
    """A graph that is traced within this has a STAND_IN for each marked function, and cannot be run."""
    token = _CONVERTING.set(True)
    try:
        yield
    finally:
        _CONVERTING.reset(token)


def onnx_op(operator: str, **attributes: Any) -> Callable[[Function], Function]:
    """The function's arguments are the operator's inputs."""

    def mark(function: Function) -> Function:
        @wraps(function)
        def marked(*inputs: Any) -> tf.Tensor:
            result = function(*inputs)
            if not _CONVERTING.get():
                return result
            token = json.dumps([operator, attributes])
            (stand_in,) = getattr(tf.raw_ops, STAND_IN)(
                input=list(map(tf.convert_to_tensor, inputs)), token=token, Tout=[result.dtype]
            )
            return tf.ensure_shape(stand_in, result.shape)

        return marked

    return mark


@onnx_op("GatherElements", axis=-1)
def take_along(values: tf.Tensor, indices: tf.Tensor) -> tf.Tensor:
    """`np.take_along_axis` on the last axis."""
    return tf.gather(values, indices, batch_dims=values.shape.rank - 1)


@onnx_op("ScatterElements", axis=-1)
def put_along(values: tf.Tensor, indices: tf.Tensor, updates: tf.Tensor) -> tf.Tensor:
    """`np.put_along_axis` on the last axis, as a new tensor."""
    shape = tf.shape(values, indices.dtype)
    starts = tf.range(0, tf.size(values, indices.dtype), shape[-1])
    cells = tf.reshape(indices, [tf.size(starts), tf.shape(indices)[-1]]) + tf.expand_dims(starts, 1)
    flat = (tf.reshape(values, [-1]), tf.reshape(cells, [-1, 1]), tf.reshape(updates, [-1]))
    return tf.ensure_shape(tf.reshape(tf.tensor_scatter_nd_update(*flat), shape), values.shape)
