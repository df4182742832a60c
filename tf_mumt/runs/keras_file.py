"""What a `.keras` file says of its model. Reading that needs no TensorFlow."""

import base64
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from tf_mumt.config.settings import Config
from tf_mumt.errors import ARCHIVE_ERRORS, ModelError, refuse_later_format
from tf_mumt.runs.migrate.config import upgraded_keras_config
from tf_mumt.text.vocabulary import Vocabulary

KERAS_FORMAT = 2
KERAS_SUFFIX = ".keras"
REGISTERED_NAME = "tf_mumt>EMModel"


class KerasFile(NamedTuple):
    record: dict[str, Any]  # the model's `get_config`
    config: Config
    vocabulary: Vocabulary

    @classmethod
    def read(cls, path: Path, checks_weights: bool = True) -> "KerasFile":
        if not path.is_file():
            raise ModelError(f"{path} is not a model: there is no such file.", file=path)
        with faults_of(path):
            with zipfile.ZipFile(path) as archive:
                if checks_weights and (member := archive.testzip()):
                    raise zipfile.BadZipFile(f"its {member} fails its checksum")
                saved = json.loads(archive.read("config.json"))
            if not isinstance(saved, dict) or saved.get("registered_name") != REGISTERED_NAME:
                raise ModelError("It holds another kind of Keras model. Save one that tf_mumt.prepare gave.")
            return cls.of(saved["config"])

    @classmethod
    def of(cls, record: dict[str, Any]) -> "KerasFile":
        refuse_later_format("The model", record["format"], KERAS_FORMAT)
        config = upgraded_keras_config(Config.model_validate(record["settings"]), record["format"])
        return cls(record, config, Vocabulary(base64.b64decode(record["vocabulary"])))


def is_keras_file(path: Path) -> bool:
    return path.suffix.lower() == KERAS_SUFFIX and not path.is_dir()


@contextmanager
def faults_of(path: Path) -> Iterator[None]:
    try:
        yield
    except ModelError as error:
        raise ModelError(f"{path} cannot be used. {error}", file=path) from None
    except ARCHIVE_ERRORS as error:
        cause = str(error).partition("\n")[0]
        raise ModelError(f"{path} is damaged ({cause}). Save or copy it again.", file=path) from None
