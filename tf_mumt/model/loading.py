"""A run's model, ready to translate."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from tf_mumt.config.loading import load_config
from tf_mumt.config.settings import Config
from tf_mumt.errors import ModelError
from tf_mumt.model.encoder_decoder import EncoderDecoder
from tf_mumt.runs.checkpoints import AVERAGE, chosen_checkpoint
from tf_mumt.runs.folder import RunFolder
from tf_mumt.text.vocabulary import Vocabulary


class TrainedModel(NamedTuple):
    model: EncoderDecoder
    vocabulary: Vocabulary
    config: Config
    step: int


def load_model(run: RunFolder) -> TrainedModel:
    checkpoint = chosen_checkpoint(run)
    vocabulary = Vocabulary.load(run.vocabulary)
    config = load_config(run.config)
    vocabulary_mask = checkpoint.arrays["writable"]
    if vocabulary_mask.shape != (len(config.languages), vocabulary.size):
        raise ModelError(f"{run.path} is damaged: its languages or vocabulary do not fit its checkpoint.")
    model = EncoderDecoder(config.model, vocabulary_mask)
    assign_weights(model, checkpoint.arrays, AVERAGE)
    return TrainedModel(model, vocabulary, config, checkpoint.state["step"])


def assign_weights(model: EncoderDecoder, arrays: Mapping[str, np.ndarray], prefix: str = "") -> None:
    for name, weight in model.named_weights().items():
        stored = arrays.get(prefix + name)
        if stored is None or stored.shape != tuple(weight.shape):
            raise ModelError(f"The checkpoint has no {name} that fits. Were the run's model settings edited?")
        weight.assign(stored)
