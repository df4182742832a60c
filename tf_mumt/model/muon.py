"""Muon (Jordan et al. 2024): a matrix moves along its momentum, with all singular values made about 1."""

from collections.abc import Sequence

import tensorflow as tf

MOMENTUM = 0.93
NEWTON_SCHULZ_STEPS = 4
COEFFICIENTS = 3.4445, -4.775, 2.0315  # of the odd quintic that each step applies to the singular values


def wide_shape(shape: Sequence[int]) -> tuple[int, int]:
    """Matrices that have one such shape are updated as one stack."""
    return min(shape[-2:]), max(shape[-2:])


def muon_steps(
    gradients: Sequence[tf.Tensor], momentum: tf.Variable, dtype: str
) -> tuple[tf.Tensor, list[tf.Tensor]]:
    """Each gradient is a kernel [inputs, outputs], or several. `momentum` has all of them, as a wide stack.

    It gives the next momentum too.
    """

    def turned(x: tf.Tensor, like: tf.Tensor) -> tf.Tensor:
        return tf.linalg.matrix_transpose(x) if like.shape[-2] > like.shape[-1] else x

    stacks = [turned(tf.reshape(each, [-1, *each.shape[-2:]]), each) for each in gradients]
    stacked = tf.concat(stacks, 0)
    mean = MOMENTUM * tf.convert_to_tensor(momentum) + (1 - MOMENTUM) * stacked
    steps = _shared_out(MOMENTUM * mean + (1 - MOMENTUM) * stacked, dtype)  # Nesterov's look ahead
    return mean, [
        tf.reshape(turned(step, each), each.shape) * max(each.shape[-1] / each.shape[-2], 1) ** 0.5
        for step, each in zip(tf.split(steps, [each.shape[0] for each in stacks]), gradients, strict=True)
    ]


def _shared_out(stack: tf.Tensor, dtype: str) -> tf.Tensor:
    """Each replica orthogonalises some of the matrices."""
    context = tf.distribute.get_replica_context()
    replicas, (count, *shape) = context.num_replicas_in_sync, stack.shape
    if replicas == 1:
        return orthogonalised(stack, dtype)
    parts = tf.reshape(tf.pad(stack, [[0, -count % replicas], [0, 0], [0, 0]]), [replicas, -1, *shape])
    return context.all_gather(orthogonalised(parts[context.replica_id_in_sync_group], dtype), 0)[:count]


def orthogonalised(x: tf.Tensor, dtype: str) -> tf.Tensor:
    """Of a stack of wide matrices. bfloat16 is precise enough."""
    norms = tf.sqrt(tf.reduce_sum(tf.reshape(x * x, [x.shape[0], -1]), axis=1))
    x = tf.cast(x * (1 / (norms + 1e-12))[:, None, None], dtype)
    linear, cubic, quintic = COEFFICIENTS
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = tf.matmul(x, x, transpose_b=True)
        x = linear * x + tf.matmul(cubic * gram + quintic * tf.matmul(gram, gram), x)
    return tf.cast(x, tf.float32)
