"""The model of a run or of a `.keras` file, ready to translate."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tf_mumt.config.settings import Config
from tf_mumt.errors import ModelError
from tf_mumt.model.em import EMModel
from tf_mumt.model.encoder_decoder import EncoderDecoder
from tf_mumt.runs.checkpoints import AVERAGE, VOCABULARY_MASK, chosen_checkpoint
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.keras_file import KerasFile, faults_of
from tf_mumt.runs.settings import read_config
from tf_mumt.runs.shortlist import Shortlist
from tf_mumt.text.vocabulary import Vocabulary


class TrainedModel(NamedTuple):
    model: EncoderDecoder
    vocabulary: Vocabulary
    config: Config
    step: int  # 0 for a .keras file


def load_model(run: RunFolder) -> TrainedModel:
    checkpoint = chosen_checkpoint(run)
    vocabulary = Vocabulary.load(run.vocabulary)
    config = read_config(run)
    vocabulary_mask = checkpoint.arrays[VOCABULARY_MASK]
    if vocabulary_mask.shape != (len(config.languages), vocabulary.size):
        raise ModelError(f"{run.path} is damaged: its languages or vocabulary do not fit its checkpoint.")
    model = EncoderDecoder(config.model, vocabulary_mask)
    assign_weights(model, checkpoint.arrays, AVERAGE)
    model.shortlist = Shortlist.load(run.shortlist, vocabulary_mask)
    return TrainedModel(model, vocabulary, config, checkpoint.state["step"])


def load_keras_file(path: Path | str) -> TrainedModel:
    """What `model.save` wrote, in float32. Only this package's model is built, whatever the file names."""
    saved = KerasFile.read(Path(path))
    with faults_of(Path(path)):
        model = EMModel.from_config(saved.record | {"dtype": "float32"})
        model.load_weights(path)
        if model.vocabulary_mask.shape != (len(saved.config.languages), saved.vocabulary.size):
            raise ValueError("its languages or vocabulary do not fit its weights")
    return TrainedModel(model, saved.vocabulary, saved.config, 0)


def assign_weights(model: EncoderDecoder, arrays: Mapping[str, np.ndarray | None], prefix: str = "") -> None:
    for name, weight in model.named_weights().items():
        stored = arrays.get(prefix + name)
        if stored is None or stored.shape != tuple(weight.shape):
            raise ModelError(f"The checkpoint has no {name} that fits. Were the run's model settings edited?")
        weight.assign(stored)
