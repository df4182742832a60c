"""The model of a run or of a `.keras` file, ready to translate."""

import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import keras
import numpy as np

from tf_mumt.config.settings import Config
from tf_mumt.errors import ARCHIVE_ERRORS, ModelError
from tf_mumt.model.em import EMModel
from tf_mumt.model.encoder_decoder import EncoderDecoder
from tf_mumt.runs.checkpoints import AVERAGE, VOCABULARY_MASK, chosen_checkpoint
from tf_mumt.runs.folder import RunFolder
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
    path = Path(path)
    if not path.is_file():
        raise ModelError(f"{path} is not a model: there is no such file.", file=path)
    try:
        with zipfile.ZipFile(path) as archive:
            if member := archive.testzip():
                raise zipfile.BadZipFile(f"its {member} fails its checksum")
            saved = json.loads(archive.read("config.json"))
        if saved["registered_name"] != keras.saving.get_registered_name(EMModel):
            raise ModelError("It holds another kind of Keras model. Save one that tf_mumt.prepare gave.")
        model = EMModel.from_config(saved["config"] | {"dtype": "float32"})
        model.load_weights(path)
        vocabulary = Vocabulary(model.vocabulary)
        if model.vocabulary_mask.shape != (len(model.run_config.languages), vocabulary.size):
            raise ValueError("its languages or vocabulary do not fit its weights")
    except ModelError as error:
        raise ModelError(f"{path} cannot be used. {error}", file=path) from None
    except ARCHIVE_ERRORS as error:
        cause = str(error).partition("\n")[0]
        raise ModelError(f"{path} is damaged ({cause}). Save or copy it again.", file=path) from None
    return TrainedModel(model, vocabulary, model.run_config, 0)


def assign_weights(model: EncoderDecoder, arrays: Mapping[str, np.ndarray | None], prefix: str = "") -> None:
    for name, weight in model.named_weights().items():
        stored = arrays.get(prefix + name)
        if stored is None or stored.shape != tuple(weight.shape):
            raise ModelError(f"The checkpoint has no {name} that fits. Were the run's model settings edited?")
        weight.assign(stored)
