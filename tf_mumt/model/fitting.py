"""What Keras's `compile`, `fit` and `evaluate` need of a model whose step takes a `StepInput`."""

import inspect
from collections.abc import Callable, Iterator
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tf_mumt.config.settings import Config
from tf_mumt.config.train import OBJECTIVES
from tf_mumt.errors import MumtError
from tf_mumt.model.batch import STEP_SPEC, StepInput
from tf_mumt.model.encoder_decoder import EncoderDecoder
from tf_mumt.model.optimizer import Optimizer
from tf_mumt.model.schedule import Budget, Schedule


def local_replicas(strategy: tf.distribute.Strategy) -> int:
    """This worker's. The default strategy lists no device."""
    return 1 if strategy.num_replicas_in_sync == 1 else len(strategy.extended.worker_devices)


class TrainableModel(EncoderDecoder):
    def __init__(self, settings: Config, vocabulary_mask: np.ndarray, **kwargs: Any) -> None:
        super().__init__(settings.model, vocabulary_mask, **kwargs)
        self.run_config = settings
        self.schedule = Schedule(settings.train)
        self.progress = 0.0  # through the schedule
        self.budget: Budget | None = None  # of the `fit` that follows the schedule, in its own steps
        self.own_objectives: dict[str, float] = {}  # with their weights
        self.objective_means = [keras.metrics.Mean(name, "float32") for name in OBJECTIVES]
        self.train_function: Callable | None = None
        self.test_function: Callable | None = None

    @property
    def objectives(self) -> tuple[str, ...]:
        return *OBJECTIVES, *self.own_objectives

    def add_objective(self, name: str, weight: float = 1.0) -> int:
        """Gives the number that its rows must have as their `objective`."""
        if name in ("loss", *self.objectives):
            raise MumtError(f"The model has an objective named {name} already. Choose another name.")
        self.own_objectives[name] = float(weight)
        with self.distribute_strategy.scope():
            self.objective_means.append(keras.metrics.Mean(name, "float32"))
        self.train_function = self.test_function = None
        return len(self.objectives) - 1

    def compile(self, optimizer: Any = None, *args: Any, **kwargs: Any) -> None:
        """With no optimizer, it takes that of `mumt train`, which follows the run's schedule."""
        if optimizer is None:
            train = self.run_config.train
            optimizer = Optimizer(
                global_clipnorm=train.clip_norm,
                averaging=train.averaging,
                muon=train.optimizer == "muon",
                precision=self.compute_dtype,
            )
        if isinstance(optimizer, Optimizer):  # it scales the loss itself
            optimizer.build(self.trainable_weights)
            kwargs["auto_scale_loss"] = False
        super().compile(optimizer, *args, **kwargs)

    def compile_from_config(self, config: dict[str, Any]) -> None:
        self.compile(**keras.saving.deserialize_keras_object(config))
        self.optimizer.build(self.trainable_weights)

    def fit(self, *args: Any, **kwargs: Any) -> keras.callbacks.History:
        """The schedule spans the call. A further call is as more budget for a run: it stays in its last stage."""
        call = inspect.signature(super().fit).bind(*args, **kwargs)
        call.apply_defaults()
        given = call.arguments
        if self.compiled and isinstance(self.optimizer, Optimizer):
            is_dataset = isinstance(given["x"], tf.data.Dataset)
            steps = given["steps_per_epoch"] or (int(given["x"].cardinality()) if is_dataset else 0)
            if steps <= 0:
                raise MumtError("The schedule needs the number of updates, so give fit its steps_per_epoch.")
            start = self.schedule.stage_start(self.progress)
            self.progress, self.budget = (
                start,
                Budget(True, steps * (given["epochs"] - given["initial_epoch"]), 0, start),
            )
            given["callbacks"] = [_Scheduling(), *(given["callbacks"] or ())]
        for name in ("x", "validation_data"):
            given[name] = self._distributed(given[name])
        try:
            return super().fit(**given | {"shuffle": False})
        finally:
            self.budget = None

    def evaluate(self, x: Any = None, *args: Any, **kwargs: Any) -> Any:
        return super().evaluate(self._distributed(x), *args, **kwargs)

    def _distributed(self, steps: Any) -> Any:
        """Keras would cut every field of a step in parts, and only the rows are to be shared out."""
        strategy = self.distribute_strategy
        replicas, local = strategy.num_replicas_in_sync, local_replicas(strategy)
        if replicas == 1 or not isinstance(steps, tf.data.Dataset):
            return steps

        def of_worker(context: tf.distribute.InputContext) -> tf.data.Dataset:
            first = context.input_pipeline_id * local
            own = tf.data.Dataset.range(first, first + local, output_type=tf.int32)

            def shards(*fields: Any) -> tf.data.Dataset:
                step = StepInput(*(fields[0] if len(fields) == 1 else fields))
                return own.map(lambda index: step._replace(batch=step.batch.shard(index, replicas)))

            return steps.flat_map(shards)

        options = tf.distribute.InputOptions(experimental_fetch_to_device=False)
        return strategy.distribute_datasets_from_function(of_worker, options)

    def _maybe_symbolic_build(self, *args: Any, **kwargs: Any) -> None:
        """It is built already. Under a strategy Keras would add up the replicas' first batches to do so."""

    def make_train_function(self, force: bool = False) -> None:
        if not self.optimizer.built:  # or the step would be traced twice
            with self.distribute_strategy.scope():
                self.optimizer.build(self.trainable_weights)
        if force or self.train_function is None:
            self.train_function = self._traced_once(self.train_step)

    def make_test_function(self, force: bool = False) -> None:
        if force or self.test_function is None:
            self.test_function = self._traced_once(self.test_step)

    def _traced_once(self, step: Callable) -> Callable:
        """Keras would trace again for each dimension that it sees change, and a trace takes seconds."""
        strategy = self.distribute_strategy

        @tf.autograph.experimental.do_not_convert
        def with_means(data: StepInput) -> dict[str, tf.Tensor]:
            logs = step(data)
            for metric in self.metrics:  # the history holds their results
                if (value := logs.get(metric.name)) is not None:
                    metric.update_state(value, tf.not_equal(value, 0))  # 0 stands for a term with no rows
            return logs

        def on_replicas(*shards: StepInput) -> dict[str, tf.Tensor]:
            data = strategy.experimental_distribute_values_from_function(
                lambda context: shards[context.replica_id_in_sync_group % len(shards)]
            )
            return strategy.experimental_local_results(strategy.run(with_means, (data,)))[0]

        signature = [STEP_SPEC] * local_replicas(strategy)
        traced = tf.function(on_replicas, input_signature=signature, autograph=False)

        def run(batches: Iterator[StepInput]) -> dict[str, tf.Tensor]:
            for _ in range(self.steps_per_execution):
                shards = strategy.experimental_local_results(next(batches))
                logs = (on_replicas if self.run_eagerly else traced)(*(StepInput(*each) for each in shards))
            return logs

        return run


class _Scheduling(keras.callbacks.Callback):
    def on_train_begin(self, logs: Any = None) -> None:
        self._steps = 0

    def on_train_batch_begin(self, batch: int, logs: Any = None) -> None:
        model = self.model
        model.progress = model.budget.progress(self._steps, 0)
        updates = int(model.optimizer.iterations)
        model.optimizer.learning_rate = model.schedule.learning_rate(updates, model.progress)
        self._steps += model.steps_per_execution
