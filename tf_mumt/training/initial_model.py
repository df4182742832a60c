"""The model that a launch begins with."""

import keras
import numpy as np

from tf_mumt.config.settings import Config
from tf_mumt.model.em import EMModel
from tf_mumt.model.loading import assign_weights
from tf_mumt.runs.checkpoints import Checkpoint, newest_first, read_checkpoint
from tf_mumt.runs.folder import RunFolder
from tf_mumt.training.aligned_start import aligned_weights
from tf_mumt.training.batches.prepared import PreparedData, embeddings_path
from tf_mumt.training.preparing.inheritance import Parent
from tf_mumt.training.state import WEIGHT

POLICIES = {"float32": "float32", "bfloat16": "mixed_bfloat16", "float16": "mixed_float16"}


def new_model(config: Config, data: PreparedData) -> EMModel:
    """With random weights, which depend on the seed alone."""
    keras.utils.set_random_seed(config.seed)
    policy = POLICIES[config.train.precision or "float32"]
    return EMModel(config, data.vocabulary.proto, data.vocabulary_mask, dtype=policy)


def initial_model(run: RunFolder, config: Config, data: PreparedData) -> tuple[EMModel, Checkpoint | None]:
    """With the weights of the run's newest checkpoint, else those of `train.start_from`, else aligned ones."""
    model = new_model(config, data)
    if checkpoints := newest_first(run):
        checkpoint = read_checkpoint(checkpoints[0])
        assign_weights(model, checkpoint.arrays, WEIGHT)
        return model, checkpoint
    given: dict[str, np.ndarray] = {}
    if config.train.start_from:
        given = Parent(RunFolder.open(config.train.start_from)).weights_for(config, data.vocabulary)
    elif embeddings_path(run).exists():
        given = aligned_weights(model, embeddings_path(run), config.seed)
    assign_weights(model, {name: weight.numpy() for name, weight in model.named_weights().items()} | given)
    return model, None
