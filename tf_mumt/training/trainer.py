"""A model on its devices, with the batches and the schedule that feed it."""

import numpy as np

from tf_mumt.config.settings import Config
from tf_mumt.config.train import Stage
from tf_mumt.model.batch import StepResult
from tf_mumt.model.em import EMModel
from tf_mumt.runs.checkpoints import Checkpoint
from tf_mumt.training.batches.drawing import Batches
from tf_mumt.training.batches.prepared import PreparedData
from tf_mumt.training.distribute.cluster import Cluster
from tf_mumt.training.distribute.strategy import compile_step
from tf_mumt.training.state import restore_optimizer, stored_state


class Trainer:
    def __init__(
        self, model: EMModel, data: PreparedData, cluster: Cluster, checkpoint: Checkpoint | None = None
    ) -> None:
        """The model trains under the strategy in whose scope it was made."""
        self.model, self._is_chief = model, cluster.is_chief
        self.config: Config = model.run_config
        strategy = model.distribute_strategy
        self.replicas = strategy.num_replicas_in_sync
        self.batches = Batches(data, self.config, cluster.worker, cluster.workers)
        self.schedule = model.schedule
        self.state = stored_state(checkpoint, self.config)
        with strategy.scope():
            model.compile()
        if checkpoint:
            restore_optimizer(model, checkpoint)
        self.compiled_step = compile_step(strategy, model)

    @property
    def stage(self) -> Stage:
        return self.schedule.stage(self.state.progress)

    @property
    def learning_rate(self) -> float:
        return self.schedule.learning_rate(self.state.step, self.state.progress)

    def update(self, flags: np.ndarray) -> tuple[StepResult, int, np.ndarray]:
        """One step. Returns its result, its target pieces, and the sum of all workers' `flags`."""
        state, none = self.state, np.zeros((len(self.config.languages),) * 2)
        shares = state.handed_over or none.tolist()
        data, pieces = self.batches.step_input(state.step, self.stage, state.positions, shares)
        earned = state.earned if state.earned and self._is_chief else none
        result, summed = self.compiled_step(data, np.float32(self.learning_rate), np.append(flags, earned))
        summed = np.asarray(summed)
        state.step, state.handed_over = state.step + 1, summed[len(flags) :].reshape(none.shape).tolist()
        return StepResult(*(value.numpy() for value in result)), pieces, summed[: len(flags)]
