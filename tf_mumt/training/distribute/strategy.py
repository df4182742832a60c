"""The devices, and the one compiled function that runs `train_step` on them."""

from collections.abc import Callable
from contextlib import suppress

import tensorflow as tf

from tf_mumt.config.settings import Config
from tf_mumt.config.train import OBJECTIVES
from tf_mumt.cores import cores
from tf_mumt.errors import ConfigError
from tf_mumt.model.batch import STEP_SPEC, StepInput, StepResult
from tf_mumt.model.em import EMModel
from tf_mumt.model.fitting import local_replicas
from tf_mumt.training.distribute.cluster import Cluster

MOST_CPU_REPLICAS = 8
WIDEST_FOR_CPU_REPLICAS = 256  # wider products are worth splitting across cores


def gpu_count() -> int:
    return len(tf.config.list_physical_devices("GPU"))


def default_replicas(config: Config, cluster: Cluster) -> int:
    """All GPUs. On a CPU, small ops run faster as one replica a core than split across the cores."""
    splits = cluster.workers == 1 and config.model.width <= WIDEST_FOR_CPU_REPLICAS
    return gpu_count() or (min(cores(), MOST_CPU_REPLICAS) if splits else 1)


def make_strategy(replicas: int, cluster: Cluster) -> tf.distribute.Strategy:
    """`replicas` counts this worker's. It must be called before TensorFlow runs its first op."""
    gpus = tf.config.list_physical_devices("GPU")
    if 0 < len(gpus) < replicas:
        raise ConfigError(
            f"The run is set to {replicas} replicas, but there are {len(gpus)} GPUs. "
            f"Add --set distribute.replicas={len(gpus)}.",
            "distribute.replicas",
        )
    if cluster.workers > 1 and not gpus and replicas > 1:
        raise ConfigError(
            f"The run is set to {replicas} replicas, but with TF_CONFIG a worker without GPUs has one. "
            "Add --set distribute.replicas=1, and start more workers.",
            "distribute.replicas",
        )
    with suppress(RuntimeError):  # TensorFlow is running already, and keeps the devices that it has
        if gpus:
            tf.config.set_visible_devices(gpus[:replicas], "GPU")
        else:
            logical = [tf.config.LogicalDeviceConfiguration()] * replicas
            tf.config.set_logical_device_configuration(tf.config.list_physical_devices("CPU")[0], logical)
            tf.config.threading.set_intra_op_parallelism_threads(max(cores() // replicas, 1))
            tf.config.threading.set_inter_op_parallelism_threads(replicas)
    if cluster.workers > 1:
        return tf.distribute.MultiWorkerMirroredStrategy()
    if gpus:
        return tf.distribute.MirroredStrategy([f"GPU:{index}" for index in range(replicas)])
    return tf.distribute.MirroredStrategy(
        [f"CPU:{index}" for index in range(replicas)], tf.distribute.ReductionToOneDevice()
    )


def compile_step(
    strategy: tf.distribute.Strategy, model: EMModel
) -> Callable[[StepInput, tf.Tensor, tf.Tensor], tuple[StepResult, tf.Tensor]]:
    """A function of this worker's rows, the learning rate and its synchronisation flags, a float64 vector.

    With the step's result it returns all workers' flags, summed.
    """
    local = local_replicas(strategy)

    def on_replica(data: StepInput, flags: tf.Tensor) -> tuple[StepResult, tf.Tensor]:
        context = tf.distribute.get_replica_context()
        index = context.replica_id_in_sync_group % local
        before = tf.convert_to_tensor(model.optimizer.iterations)
        logs = model.train_step(data._replace(batch=data.batch.shard(index, local)))
        applied = tf.convert_to_tensor(model.optimizer.iterations) > before
        result = StepResult(logs["loss"], tf.stack([logs[name] for name in OBJECTIVES]), applied)
        if strategy.num_replicas_in_sync > local:
            flags = context.all_reduce(
                tf.distribute.ReduceOp.SUM, flags * tf.cast(tf.equal(index, 0), flags.dtype)
            )
        return result, flags

    @tf.function(
        input_signature=[STEP_SPEC, tf.TensorSpec([]), tf.TensorSpec([None], tf.float64)], autograph=False
    )
    def step(data: StepInput, rate: tf.Tensor, flags: tf.Tensor) -> tuple[StepResult, tf.Tensor]:
        model.optimizer.learning_rate = rate
        on_each = tf.autograph.experimental.do_not_convert(on_replica)
        return strategy.experimental_local_results(strategy.run(on_each, (data, flags)))[0]

    return step
