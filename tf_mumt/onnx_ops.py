"""Marks the functions that ONNX does otherwise: as one operator, or by looking up what was worked out ahead."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any

import numpy as np
import tensorflow as tf

STAND_IN = "PyFuncStateless"  # an op that no optimiser touches, and whose token can name the operator
TABLE = "Table"  # stands for a Gather from the table that its attribute names
TABULATED_ROWS = 20_000  # at a time

Function = Callable[..., tf.Tensor]
Tables = dict[str, np.ndarray]
_CONVERTING: ContextVar[Tables | None] = ContextVar("converting", default=None)


@contextmanager
def converting(tables: Tables | None) -> Iterator[None]:
    """A graph that is traced within this has a STAND_IN for each marked function, and cannot be run.

    `tables` gains those that it reads.
    """
    token = _CONVERTING.set(tables)
    try:
        yield
    finally:
        _CONVERTING.reset(token)


def _stand_in(operator: str, attributes: dict[str, Any], inputs: Any, dtype: Any, shape: Any) -> tf.Tensor:
    (result,) = getattr(tf.raw_ops, STAND_IN)(
        input=list(map(tf.convert_to_tensor, inputs)), token=json.dumps([operator, attributes]), Tout=[dtype]
    )
    return tf.ensure_shape(result, shape)


def onnx_op(operator: str, **attributes: Any) -> Callable[[Function], Function]:
    """The function's arguments are the operator's inputs."""

    def mark(function: Function) -> Function:
        @wraps(function)
        def marked(*inputs: Any) -> tf.Tensor:
            result = function(*inputs)
            if _CONVERTING.get() is None:
                return result
            return _stand_in(operator, attributes, inputs, result.dtype, result.shape)

        return marked

    return mark


def tabulated(method: Callable[[Any, tf.Tensor], tf.Tensor]) -> Callable[[Any, tf.Tensor], tf.Tensor]:
    """For a layer's function of its weights and of ids below its `entries`. Its table is float16 or int32."""

    @wraps(method)
    def look_up(layer: Any, ids: tf.Tensor) -> tf.Tensor:
        if (tables := _CONVERTING.get()) is None:
            return method(layer, ids)
        if (name := f"{layer.name}_{method.__name__}") not in tables:
            with tf.init_scope(), converting(None):
                parts = np.array_split(np.arange(layer.entries), -(-layer.entries // TABULATED_ROWS))
                whole = np.concatenate([method(layer, tf.constant(part)) for part in parts])
            tables[name] = whole.astype(np.float16 if whole.dtype.kind == "f" else np.int32)
        table = tables[name]
        rows = _stand_in(TABLE, {"table": name}, [ids], table.dtype, [*ids.shape, *table.shape[1:]])
        return tf.cast(rows, tf.float32 if table.dtype.kind == "f" else tf.int64)

    return look_up


def by_language(function: Callable[[tf.Tensor], Any], language: tf.Tensor, languages: int) -> Any:
    """`function(language)`, a nest of tensors that depend on weights alone. For ONNX they are constants."""
    if _CONVERTING.get() is None:
        return function(language)
    with tf.init_scope(), converting(None):
        every = [function(tf.constant(each)) for each in range(languages)]
    return tf.nest.map_structure(lambda *each: tf.gather(np.stack(each), language), *every)


@onnx_op("GatherElements", axis=-1)
def take_along(values: tf.Tensor, indices: tf.Tensor) -> tf.Tensor:
    """`np.take_along_axis` on the last axis."""
    return tf.gather(values, indices, batch_dims=values.shape.rank - 1)


@onnx_op("ScatterElements", axis=-1)
def put_along(values: tf.Tensor, indices: tf.Tensor, updates: tf.Tensor) -> tf.Tensor:
    """`np.put_along_axis` on the last axis, as a new tensor."""
    return _scattered(tf.tensor_scatter_nd_update, values, indices, updates)


@onnx_op("ScatterElements", axis=-1, reduction="add")
def add_along(values: tf.Tensor, indices: tf.Tensor, updates: tf.Tensor) -> tf.Tensor:
    return _scattered(tf.tensor_scatter_nd_add, values, indices, updates)


def _scattered(scatter: Function, values: tf.Tensor, indices: tf.Tensor, updates: tf.Tensor) -> tf.Tensor:
    shape = tf.shape(values, indices.dtype)
    starts = tf.range(0, tf.size(values, indices.dtype), shape[-1])
    cells = tf.reshape(indices, [tf.size(starts), tf.shape(indices)[-1]]) + tf.expand_dims(starts, 1)
    flat = (tf.reshape(values, [-1]), tf.reshape(cells, [-1, 1]), tf.reshape(updates, [-1]))
    return tf.ensure_shape(tf.reshape(scatter(*flat), shape), values.shape)
