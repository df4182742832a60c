"""A lite file: one zip archive, with no pickle."""

import json
import zipfile
from pathlib import Path
from typing import cast

import numpy as np
from pydantic import ValidationError

from tf_mumt.config.settings import Config
from tf_mumt.errors import ModelError, refuse_later_format
from tf_mumt.files.archive import MappedArchive
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.migrate.lite import current_graphs
from tf_mumt.runs.parts import refusing_damage
from tf_mumt.runs.phrases import load_phrases
from tf_mumt.smt.translator import PhraseTranslator
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.translation.backends.lite.backend import LiteNetwork
from tf_mumt.translation.backends.lite.runtime import Runtime

LITE_FORMAT = 2
RECORD = "lite.json"
RUN, NETWORK, PHRASES = "run/", "network/", "phrases/"  # each starts the names of one part's members
RESIDENT_BYTES = 130_000_000  # of the mapped tables; a large model's direction fits


class LiteFile:
    """`run` has the run's files that translation reads, under the same names. They can only be read whole."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()  # the working folder may change before an engine loads
        path.open("rb").close()  # a refusal to read is no damage
        with refusing_damage(path):
            members = zipfile.ZipFile(self.path)
            record = json.loads(members.read(RECORD))
            refuse_later_format(path, record["format"], LITE_FORMAT)
            for name in record["files"]:  # their own readers do not expect a checksum to fail
                members.read(RUN + name)
            self.run = RunFolder(cast(Path, zipfile.Path(members, RUN)))
            self.config = _config(record["config"], path)
            self.directions = [(source, target) for source, target in record.get("directions", ())]
            self.vocabulary = Vocabulary.load(self.run.vocabulary)
            self.has_network, self.has_phrases = record["network"], record["phrases"]
            self._format = record["format"]
            self._arrays = MappedArchive(self.path)

    def phrases(self) -> PhraseTranslator:
        return load_phrases(self.path, PHRASES, RESIDENT_BYTES)

    def network(self) -> LiteNetwork:
        settings = self.config.model
        graph = current_graphs(self._format, Runtime, self._network_array, settings, self.run)
        return LiteNetwork(graph, settings, self.vocabulary)

    def _network_array(self, name: str) -> np.ndarray:
        with refusing_damage(self.path, self._arrays):
            array = self._arrays.mapped(NETWORK + name).copy()  # since the file may be written over
            self._arrays.release(NETWORK + name)
            return array


def _config(stored: object, path: Path) -> Config:
    """Its checksum held, so a setting that is refused is no damage."""
    try:
        return Config.model_validate(stored)
    except ValidationError as error:
        setting = ".".join(map(str, error.errors()[0]["loc"]))
        raise ModelError(
            f"{path} has a setting, {setting}, that is probably from a later tf-mumt. Upgrade to open it.",
            file=path,
        ) from None
