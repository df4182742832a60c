"""The model that a launch begins with."""

import keras

from tf_mumt.config.settings import Config
from tf_mumt.model.em import EMModel
from tf_mumt.model.loading import assign_weights
from tf_mumt.runs.checkpoints import Checkpoint, newest_first, read_checkpoint
from tf_mumt.runs.folder import RunFolder
from tf_mumt.training.batches.prepared import PreparedData
from tf_mumt.training.counted_start import counted_weights
from tf_mumt.training.preparing.inheritance import Parent
from tf_mumt.training.preparing.stages import with_stages
from tf_mumt.training.state import restore_weights

POLICIES = {"float32": "float32", "bfloat16": "mixed_bfloat16", "float16": "mixed_float16"}


def new_model(config: Config, data: PreparedData) -> EMModel:
    """With random weights, which depend on the seed alone."""
    keras.utils.set_random_seed(config.seed)
    policy = POLICIES[config.train.precision or "float32"]
    return EMModel(config, data.vocabulary.proto, data.vocabulary_mask, dtype=policy)


def initial_model(run: RunFolder, config: Config, data: PreparedData) -> tuple[EMModel, Checkpoint | None]:
    """With the weights of the run's newest checkpoint, else those of `train.start_from`, else the counts'."""
    model = new_model(with_stages(config, data), data)
    if checkpoints := newest_first(run):
        checkpoint = read_checkpoint(checkpoints[0])
        restore_weights(model, checkpoint)
        return model, checkpoint
    given = counted_weights(model, run, data.vocabulary)
    if config.train.start_from:
        given = Parent(config.train.start_from).weights_for(config, data.vocabulary, given)
    assign_weights(model, model.named_arrays() | given)
    return model, None
