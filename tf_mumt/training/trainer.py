"""A model on its devices, with the batches and the schedule that feed it."""

import keras
import numpy as np
import tensorflow as tf

from tf_mumt.config.settings import Config
from tf_mumt.config.train import OBJECTIVES, Stage
from tf_mumt.model.batch import StepInput, StepResult
from tf_mumt.model.em import EMModel
from tf_mumt.model.loading import assign_weights
from tf_mumt.training.batches.drawing import Batches
from tf_mumt.training.batches.prepared import PreparedData
from tf_mumt.training.distribute.cluster import Cluster
from tf_mumt.training.distribute.strategy import compile_step
from tf_mumt.training.schedule import Budget, Schedule
from tf_mumt.training.state import State

POLICIES = {"float32": "float32", "bfloat16": "mixed_bfloat16", "float16": "mixed_float16"}


class Trainer:
    def __init__(
        self, config: Config, data: PreparedData, strategy: tf.distribute.Strategy, cluster: Cluster
    ) -> None:
        self.config = config
        self.replicas = strategy.num_replicas_in_sync
        self.batches = Batches(data, config, cluster.worker, cluster.workers)
        self.schedule = Schedule(config.train)
        self.state = State(Budget.of(config.train))
        keras.utils.set_random_seed(config.seed)
        policy = keras.config.dtype_policy()
        keras.config.set_dtype_policy(POLICIES[config.train.precision or "float32"])
        try:
            with strategy.scope():
                self.model = EMModel(config.model, data.vocabulary_mask, config.train)
        finally:
            keras.config.set_dtype_policy(policy)
        self.compiled_step = compile_step(strategy, self.model)

    @property
    def stage(self) -> Stage:
        return self.schedule.stage(self.state.progress)

    @property
    def learning_rate(self) -> float:
        return self.schedule.learning_rate(self.state.step, self.state.progress)

    def start_from(self, given: dict[str, np.ndarray]) -> None:
        weights = {name: weight.numpy() for name, weight in self.model.named_weights().items()} | given
        assign_weights(self.model, weights)
        for name, average in self.model.optimizer.averages.items():
            average.assign(weights[name])

    def update(self, flags: np.ndarray) -> tuple[StepResult, int, np.ndarray]:
        """One step. Returns its result, its target pieces, and the sum of all workers' `flags`."""
        objectives = self.stage.objectives
        batch, pieces = self.batches.draw(self.state.step, objectives, self.state.positions)
        data = StepInput(
            batch,
            np.array([objectives.get(name, 0) for name in OBJECTIVES], np.float32),
            np.float32(self.learning_rate),
            np.array([self.config.seed, self.state.step], np.int64),
        )
        result, flags = self.compiled_step(data, flags)
        self.state.step += 1
        return StepResult(*(value.numpy() for value in result)), pieces, np.asarray(flags)
