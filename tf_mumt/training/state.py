"""Everything that a run needs in order to go on exactly where it was."""

from dataclasses import asdict, dataclass, field

import numpy as np

from tf_mumt.model.em import EMModel
from tf_mumt.model.loading import assign_weights
from tf_mumt.runs.checkpoints import AVERAGE, Checkpoint
from tf_mumt.training.schedule import Budget

WEIGHT = "weight/"


@dataclass
class State:
    """Dropout and data noise are functions of the seed and the step, so they need no state of their own."""

    budget: Budget
    step: int = 0
    seconds: float = 0.0
    progress: float = 0.0
    positions: dict[str, int] = field(default_factory=dict)  # rows drawn so far, by stream and bucket
    evaluations: int = 0
    best_score: float | None = None
    best_step: int | None = None
    metric: str | None = None
    validation: str | None = None  # a hash of the validation text that the best score is for
    evaluations_without_gain: int = 0
    skipped_in_a_row: int = 0
    finished: bool = False
    rushed: bool = False  # preparing took most of the budget, so more budget begins the stages again


def averaged_weights(model: EMModel) -> dict[str, np.ndarray]:
    averages = model.optimizer.averages
    return {
        AVERAGE + name: averages.get(name, weight).numpy() for name, weight in model.named_weights().items()
    }


def for_translating(model: EMModel, state: State) -> Checkpoint:
    return Checkpoint({"writable": model.vocabulary_mask, **averaged_weights(model)}, asdict(state))


def for_resuming(model: EMModel, state: State) -> Checkpoint:
    arrays = {WEIGHT + name: weight.numpy() for name, weight in model.named_weights().items()}
    arrays |= {name: variable.numpy() for name, variable in model.optimizer.named_variables().items()}
    fixed = {AVERAGE + name: w.numpy() for name, w in model.named_weights().items() if not w.trainable}
    return Checkpoint({"writable": model.vocabulary_mask, **arrays, **fixed}, asdict(state))


def restore(model: EMModel, checkpoint: Checkpoint) -> State:
    assign_weights(model, checkpoint.arrays, WEIGHT)
    for name, variable in model.optimizer.named_variables().items():
        if name != "loss_scale" or (model.compute_dtype == "float16" and checkpoint.arrays[name] > 1):
            variable.assign(checkpoint.arrays[name])
    return State(**{**checkpoint.state, "budget": Budget(**checkpoint.state["budget"])})
