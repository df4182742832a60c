"""Everything that a run needs in order to go on exactly where it was."""

from dataclasses import asdict, dataclass, field
from typing import Any

import keras
import numpy as np

from tf_mumt.config.settings import Config
from tf_mumt.errors import TrainingError
from tf_mumt.model.em import EMModel
from tf_mumt.model.loading import assign_weights
from tf_mumt.model.schedule import Budget
from tf_mumt.runs.checkpoints import AVERAGE, VOCABULARY_MASK, Checkpoint
from tf_mumt.training.handover import Shares

WEIGHT = "weight/"


@dataclass
class State:
    """Dropout and data noise are functions of the seed and the step, so they need no state of their own."""

    budget: Budget
    step: int = 0
    seconds: float = 0.0
    progress: float = 0.0
    positions: dict[str, int] = field(default_factory=dict)  # rows drawn so far, by stream and bucket
    earned: Shares | None = None  # of the back-translations, by the chief's last evaluation
    handed_over: Shares | None = None  # the same, once a step has told all workers
    evaluations: int = 0
    best_score: float | None = None
    best_step: int | None = None
    metric: str | None = None
    validation: str | None = None  # a hash of the validation text that the best score is for
    evaluations_without_gain: int = 0
    skipped_in_a_row: int = 0
    finished: bool = False
    rushed: bool = False  # preparing took most of the budget, so more budget begins the stages again

    def for_status(self) -> dict[str, Any]:
        fields = ("step", "progress", "seconds", "best_score", "best_step", "metric")
        return {name: getattr(self, name) for name in fields}


def optimizer_variables(model: EMModel) -> dict[str, keras.Variable]:
    """Under the names that checkpoints store them by."""
    names = {id(weight): name for name, weight in model.named_weights().items()}
    trained = [names[id(weight)] for weight in model.trainable_weights]
    slots = {
        f"{slot}/{trained[place]}": variable
        for slot, variables in model.optimizer.slots.items()
        for place, variable in variables.items()
    }
    return {**slots, "updates": model.optimizer.iterations, "loss_scale": model.optimizer.loss_scale}


def averaged_weights(model: EMModel) -> dict[str, np.ndarray]:
    """A table, or a weight that is not trained, is its own average."""
    stored = optimizer_variables(model)
    return {
        AVERAGE + name: stored.get(AVERAGE + name, weight).numpy()
        for name, weight in model.named_weights().items()
    }


def for_translating(model: EMModel, state: State) -> Checkpoint:
    return _checkpoint(model, averaged_weights(model), state)


def for_resuming(model: EMModel, state: State) -> Checkpoint:
    """A weight that is its own average is stored once, as that."""
    variables = optimizer_variables(model)
    for name, weight in model.named_weights().items():
        variables[(WEIGHT if AVERAGE + name in variables else AVERAGE) + name] = weight
    return _checkpoint(model, {name: variable.numpy() for name, variable in variables.items()}, state)


def restore_weights(model: EMModel, checkpoint: Checkpoint) -> None:
    arrays = checkpoint.arrays
    assign_weights(
        model, {name: arrays.get(WEIGHT + name, arrays.get(AVERAGE + name)) for name in model.named_weights()}
    )


def _checkpoint(model: EMModel, arrays: dict[str, np.ndarray], state: State) -> Checkpoint:
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise TrainingError("The weights have overflowed, so they were not saved. Lower train.learning_rate.")
    return Checkpoint({VOCABULARY_MASK: model.vocabulary_mask, **arrays}, asdict(state))


def restore_optimizer(model: EMModel, checkpoint: Checkpoint) -> None:
    for name, variable in optimizer_variables(model).items():
        if name != "loss_scale" or (model.compute_dtype == "float16" and checkpoint.arrays[name] > 1):
            variable.assign(checkpoint.arrays[name])


def stored_state(checkpoint: Checkpoint | None, config: Config) -> State:
    if checkpoint is None:
        return State(Budget.of(config.train))
    return State(**{**checkpoint.state, "budget": Budget(**checkpoint.state["budget"])})
