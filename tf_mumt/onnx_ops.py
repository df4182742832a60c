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
TABLE = "Table"  # stands for an operator that reads tables. Its attribute `reads` has it, and them by their places
TABULATED_ROWS = 20_000  # at a time
# Of an embedding's entries, by its layer's name. An input's errors average out, but an output's reach the logits.
BITS = {"inputs": 4, "outputs": 8}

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
    """For a layer's function of its weights and of ids below its `entries`. It gives float32 or int64."""

    @wraps(method)
    def look_up(layer: Any, ids: tf.Tensor) -> tf.Tensor:
        if (tables := _CONVERTING.get()) is None:
            return method(layer, ids)
        name, bits = f"{layer.name}_{method.__name__}", BITS.get(layer.name)
        beside = f"{name}_{'scales' if bits else 'bounds'}"
        with tf.init_scope(), converting(None):  # a graph that read the weights would be slow to convert
            like = method(layer, tf.constant([0]))[0]
            if name not in tables:
                parts = np.array_split(np.arange(layer.entries), -(-layer.entries // TABULATED_ROWS))
                whole = np.concatenate([method(layer, tf.constant(part)) for part in parts])
                if whole.ndim == 1:
                    tables[name] = _narrowed(whole)
                else:
                    tables[name], tables[beside] = _rounded(whole, bits) if bits else _ragged(whole)
        if bits:
            # One block is a whole row.
            reads = json.dumps(["GatherBlockQuantized", {0: name, 2: beside}])
            return _stand_in(
                TABLE,
                {"reads": reads, "bits": bits, "block_size": 2**16},
                [ids],
                like.dtype,
                ids.shape + like.shape,
            )
        if beside in tables:
            first, end = (_gathered(tables, beside, tf.expand_dims(ids, -1) + each) for each in (0, 1))
            places = first + np.arange(like.shape[-1], dtype=np.int32)
            ids = places * tf.cast(places < end, tf.int32)
        return tf.cast(_gathered(tables, name, ids), like.dtype)

    return look_up


def _gathered(tables: Tables, name: str, ids: tf.Tensor) -> tf.Tensor:
    return _stand_in(
        TABLE, {"reads": json.dumps(["Gather", {0: name}])}, [ids], tables[name].dtype, ids.shape
    )


def _narrowed(values: np.ndarray) -> np.ndarray:
    return values.astype(
        np.float16 if values.dtype.kind == "f" else np.int16 if values.max() < 2**15 else np.int32
    )


def _ragged(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A 0, then the rows end to end, less the zeros that each ends in; and where each starts and the last ends."""
    is_kept = np.logical_or.accumulate(rows[:, ::-1] != 0, axis=1)[:, ::-1]
    return _narrowed(np.r_[0, rows[is_kept]]), np.r_[1, is_kept.sum(axis=1)].cumsum(dtype=np.int32)


def _rounded(rows: np.ndarray, bits: int) -> tuple[np.ndarray, np.ndarray]:
    """The packed codes, and each row's scale. Its entry of the greatest size takes the lowest code."""
    zero = 2 ** (bits - 1)
    scales = np.take_along_axis(rows, np.abs(rows).argmax(axis=1, keepdims=True), 1) / -zero
    codes = np.minimum(np.rint(rows / np.where(scales, scales, 1)) + zero, 2 * zero - 1).astype(np.uint8)
    return codes[:, ::2] | codes[:, 1::2] << 4 if bits == 4 else codes, scales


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
