"""Products and the softmax, in the forms that are quick when shapes keep changing.

On a CPU, TensorFlow hands some ops to oneDNN, which compiles a kernel for each new shape. For a small op that
takes ten times as long as the op itself, and no two batches of real text have the same shape.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

import keras
import tensorflow as tf

from tf_mumt.onnx_ops import onnx_op

ROW_BLOCK = 32
_QUICK_GRADIENTS = ContextVar("quick_gradients", default=False)
_READING: ContextVar[Callable[[], AbstractContextManager]] = ContextVar("reading", default=nullcontext)


@contextmanager
def quick_gradients(wanted: bool = True) -> Iterator[None]:
    """Gives `products` a quicker gradient. Not for exports, which would warn of it whenever they are loaded."""
    token = _QUICK_GRADIENTS.set(wanted or _QUICK_GRADIENTS.get())
    try:
        yield
    finally:
        _QUICK_GRADIENTS.reset(token)


def reading_here() -> Callable[[], AbstractContextManager]:
    """A context for the body of a later loop, in which `read` adds its ops out here, where they run only once."""
    here = nullcontext if tf.executing_eagerly() else tf.compat.v1.get_default_graph().as_default

    @contextmanager
    def reading() -> Iterator[None]:
        token = _READING.set(here)
        try:
            yield
        finally:
            _READING.reset(token)

    return reading


def before_the_loop() -> AbstractContextManager:
    """For ops on weights alone. Outside the context of `reading_here` it changes nothing."""
    return _READING.get()()


def read(weight: keras.Variable, dtype: tf.DType | str) -> tf.Tensor:
    with before_the_loop():
        return tf.cast(tf.convert_to_tensor(weight.value), dtype)


def read_rows(table: keras.Variable, rows: tf.Tensor) -> tf.Tensor:
    """For a table that is updated by rows, any whole read of which is a copy. A mirrored one has no other read."""
    value = table.value
    return (value._get() if isinstance(value, tf.distribute.DistributedValues) else value).sparse_read(rows)


def in_whole_blocks(x: tf.Tensor) -> tf.Tensor:
    """[rows, width], with rows of zeros added so that few shapes occur. Products in float32 are not compiled."""
    if x.dtype != tf.bfloat16:
        return x
    return tf.concat([x, tf.zeros([-tf.shape(x)[0] % ROW_BLOCK, x.shape[1]], x.dtype)], 0)


@onnx_op("MatMul")
def linear(x: tf.Tensor, kernel: tf.Tensor) -> tf.Tensor:
    """[..., in] times [in, out], as one matrix product: a broadcast one has a far slower gradient."""
    flat = x if x.shape.rank == 2 else tf.reshape(x, [-1, kernel.shape[0]])
    whole = in_whole_blocks(flat)
    product = tf.matmul(whole, kernel)
    if whole is not flat:
        product = tf.split(product, [tf.shape(flat)[0], -1])[0]
    if flat is not x:
        product = tf.reshape(product, [*tf.unstack(tf.shape(x))[:-1], kernel.shape[1]])
        product.set_shape([*x.shape[:-1], kernel.shape[1]])
    return product


def products(a: tf.Tensor, b: tf.Tensor, transpose_b: bool = False) -> tf.Tensor:
    """`tf.matmul` of two equally long stacks of small matrices, by the one op for it that oneDNN leaves alone."""
    if a.dtype == tf.float16:  # which that op lacks on a CPU
        return tf.matmul(a, b, transpose_b=transpose_b)

    def multiply(x: tf.Tensor, y: tf.Tensor, adj_x: bool = False, adj_y: bool = False) -> tf.Tensor:
        return tf.raw_ops.BatchMatMulV3(x=x, y=y, Tout=x.dtype, adj_x=adj_x, adj_y=adj_y)

    @tf.custom_gradient
    def product(a: tf.Tensor, b: tf.Tensor) -> tuple[tf.Tensor, Callable]:
        def gradients(upstream: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            of_b = multiply(upstream, a, adj_x=True) if transpose_b else multiply(a, upstream, adj_x=True)
            return multiply(upstream, b, adj_y=not transpose_b), of_b

        return multiply(a, b, adj_y=transpose_b), gradients

    return product(a, b) if _QUICK_GRADIENTS.get() else multiply(a, b, adj_y=transpose_b)


def wants_gradients() -> bool:
    return _QUICK_GRADIENTS.get()


def take(rows: tf.Tensor, places: tf.Tensor) -> tf.Tensor:
    """`tf.gather` in training, of a tensor that is no weight. Its own gradient is far slower to make dense."""

    @tf.custom_gradient
    def taken(rows: tf.Tensor) -> tuple[tf.Tensor, Callable]:
        def gradient(upstream: tf.Tensor) -> tf.Tensor:
            return tf.scatter_nd(tf.expand_dims(places, -1), upstream, tf.shape(rows))

        return tf.gather(rows, places), gradient

    return taken(rows)


@onnx_op("Softmax")
def small_softmax(scores: tf.Tensor) -> tf.Tensor:
    return tf.cast(tf.exp(tf.nn.log_softmax(tf.cast(scores, tf.float32))), scores.dtype)
